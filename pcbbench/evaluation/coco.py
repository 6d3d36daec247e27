"""Matching detections to defects with pycocotools, in the original image's pixels."""

import contextlib
import io
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from pycocotools.mask import iou

from pcbbench.data.splits import Sample, truth_id
from pcbbench.evaluation.matches import FAULTS, IOUS, LOOSE_IOU, NO_FAULT, SIZE_EDGES, SIZES, Matches

MOST_PER_IMAGE_AND_CLASS = 100  # COCO's limit
NEAR_IOU = 0.1  # a call that overlaps every defect less is on the background
NOMINAL_SIDE = 640


class Detection(TypedDict):
    """An entry of a COCO results file. Ids count from 1, in the order of the split's samples and classes."""

    image_id: int
    category_id: int
    bbox: list[float]  # x, y, width, height
    score: float


def ground_truth(samples: Sequence[Sample], classes: Sequence[str]) -> dict[str, Any]:
    """The content of a COCO annotation file."""
    images = [
        {"id": number, "file_name": sample.name, "width": sample.width, "height": sample.height}
        for number, sample in enumerate(samples, 1)
    ]
    defects = [
        {"image_id": number, "category_id": label + 1, "bbox": [x1, y1, x2 - x1, y2 - y1]}
        for number, sample in enumerate(samples, 1)
        for label, x1, y1, x2, y2 in sample.boxes
    ]
    categories = [{"id": number, "name": name} for number, name in enumerate(classes, 1)]
    return {"images": images, "categories": categories, "annotations": _numbered(defects)}


def match(samples: Sequence[Sample], classes: Sequence[str], detections: Sequence[Detection]) -> Matches:
    truth = ground_truth(samples, classes)
    with contextlib.redirect_stdout(io.StringIO()):
        # Not `loadRes`, which fails where there are no detections.
        evaluator = COCOeval(_indexed(truth), _indexed(truth | {"annotations": _numbered(detections)}), "bbox")
        evaluator.params.iouThrs = np.append(IOUS, LOOSE_IOU)
        evaluator.params.areaRng = [[0, float("inf")]]
        evaluator.params.maxDets = [MOST_PER_IMAGE_AND_CLASS]
        evaluator.evaluate()
    cells = [cell for cell in evaluator.evalImgs if cell]  # one for each class and image
    calls = _Boxes.of([detections[number - 1] for cell in cells for number in cell["dtIds"]], samples)
    defects = _Boxes.of(truth["annotations"], samples)
    hit_ids = np.concatenate([np.empty((0, len(IOUS) + 1)), *(cell["dtMatches"].T for cell in cells)]).astype(int)
    counts = np.zeros((len(samples), len(classes), len(SIZES)), np.int32)
    np.add.at(counts, (defects.image, defects.label, defects.size), 1)
    return Matches(
        truth=np.array(truth_id(samples, classes)),
        classes=np.array(classes),
        originals=np.array([sample.original for sample in samples]),
        sized_defects=counts,
        image=calls.image,
        label=calls.label,
        score=np.array([score for cell in cells for score in cell["dtScores"]], np.float64),
        hit=hit_ids[:, :-1] > 0,
        loose_hit=hit_ids[:, -1] > 0,
        fault=np.where(hit_ids[:, 0], NO_FAULT, _faults(calls, defects)).astype(np.int8),
        size=np.where(hit_ids[:, 0], np.append(0, defects.size)[hit_ids[:, 0]], calls.size).astype(np.int8),
    )


class _Boxes(NamedTuple):
    image: np.ndarray
    label: np.ndarray
    bbox: np.ndarray
    size: np.ndarray  # index into SIZES

    @classmethod
    def of(cls, entries: Sequence[Any], samples: Sequence[Sample]) -> _Boxes:
        image, label = (
            np.array([entry[key] - 1 for entry in entries], np.int32) for key in ("image_id", "category_id")
        )
        bbox = np.array([entry["bbox"] for entry in entries], float).reshape(-1, 4)
        scale = NOMINAL_SIDE / np.array([max(sample.width, sample.height) for sample in samples])
        return cls(image, label, bbox, np.digitize(np.sqrt(bbox[:, 2] * bbox[:, 3]) * scale[image], SIZE_EDGES))


def _faults(calls: _Boxes, defects: _Boxes) -> np.ndarray:
    """What each call would be at fault for, if it were no hit."""
    own_class, any_class = np.zeros((2, len(calls.image)))  # its best overlap with a defect
    order = np.argsort(calls.image, kind="stable")
    for image in np.unique(defects.image):
        made = order[slice(*np.searchsorted(calls.image, [image, image + 1], sorter=order))]
        there = slice(*np.searchsorted(defects.image, [image, image + 1]))
        if len(made):
            overlaps = iou(calls.bbox[made], defects.bbox[there], [0] * len(defects.bbox[there]))
            any_class[made] = overlaps.max(axis=1)
            own_class[made] = (overlaps * (calls.label[made, None] == defects.label[there])).max(axis=1)
    reasons = {"duplicate": own_class >= IOUS[0], "class": any_class >= IOUS[0], "location": any_class >= NEAR_IOU}
    return np.select(list(reasons.values()), [FAULTS.index(name) for name in reasons], FAULTS.index("background"))


def _numbered(boxes: Sequence[Any]) -> list[dict[str, Any]]:
    """Ids start at 1: pycocotools reads a match with annotation 0 as no match."""
    return [
        {**box, "id": number, "area": box["bbox"][2] * box["bbox"][3], "iscrowd": 0}
        for number, box in enumerate(boxes, 1)
    ]


def _indexed(content: dict[str, Any]) -> COCO:
    coco = COCO()
    coco.dataset = content
    coco.createIndex()
    return coco

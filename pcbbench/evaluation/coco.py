"""Matching detections to defects with pycocotools, in the original image's pixels."""

import contextlib
import io
from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from pcbbench.data.splits import Sample
from pcbbench.evaluation.matches import IOUS, Matches

MOST_PER_IMAGE_AND_CLASS = 100  # COCO's limit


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
        evaluator.params.areaRng = [[0, float("inf")]]
        evaluator.params.maxDets = [MOST_PER_IMAGE_AND_CLASS]
        evaluator.evaluate()
    cells = [cell for cell in evaluator.evalImgs if cell]  # one for each class and image
    defects = np.zeros((len(samples), len(classes)), np.int32)
    for cell in cells:
        defects[cell["image_id"] - 1, cell["category_id"] - 1] = len(cell["gtIds"])
    return Matches(
        classes=np.array(classes),
        originals=np.array([sample.original for sample in samples]),
        defects=defects,
        image=np.array([cell["image_id"] - 1 for cell in cells for _ in cell["dtIds"]], np.int32),
        label=np.array([cell["category_id"] - 1 for cell in cells for _ in cell["dtIds"]], np.int32),
        score=np.array([score for cell in cells for score in cell["dtScores"]], np.float64),
        hit=np.concatenate([np.empty((0, len(IOUS))), *(cell["dtMatches"].T for cell in cells)]) > 0,
    )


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

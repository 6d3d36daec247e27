"""What each defect was taken for, at one confidence threshold and IoU 0.5."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pycocotools.mask import iou

from pcbbench.data.dataset import Box
from pcbbench.data.splits import Sample
from pcbbench.evaluation.coco import Detection
from pcbbench.evaluation.matches import IOUS

BACKGROUND = -1  # the last row and column of a confusion matrix


class Pairing(NamedTuple):
    defect: Box | None  # none: a false alarm
    call: Box | None  # none: a miss

    @property
    def is_correct(self) -> bool:
        return bool(self.defect and self.call and self.defect.label == self.call.label)


def pairings(samples: Sequence[Sample], detections: Sequence[Detection], threshold: float) -> list[list[Pairing]]:
    """For each sample, every defect and every detection at or above the threshold, once."""
    calls = calls_by_image([detection for detection in detections if detection["score"] >= threshold])
    return [_pair(sample.boxes, [box for box, _ in calls[number]]) for number, sample in enumerate(samples, 1)]


def calls_by_image(detections: Sequence[Detection]) -> dict[int, list[tuple[Box, float]]]:
    """By image id, each box with its score; the most confident first."""
    calls = defaultdict(list)
    for detection in sorted(detections, key=lambda detection: -detection["score"]):
        x, y, width, height = detection["bbox"]
        box = Box(detection["category_id"] - 1, x, y, x + width, y + height)
        calls[detection["image_id"]].append((box, detection["score"]))
    return calls


def best_score(defect: Box, calls: Sequence[tuple[Box, float]]) -> float:
    """Of the calls that would hit it; 0 if none would."""
    alike = ((call, score) for call, score in calls if call.label == defect.label)
    return max(
        (score for call, score in alike if iou([_coco(call)], [_coco(defect)], [0]).item() >= IOUS[0]), default=0
    )


def confusion_matrix(images: Sequence[Sequence[Pairing]], classes: int) -> np.ndarray:
    """(true, detected) counts, with the background after the classes."""
    counts = np.zeros((classes + 1, classes + 1), int)
    for image in images:
        for defect, call in image:
            counts[defect.label if defect else BACKGROUND, call.label if call else BACKGROUND] += 1
    return counts


def _pair(defects: Sequence[Box], calls: Sequence[Box]) -> list[Pairing]:
    """The most confident call chooses first. Classes mix only in a second round, so hits are the evaluator's hits."""
    free, pairs = list(defects), []
    for any_class in (False, True):
        unpaired = []
        for call in calls:
            candidates = [defect for defect in free if any_class or defect.label == call.label]
            overlaps = iou([_coco(call)], [*map(_coco, candidates)], [0] * len(candidates))
            if candidates and overlaps.max() >= IOUS[0]:
                pairs.append(Pairing(candidates[overlaps.argmax()], call))
                free.remove(candidates[overlaps.argmax()])
            else:
                unpaired.append(call)
        calls = unpaired
    return [*pairs, *(Pairing(defect, None) for defect in free), *(Pairing(None, call) for call in calls)]


def _coco(box: Box) -> list[float]:
    return [box.x1, box.y1, box.x2 - box.x1, box.y2 - box.y1]

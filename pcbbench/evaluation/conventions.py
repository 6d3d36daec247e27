"""The same matches, scored as others score them."""

from dataclasses import replace

import numpy as np

from pcbbench.evaluation.matches import Matches
from pcbbench.evaluation.metrics import RECALLS, Scores, evaluate, f1, running_counts

CONFIDENCES = np.linspace(0, 1, 1000)
SMOOTHING = 101  # confidences over which F1 is averaged before its peak is taken


def as_ultralytics(matches: Matches, older: bool = False) -> tuple[Scores, dict[str, Scores]]:
    """Overall and by class. It picks the threshold on the images that it scores.

    Release 8.4.255 has COCO's AP. `older` ones, such as 8.3.100, integrate by trapezoids, and past the last recall
    they let precision fall in a line.
    """
    precision, recall = np.stack([_curves(matches, label) for label in matches.present], 1)  # (classes, CONFIDENCES)
    averages = (
        [_by_trapezoids(matches, label) for label in matches.present]
        if older
        else [(scores.map50, scores.map50_95) for scores in evaluate(matches, 0).per_class.values()]
    )
    padded = np.pad(f1(precision, recall).mean(axis=0), SMOOTHING // 2, mode="edge")
    peak = np.convolve(padded, np.ones(SMOOTHING) / SMOOTHING, mode="valid").argmax()
    rows = np.column_stack([precision[:, peak], recall[:, peak], np.array(averages)])
    rows = np.vstack([rows, rows.mean(axis=0)])
    *classes, overall = (Scores(*row) for row in np.column_stack([rows, f1(rows[:, 0], rows[:, 1])]).tolist())
    return overall, dict(zip(matches.classes[matches.present].tolist(), classes, strict=True))


def at_loose_iou(matches: Matches, threshold: float) -> Scores:
    """With a hit counted from IoU 0.33, as DeepPCB's authors do. Both mAP fields hold that one figure."""
    return evaluate(replace(matches, hit=matches.loose_hit[:, None]), threshold).overall


def _curves(matches: Matches, label: int) -> np.ndarray:
    """Precision and recall at CONFIDENCES."""
    precision, recall = running_counts(matches, label)
    if not len(precision):
        return np.zeros((2, len(CONFIDENCES)))
    falling = -matches.score[matches.ranked(label)]
    starts = ((precision, 1), (recall, 0))
    return np.array([np.interp(-CONFIDENCES, falling, values[:, 0], left=start) for values, start in starts])


def _by_trapezoids(matches: Matches, label: int) -> tuple[float, float]:
    """AP50 and AP50-95."""
    precision, recall = running_counts(matches, label)
    if not len(precision):
        return 0, 0
    best = np.maximum.accumulate(precision[::-1], axis=0)[::-1]
    heights = [np.interp(RECALLS, [0, *x, 1], [1, *y, 0]) for x, y in zip(recall.T, best.T, strict=True)]
    averages = np.trapezoid(heights, RECALLS)
    return float(averages[0]), float(averages.mean())

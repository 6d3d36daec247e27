"""The same matches, scored as others score them."""

from dataclasses import replace

import numpy as np

from pcbbench.evaluation.matches import Matches
from pcbbench.evaluation.metrics import RECALLS, Scores, evaluate, f1, running_counts

CONFIDENCES = np.linspace(0, 1, 1000)
SMOOTHING = 101  # confidences over which F1 is averaged before its peak is taken


def as_ultralytics(matches: Matches, older: bool = False) -> tuple[Scores, dict[str, Scores]]:
    """Overall and by class. It integrates AP by trapezoids, and picks the threshold on the images that it scores.

    Past the last recall, precision drops to 0 in release 8.4.190. In `older` ones, such as 8.3.100, it falls in a line.
    """
    curves, averages = zip(*(_class_curves(matches, label, older) for label in matches.present), strict=True)
    precision, recall = np.transpose(curves, (1, 0, 2))  # (classes, CONFIDENCES) each
    padded = np.pad(f1(precision, recall).mean(axis=0), SMOOTHING // 2, mode="edge")
    peak = np.convolve(padded, np.ones(SMOOTHING) / SMOOTHING, mode="valid").argmax()
    rows = np.column_stack([precision[:, peak], recall[:, peak], np.array(averages)[:, 0], np.mean(averages, axis=1)])
    rows = np.vstack([rows, rows.mean(axis=0)])
    *classes, overall = (Scores(*row) for row in np.column_stack([rows, f1(rows[:, 0], rows[:, 1])]).tolist())
    return overall, dict(zip(matches.classes[matches.present].tolist(), classes, strict=True))


def at_loose_iou(matches: Matches, threshold: float) -> Scores:
    """With a hit counted from IoU 0.33, as DeepPCB's authors do. Both mAP fields hold that one figure."""
    return evaluate(replace(matches, hit=matches.loose_hit[:, None]), threshold).overall


def _class_curves(matches: Matches, label: int, older: bool) -> tuple[np.ndarray, list[float]]:
    """Precision and recall at CONFIDENCES, and AP at each IoU."""
    precision, recall = running_counts(matches, label)
    if not len(precision):
        return np.zeros((2, len(CONFIDENCES))), [0.0] * precision.shape[1]
    falling = -matches.score[matches.ranked(label)]
    curves = [np.interp(-CONFIDENCES, falling, values[:, 0], left=top) for values, top in ((precision, 1), (recall, 0))]
    best = np.maximum.accumulate(precision[::-1], axis=0)[::-1]
    points = ((x, y) if older else ([*x, x[-1]], [*y, 0]) for x, y in zip(recall.T, best.T, strict=True))
    heights = (np.interp(RECALLS, [0, *x, 1], [1, *y, 0]) for x, y in points)
    return np.array(curves), [float(np.trapezoid(height, RECALLS)) for height in heights]

"""Precision, recall, F1 and AP from matches. A class without defects in the images has no scores."""

import numpy as np
from msgspec import Struct

from pcbbench.evaluation.matches import Matches

RECALLS = np.linspace(0, 1, 101)


class Scores(Struct, frozen=True):
    """Fractions. Precision and recall are at IoU 0.5 and one confidence threshold."""

    precision: float
    recall: float
    map50: float
    map50_95: float
    f1: float


class Evaluation(Struct, frozen=True):
    threshold: float
    overall: Scores
    per_class: dict[str, Scores]


def evaluate(matches: Matches, threshold: float) -> Evaluation:
    """Overall scores are class means, but for F1, which is the harmonic mean of the overall precision and recall."""
    rows = {}
    for label in _present(matches):
        precision, recall = _operating_points(matches, label, np.array([threshold]))[:, 0]
        average_precision = precision_curves(matches, label).mean(axis=0)
        rows[str(matches.classes[label])] = (precision, recall, average_precision[0], average_precision.mean())
    overall = _scores(*np.mean(list(rows.values()), axis=0))
    return Evaluation(threshold, overall, {name: _scores(*row) for name, row in rows.items()})


def best_threshold(matches: Matches) -> float:
    """The confidence at which overall F1 peaks. Choose it on validation, never on test."""
    candidates = np.unique(np.append(matches.score, 1.0))[::-1]
    points = np.mean([_operating_points(matches, label, candidates) for label in _present(matches)], axis=0)
    return float(candidates[_f1(*points).argmax()])


def precision_curves(matches: Matches, label: int) -> np.ndarray:
    """(RECALLS, IOUS): the best precision at each recall or beyond, and 0 where it is never reached."""
    hits = matches.hit[matches.ranked(label)].cumsum(axis=0)
    recall = hits / matches.defects[:, label].sum()
    precision = np.pad(hits / np.arange(1, len(hits) + 1)[:, None], ((0, 1), (0, 0)))
    envelope = np.maximum.accumulate(precision[::-1], axis=0)[::-1]
    first_reached = np.column_stack([np.searchsorted(at_iou, RECALLS) for at_iou in recall.T])
    return np.take_along_axis(envelope, first_reached, axis=0)


def _present(matches: Matches) -> list[int]:
    return np.flatnonzero(matches.defects.any(axis=0)).tolist()


def _operating_points(matches: Matches, label: int, thresholds: np.ndarray) -> np.ndarray:
    """(2, thresholds): precision and recall of the detections at or above each. Making no call has precision 0."""
    ranked = matches.ranked(label)
    calls = np.searchsorted(-matches.score[ranked], -thresholds, side="right")
    hits = np.append(0, matches.hit[ranked, 0].cumsum())[calls]
    return np.stack([hits / np.maximum(calls, 1), hits / matches.defects[:, label].sum()])


def _f1(precision: np.ndarray | float, recall: np.ndarray | float) -> np.ndarray:
    return 2 * precision * recall / np.maximum(precision + recall, 1e-12)


def _scores(precision: float, recall: float, map50: float, map50_95: float) -> Scores:
    return Scores(*np.array([precision, recall, map50, map50_95, _f1(precision, recall)]).tolist())

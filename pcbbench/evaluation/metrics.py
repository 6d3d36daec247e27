"""Precision, recall, F1 and AP from matches, with each source image counted any number of times."""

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
    once = np.ones((1, matches.sources.max() + 1), int)
    *classes, overall = (Scores(*row) for row in weighted_scores(matches, threshold, once)[0].tolist())
    return Evaluation(threshold, overall, dict(zip(matches.classes[matches.present].tolist(), classes, strict=True)))


def weighted_scores(matches: Matches, threshold: float, weights: np.ndarray) -> np.ndarray:
    """(draws, classes present + 1, Scores) for (draws, sources) counts. A class that a draw lacks is NaN there.

    The last row is overall: class means, but for F1, which is the harmonic mean of the overall precision and recall.
    """
    sources = matches.sources
    classes = np.stack([_class_scores(matches, label, threshold, weights, sources) for label in matches.present], 1)
    counts = np.isfinite(classes).sum(axis=1, keepdims=True)
    overall = np.nansum(classes, axis=1, keepdims=True) / np.where(counts, counts, np.nan)
    rows = np.concatenate([classes, overall], axis=1)
    return np.dstack([rows, f1(rows[..., 0], rows[..., 1])])


def best_threshold(matches: Matches) -> float:
    """The confidence at which overall F1 peaks. Choose it on validation, never on test."""
    candidates = np.unique(np.append(matches.score, 1.0))[::-1]
    points = np.mean([_operating_points(matches, label, candidates) for label in matches.present], axis=0)
    return float(candidates[f1(*points).argmax()])


def running_counts(matches: Matches, label: int) -> tuple[np.ndarray, np.ndarray]:
    """(ranked detections, IOUS) each: the precision and the recall of the detections up to that one."""
    hits = matches.hit[matches.ranked(label)].cumsum(axis=0)
    return hits / np.arange(1, len(hits) + 1)[:, None], hits / matches.defects[:, label].sum()


def precision_curve(matches: Matches, label: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of RECALLS at IoU 0.5: the best precision there or beyond, and how many detections give it.

    Both are 0 where the recall is never reached.
    """
    precision, recall = (values[:, 0] for values in running_counts(matches, label))
    firsts = np.searchsorted(recall, RECALLS)
    calls = np.array([first + precision[first:].argmax() + 1 if first < len(recall) else 0 for first in firsts])
    return np.append(0, precision)[calls], calls


def f1(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    return 2 * precision * recall / np.maximum(precision + recall, 1e-12)


def _class_scores(
    matches: Matches, label: int, threshold: float, weights: np.ndarray, sources: np.ndarray
) -> np.ndarray:
    """(draws, 4): precision, recall, AP50 and AP50-95. Only the ranks of hits matter, which is what makes it fast."""
    ranked = matches.ranked(label)
    source, hit = sources[matches.image[ranked]], matches.hit[ranked]
    defects = weights @ np.bincount(sources, matches.defects[:, label])
    found = np.flatnonzero(hit.any(axis=1))
    up_to_last = source[: found.max(initial=0) + 1]
    calls = np.maximum(weights.take(up_to_last, axis=1).cumsum(axis=1)[:, found], 1)  # (draws, found)
    most = np.maximum(defects, 1)[:, None]
    levels = np.searchsorted(RECALLS, np.arange(most.max() + 1) / most, side="right")  # reached with so many hits
    averages = []
    for column in hit[found].T:
        hits = weights[:, source[found[column]]].cumsum(axis=1)
        best = np.maximum.accumulate((hits / calls[:, column])[:, ::-1], axis=1)[:, ::-1]
        newly_reached = np.diff(np.take_along_axis(levels, hits, axis=1), axis=1, prepend=0)
        averages.append((best * newly_reached).sum(axis=1) / len(RECALLS))
    confident = matches.score[ranked] >= threshold
    made, right = (weights @ np.bincount(source, at, weights.shape[1]) for at in (confident, confident & hit[:, 0]))
    scores = np.stack([right / np.maximum(made, 1), right / most[:, 0], averages[0], np.mean(averages, axis=0)], 1)
    return np.where(defects[:, None] > 0, scores, np.nan)


def _operating_points(matches: Matches, label: int, thresholds: np.ndarray) -> np.ndarray:
    """(2, thresholds): precision and recall of the detections at or above each. Making no call has precision 0."""
    calls = np.searchsorted(-matches.score[matches.ranked(label)], -thresholds, side="right")
    return np.stack([np.append(0, values[:, 0])[calls] for values in running_counts(matches, label)])

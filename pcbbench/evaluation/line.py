"""What a production line cares about: defects that escape, and false calls that someone must look at."""

from typing import NamedTuple

import numpy as np

from pcbbench.evaluation.matches import Matches


class LineFigures(NamedTuple):
    threshold: float
    val_recall: float  # below the one asked for, if no threshold reaches that
    defects: int
    misses: int
    false_calls_per_board: float
    clean_boards: int
    clean_boards_flagged: int


def threshold_for(validation: Matches, recall: float) -> tuple[float, float]:
    """The highest confidence that finds this share of all defects, or else as many as any does; and that share."""
    found, defects = np.sort(validation.score[validation.hit[:, 0]])[::-1], validation.defects.sum()
    if not len(found):
        return 1.0, 0.0
    threshold = found[min(int(np.searchsorted(np.arange(1, len(found) + 1) / defects, recall)), len(found) - 1)]
    return float(threshold), float((found >= threshold).sum() / defects)


def line_figures(validation: Matches, test: Matches, recall: float) -> LineFigures:
    threshold, reached = threshold_for(validation, recall)
    made, is_clean = test.score >= threshold, test.defects.sum(axis=1) == 0
    hits, defects = int(test.hit[made, 0].sum()), int(test.defects.sum())
    flagged = int(is_clean[np.unique(test.image[made])].sum())
    false_calls = (int(made.sum()) - hits) / len(is_clean)
    return LineFigures(threshold, reached, defects, defects - hits, false_calls, int(is_clean.sum()), flagged)

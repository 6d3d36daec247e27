"""What each module of an ablation adds on average, and what the modules add only together."""

import itertools
import math

import pandas as pd

from pcbbench.evaluation.intervals import OVERALL
from pcbbench.papers.paper import Table
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.rows import SCORES, condition_cells, interval_kind, percent

COLUMNS = ("effect", "score", "points", "low", "high", "excludes_zero", "interval", "paper_points")


def effects(table: Table, evidence: Evidence) -> pd.DataFrame:
    """Empty unless every combination of the modules is measured.

    An effect is the mean of the rows whose signs multiply to +1, less the mean of the others; a module that is off
    has the sign -1.
    """
    rows = []
    if table.is_factorial and all(evidence.outcome(model).is_measured for model in table.models):
        places = range(len(table.switches))
        for chosen in (subset for size in places for subset in itertools.combinations(places, size + 1)):
            signs = [math.prod(1 if row.switches[place] == "yes" else -1 for place in chosen) for row in table.rows]
            weights = {row.model: 2 * sign / len(signs) for row, sign in zip(table.rows, signs, strict=True)}
            estimates = evidence.estimates(weights)
            name = " × ".join(table.switches[place] for place in chosen)
            for score in SCORES:
                printed = sum(weights[row.model] * row.printed.get(score, math.nan) for row in table.rows)
                interval = estimates.intervals[OVERALL][score]
                rows.append(
                    (
                        name,
                        score,
                        *map(percent, interval),
                        interval.excludes_zero,
                        interval_kind(estimates),
                        round(printed, 2),
                    )
                )
    return pd.DataFrame(rows, columns=COLUMNS).assign(**condition_cells(evidence))


def effects_note(frame: pd.DataFrame) -> str:
    def words(row: pd.Series) -> str:
        printed = "" if pd.isna(row.paper_points) else f" ({row.paper_points:+.1f})"
        return f"{row.effect} {row.points:+.1f} ±{max(row.points - row.low, row.high - row.points):.1f}{printed}"

    listed = [words(row) for _, row in frame[frame.score == "map50"].iterrows()]
    return f"Main effects and interactions in mAP50: {'; '.join(listed)}." if listed else ""

"""What copies and shared boards in training add to a score, on one set of test images."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
from tabulate import tabulate

from pcbbench.evaluation.contrasts import contrast
from pcbbench.evaluation.intervals import OVERALL
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.formats import COLUMNS, captioned, csv_text
from pcbbench.reporting.rows import FAILED, NOT_RUN, OK, condition_cells, interval_cells
from pcbbench.text import for_markdown

SHOWN = ("map50", "map50_95")
CLEAN = "neither"
MEANINGS = {"neither": "neither", "boards": "other images of their boards", "copies": "augmented copies of them"}


@dataclass(frozen=True)
class Leakage:
    arms: Mapping[str, Evidence]  # by what their training has of the test images
    frame: pd.DataFrame

    title = "Leakage: scores by what the training set has of the test images"

    @property
    def is_measured(self) -> bool:
        return bool((self.frame.status == OK).any())

    @property
    def conditions(self) -> str:
        clean = self.arms[CLEAN]
        test, train = (clean.facts.counts[part]["images"] if clean.facts else 0 for part in ("test", "train"))
        setting = clean.conditions.replace(
            f" {clean.setting.split} split", f" {test} test and {train:,} training images"
        )
        return f"On {setting}"

    @property
    def notes(self) -> list[str]:
        caveat = filter(None, [self.arms[CLEAN].caveat])
        one_seed = ["With one seed, they leave out the noise between seeds."] * bool((self.frame.seeds == 1).any())
        return [
            "Gains are paired differences from each model's first row, in points. In brackets: 95% intervals.",
            *one_seed,
            *caveat,
        ]

    def grid(self) -> list[list[str]]:
        def cell(row: pd.Series, name: str, sign: str) -> str:
            value, low, high = (row[name + end] for end in ("", "_low", "_high"))
            return "-" if pd.isna(value) else f"{value:{sign}.1f} [{low:{sign}.1f}, {high:{sign}.1f}]"

        headings = [f"{COLUMNS[score].heading}{kind}" for score in SHOWN for kind in ("", " gain")]
        return [["model", "in training", "status", *headings]] + [
            [row.model, MEANINGS[row.in_training], row.status]
            + [cell(row, score + kind, sign) for score in SHOWN for kind, sign in (("", ""), ("_gain", "+"))]
            for _, row in self.frame.iterrows()
        ]

    def as_text(self) -> str:
        table = tabulate(self.grid(), "firstrow", disable_numparse=True)
        return "\n".join([self.title, self.conditions, "", table, *self.notes, ""])

    def as_markdown(self) -> str:
        table = tabulate([map(for_markdown, row) for row in self.grid()], "firstrow", "pipe", disable_numparse=True)
        return captioned(self.title, self.conditions, table, self.notes)

    def as_csv(self) -> str:
        return csv_text(self.frame)


def build_leakage(arms: Mapping[str, Evidence]) -> Leakage:
    models = {model for evidence in arms.values() for model in evidence.outcomes}
    baseline_first = sorted(models, key=lambda model: (model != arms[CLEAN].paper.baseline, model))
    rows = []
    for model, arm in ((model, arm) for model in baseline_first for arm in MEANINGS):
        evidence = arms[arm]
        outcome, clean = evidence.outcome(model), arms[CLEAN].outcome(model)
        cells = {"model": model, "in_training": arm, "status": FAILED if outcome.failure else NOT_RUN}
        row = cells | condition_cells(evidence)
        if outcome.is_measured:
            own = evidence.estimates({model: 1}).intervals[OVERALL]
            row |= {"status": OK, "seeds": len(outcome.folders)} | interval_cells(
                {score: own[score] for score in SHOWN}
            )
            if clean.is_measured and arm != CLEAN:
                gains = contrast([(1, outcome.seeds), (-1, clean.seeds)], evidence.intervals).intervals[OVERALL]
                row |= interval_cells({f"{score}_gain": gains[score] for score in SHOWN})
        rows.append(row)
    figures = [score + kind + end for score in SHOWN for kind in ("", "_gain") for end in ("", "_low", "_high")]
    columns = ["model", "in_training", "status", "seeds", *figures, *condition_cells(arms[CLEAN])]
    return Leakage(arms, pd.DataFrame(rows, columns=columns).astype({"seeds": "Int64"}))

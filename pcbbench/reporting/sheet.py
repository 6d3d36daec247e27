"""A paper's table, filled in as far as the evidence goes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from pcbbench.papers.paper import Table
from pcbbench.reporting import rows
from pcbbench.reporting.effects import effects, effects_note
from pcbbench.reporting.evidence import Evidence

ROW_BUILDERS = {
    "comparison": rows.model_rows,
    "ablation": rows.model_rows,
    "classes": rows.class_rows,
    "parts": rows.part_rows,
    "modules": rows.module_rows,
}
NAME_COLUMNS = {"classes": "class", "parts": "part", "modules": "module"}  # otherwise "model"
ONE_SEED = "One seed, so the intervals leave out the noise between seeds"
COUNTS = ("seeds", "params", "images", "originals", "boxes", "stock_params", "proposed_params", "paper_images")


@dataclass(frozen=True)
class Sheet:
    table: Table
    evidence: Evidence
    frame: pd.DataFrame  # as the CSV has it

    @property
    def name_column(self) -> str:
        return NAME_COLUMNS.get(self.table.kind, "model")

    @property
    def is_measured(self) -> bool:
        """By us: an external row does not count."""
        own = ~self.frame[self.name_column].isin(self.evidence.external) | (self.table.kind != "comparison")
        return bool((self.frame.status[own] == rows.OK).any())

    @cached_property
    def effects(self) -> pd.DataFrame:
        return effects(self.table, self.evidence)

    @property
    def was_attempted(self) -> bool:
        return any(model in self.evidence.outcomes for model in self.table.models)

    @property
    def title(self) -> str:
        subject = f" of {self.table.models[0]}" if self.table.kind == "classes" else ""
        return f"{self.evidence.paper.name} Table {self.table.number}: {self.table.title}{subject}"

    @property
    def conditions(self) -> str:
        if self.table.kind == "modules":
            return "Counted for 6 classes"
        other_data = _other_data(self.table, self.evidence)
        return f"On {self.evidence.conditions}" + (f"; {other_data}" if other_data else "")

    @property
    def notes(self) -> list[str]:
        evidence, notes = self.evidence, []
        if evidence.facts and self.table.kind != "modules":
            leak = evidence.facts.leak
            boards = "; their boards are not known" if leak.boards is None else f", and {leak.boards:.1%} their board"
            notes.append(f"Of the test images, {leak.copies:.1%} have a copy in training{boards}.")
        if self.is_measured and self.table.models:
            notes += [evidence.caveat, *_seed_notes(self.frame), effects_note(self.effects)]
            if "fps" in self.table.columns and evidence.measurement:
                notes.append(f"FPS: image to boxes; {evidence.measurement.runtime}; {evidence.measurement.hardware}.")
        for note, names in self.frame[self.frame.note != ""].groupby("note", sort=False)[self.name_column]:
            notes.append(f"{', '.join(names)}: {note}")
        if evidence.is_reference and self.table.models and not self._is_whole:
            command = f"pcbbench run-all --paper {evidence.paper.id} --table {self.table.number}"
            notes.append(f"To measure every row on all of {self.table.dataset}: {command}")
        return [note for note in notes if note]

    @property
    def _is_whole(self) -> bool:
        facts, is_its_data = self.evidence.facts, self.evidence.setting.dataset == self.table.dataset
        return bool(is_its_data and facts and not facts.is_partial and (self.frame.status == rows.OK).all())

    def csv_path(self, folder: Path) -> Path:
        return csv_path(self.table, folder)


def csv_path(table: Table, folder: Path) -> Path:
    return folder / f"table{table.number}.csv"


def build_sheet(table: Table, evidence: Evidence) -> Sheet:
    name = NAME_COLUMNS.get(table.kind, "model")
    if table.models:
        columns = [*rows.MODEL_COLUMNS, name, *table.switches, *rows.DATA_COLUMNS]
        printed = [*rows.SCORES, "fps", "size_mb"]
    else:
        conditions = [*rows.CONDITIONS, *rows.DATA_COLUMNS] if table.kind == "parts" else []
        columns = [name, "status", *table.columns, *conditions]
        printed = list(dict.fromkeys(column for row in table.rows for column in row.printed))
    columns = [*dict.fromkeys(columns), *(f"paper_{column}" for column in printed), "note"]
    frame = pd.DataFrame(ROW_BUILDERS[table.kind](table, evidence), columns=columns)
    frame = frame.astype({column: "Int64" for column in COUNTS if column in frame})
    frame["note"] = [note if isinstance(note, str) else "" for note in frame.note]
    frame = frame.assign(other_data=_other_data(table, evidence), paper=evidence.paper.id, table=table.number)
    return Sheet(table, evidence, frame)


def _seed_notes(frame: pd.DataFrame) -> list[str]:
    models_by_seeds = frame.groupby("seeds").model.unique()
    return [
        (ONE_SEED if seeds == 1 else f"Means over {seeds} seeds")
        + (f": {', '.join(models)}." if len(models_by_seeds) > 1 else ".")
        for seeds, models in models_by_seeds.items()
    ]


def _other_data(table: Table, evidence: Evidence) -> str:
    same = table.kind == "modules" or evidence.setting.dataset == table.dataset or not evidence.paper.recipe.stated
    return "" if same else f"the paper used {table.dataset}"

"""A paper: its tables, each row's model, the printed values and its recipe."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec
import yaml
from msgspec import Struct

from pcbbench.data.augment import Operation
from pcbbench.errors import choose
from pcbbench.runs.recipe import EpochRecipe

FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


class Row(Struct, frozen=True, forbid_unknown_fields=True):
    name: str = ""  # as printed
    model: str = ""
    printed: dict[str, float] = {}  # by column; scores in percent
    switches: tuple[str, ...] = ()
    defect: tuple[str, ...] = ()  # of a `classes` row: its name in each dataset; none for all classes
    modules: tuple[str, ...] = ()  # of a `modules` row: the stock module and its replacement


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    number: int
    kind: Literal["comparison", "ablation", "classes", "parts", "modules"]
    title: str
    rows: tuple[Row, ...]
    dataset: str = "hripcb"
    switches: tuple[str, ...] = ()  # headings of an ablation's settings
    for_figures: tuple[str, ...] = ()  # models that are trained with the table, but appear only in figures
    columns: tuple[str, ...] = ("precision", "recall", "map50", "map50_95", "f1", "fps", "params", "gflops")

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(row.model for row in self.rows if row.model))


class RecipeValues(Struct, frozen=True, forbid_unknown_fields=True):
    stated: dict[str, Any]
    assumed: dict[str, Any]


class Paper(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    name: str
    baseline: str
    proposed: str
    test_share: float
    operations: tuple[Operation, ...]  # by which it expands HRIPCB
    recipe: RecipeValues
    tables: tuple[Table, ...]

    def epoch_recipe(self) -> EpochRecipe:
        return msgspec.convert(self.recipe.stated | self.recipe.assumed, EpochRecipe)

    def table(self, number: int) -> Table:
        return choose("table", str(number), {str(table.number): table for table in self.tables})


@cache
def load_paper(name: str) -> Paper:
    content = choose("paper", name, FILES).read_bytes()
    return msgspec.convert(yaml.load(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader)), Paper)

"""A paper: its tables, each row's model, the printed values, its claims and its recipe."""

from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec
import yaml
from msgspec import Struct

from pcbbench.data.augment import Operation
from pcbbench.errors import PcbbenchError, choose
from pcbbench.runs.recipe import EpochRecipe

PUBLISHED = ("aeb", "gtadh")
FILES = {name: Path(__file__).with_name(f"{name}.yaml") for name in (*PUBLISHED, "extra")}

Printed = int | float  # as it stands in the paper: 98 is less precise than 98.0
Score = Literal["precision", "recall", "map50", "map50_95", "f1"]
OTHER_COLUMNS = ("fps", "size_mb", "saving", "images")


class Row(Struct, frozen=True, forbid_unknown_fields=True):
    name: str = ""  # as printed
    model: str = ""
    printed: dict[str, Printed] = {}  # by column; scores in percent
    switches: tuple[str, ...] = ()
    defect: tuple[str, ...] = ()  # of a `classes` row: its name in each dataset; none for all classes
    modules: tuple[str, ...] = ()  # of a `modules` row: the stock module and its replacement

    def __post_init__(self) -> None:
        scores = [value for name, value in self.printed.items() if name in get_args(Score)]
        if unknown := self.printed.keys() - {*get_args(Score), *OTHER_COLUMNS}:
            raise ValueError(f"unknown column {min(unknown)!r}; use {', '.join((*get_args(Score), *OTHER_COLUMNS))}")
        if scores and not (1 < max(scores) <= 100 and min(scores) >= 0):
            raise ValueError("scores must be in percent")

    @property
    def label(self) -> str:
        return self.name or self.model


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    number: int
    kind: Literal["comparison", "ablation", "classes", "parts", "modules"]
    title: str
    rows: tuple[Row, ...]
    dataset: str = "hripcb"
    unexpanded: bool = False  # whether the paper says that it used the original images alone
    switches: tuple[str, ...] = ()  # headings of an ablation's settings
    for_figures: tuple[str, ...] = ()  # models that are trained with the table, but appear only in figures
    columns: tuple[str, ...] = ("precision", "recall", "map50", "map50_95", "f1", "fps", "params", "gflops")

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(row.model for row in self.rows if row.model))

    @property
    def is_factorial(self) -> bool:
        """Whether it has each combination of its modules, on and off, once."""
        combinations = {row.switches for row in self.rows if {*row.switches} <= {"yes", "no"}}
        return bool(self.switches) and len(combinations) == len(self.rows) == 2 ** len(self.switches)

    def printed(self, model: str, column: str) -> Printed | None:
        """Over all classes."""
        return next((row.printed.get(column) for row in self.rows if row.model == model and not row.defect), None)


class _Claim(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, tag_field="kind"):
    table: int  # that it speaks of
    where: str = ""  # it is stated


class Gain(_Claim, frozen=True, tag="gain"):
    """A model beats each of some others by at least so many points."""

    model: str
    over: tuple[str, ...]
    score: Score
    points: Printed
    up_to: Printed | None = None  # where the paper gives a range
    defect: tuple[str, ...] = ()
    between: tuple[Printed, Printed] | None = None  # the two scores, where the prose gives them and no table does


class Speed(_Claim, frozen=True, tag="speed"):
    model: str
    fps: Printed  # at least


class Smaller(_Claim, frozen=True, tag="smaller"):
    model: str
    than: str
    percent: Printed


class Cumulative(_Claim, frozen=True, tag="cumulative"):
    """In an ablation, adding a module never lowers the score."""

    score: Score


Claim = Gain | Speed | Smaller | Cumulative


class RecipeValues(Struct, frozen=True, forbid_unknown_fields=True):
    stated: dict[str, Any] = {}
    assumed: dict[str, Any] = {}


class Paper(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    name: str
    tables: tuple[Table, ...]
    baseline: str = ""
    proposed: str = ""
    images: int = 0  # that it says it split, after expanding
    test_share: float = 0.2
    operations: tuple[Operation, ...] = ()  # by which it expands HRIPCB
    gpu: str = ""  # on which it measured FPS
    assumptions: tuple[str, ...] = ()  # what it leaves open about all its experiments, and we decided
    recipe: RecipeValues = RecipeValues()
    claims: tuple[Claim, ...] = ()  # in its prose; each printed cell is a claim too

    def epoch_recipe(self) -> EpochRecipe:
        try:
            return msgspec.convert(self.recipe.stated | self.recipe.assumed, EpochRecipe)
        except msgspec.ValidationError as error:
            raise PcbbenchError(f"{self.name} has no whole recipe ({error}); use another --profile") from error

    def table(self, number: int) -> Table:
        return choose("table", str(number), {str(table.number): table for table in self.tables})

    @property
    def sized_models(self) -> list[str]:
        """Those whose size it states."""
        in_cells = [row.model for table in self.tables for row in table.rows if "size_mb" in row.printed]
        in_prose = [name for claim in self.claims if isinstance(claim, Smaller) for name in (claim.model, claim.than)]
        return list(dict.fromkeys(in_cells + in_prose))


OWN_PAPERS: dict[str, Paper] = {}  # a workspace adds them


def load_paper(name: str) -> Paper:
    """`name` is a paper's id, or the path of a YAML file."""
    if name.lower().endswith((".yaml", ".yml")):
        return _read(Path(name).resolve())
    choose("paper", name, {**FILES, **OWN_PAPERS})
    return OWN_PAPERS.get(name) or _read(FILES[name])


@cache
def _read(path: Path) -> Paper:
    try:
        return msgspec.convert(yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)), Paper)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise PcbbenchError(f"{path} is not a valid paper file: {' '.join(str(error).split())}") from error

"""What defines a run, and what is recorded of it."""

from msgspec import Struct

from pcbbench.data.sizing import Sizing
from pcbbench.files import digest
from pcbbench.runs.recipe import Recipe


class Run(Struct, frozen=True):
    model: str
    split: str  # the split's id, which covers the data
    recipe: Recipe
    seed: int
    code: str  # fingerprint of the model and the loop

    @property
    def id(self) -> str:
        return digest(self)


class Record(Struct, frozen=True):
    run: Run
    dataset: str
    coverage: str  # "117 of 693"
    split: str
    classes: tuple[str, ...]
    precision: str  # of training; prediction is in fp32
    best_step: int  # whose weights scored best on validation, and were kept
    seconds: float  # of training, with its validations
    hardware: str
    versions: dict[str, str]
    sha256: dict[str, str]  # of the run's other files
    sizing: Sizing = Sizing()
    commit: str = ""  # of pcbbench, where it runs from a clone; "-dirty" marks changes
    format: int = 1

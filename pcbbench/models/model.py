"""A registry entry. Its builder is named, not imported, so listing and planning need no torch."""

import importlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pcbbench.files import digest
from pcbbench.fingerprint import fingerprint

if TYPE_CHECKING:
    from pcbbench.models.detector import Detector

Fidelity = Literal["upstream", "reimplemented", "reconstructed"]
MODEL_CODE = ("pcbbench.models",)


@dataclass(frozen=True)
class Model:
    id: str
    family: str  # the module, beside this one, whose `build(classes, **options)` makes it
    fidelity: Fidelity
    source: str
    gflops: float  # roughly, to estimate a plan's time without torch; tables show counted ones
    options: dict[str, object] = field(default_factory=dict)
    choices: tuple[str, ...] = ()  # what the source leaves open, and we decided

    @property
    def module(self) -> str:
        return f"pcbbench.models.{self.family}"

    def build(self, classes: int) -> "Detector":
        return importlib.import_module(self.module).build(classes, **self.options)

    def fingerprint(self) -> str:
        return digest(self.options, fingerprint(self.module, MODEL_CODE))

"""A registry entry. Its builder is named, not imported, so listing and planning need no torch."""

import importlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pcbbench.files import digest, sha256
from pcbbench.fingerprint import fingerprint, own_fingerprint

if TYPE_CHECKING:
    from pcbbench.models.detector import Detector

Fidelity = Literal["upstream", "reimplemented", "reconstructed", "own"]
MODEL_CODE = ("pcbbench.models", "pcbbench.api")


@dataclass(frozen=True)
class Model:
    id: str
    family: str  # the module, beside this one, whose `build(classes, **options)` makes it
    fidelity: Fidelity
    source: str
    gflops: float  # roughly, to estimate a plan's time without torch; tables show counted ones
    options: dict[str, object] = field(default_factory=dict)
    choices: tuple[str, ...] = ()  # what the source leaves open, and we decided
    uses_template: bool = False
    file: Path | None = None  # a user's, which defines it
    weights: Path | None = None  # to start from

    @property
    def module(self) -> str:
        return f"pcbbench.models.{self.family}"

    @property
    def is_added(self) -> bool:
        """By a user."""
        return bool(self.file or self.weights)

    @property
    def origin(self) -> Path:
        return self.file or self.weights or Path(self.id)

    def build(self, classes: int) -> Detector:
        file = {"file": self.file} if self.file else {}
        return importlib.import_module(self.module).build(classes, **self.options, **file)

    def fingerprint(self) -> str:
        return digest(self.options, fingerprint(self.module, MODEL_CODE), *self._own_hashes)

    @cached_property
    def _own_hashes(self) -> list[str]:
        """A file that is gone matches no run."""
        code = [own_fingerprint(self.file, MODEL_CODE) if self.file.is_file() else ""] if self.file else []
        return code + ([sha256(self.weights.read_bytes()) if self.weights.is_file() else ""] if self.weights else [])

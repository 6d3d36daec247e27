"""Every model by its id. Builders are named, not imported, so listing and planning need no torch."""

import importlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pcbbench.errors import choose
from pcbbench.files import digest
from pcbbench.fingerprint import fingerprint, source_files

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
    options: dict[str, object] = field(default_factory=dict)
    choices: tuple[str, ...] = ()  # what the source leaves open, and we decided

    @property
    def module(self) -> str:
        return f"pcbbench.models.{self.family}"

    def build(self, classes: int) -> "Detector":
        return importlib.import_module(self.module).build(classes, **self.options)

    def fingerprint(self) -> str:
        return digest(self.options, fingerprint(self.module, MODEL_CODE))

    def source_files(self) -> set[Path]:
        return {Path(__file__), *source_files(self.module, MODEL_CODE)}


MODELS = {
    model.id: model
    for model in (
        Model("yolov10n", "yolo", "upstream", "ultralytics", {"config": "yolov10n"}),
        Model("yolo-aeb", "aeb", "reconstructed", "the YOLO-AEB paper"),
    )
}


def find_model(name: str) -> Model:
    return choose("model", name, MODELS)

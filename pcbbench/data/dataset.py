"""A dataset as the store keeps it: verified files, and one index that describes them."""

from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from pcbbench.files import read_json, write_json
from pcbbench.workspace import Workspace

Part = Literal["train", "val", "test"]
PARTS: tuple[Part, ...] = ("train", "val", "test")


class Box(NamedTuple):
    """A defect: its class index, and its edges in pixels."""

    label: int
    x1: float
    y1: float
    x2: float
    y2: float


class Image(Struct, frozen=True):
    name: str
    file: str  # relative to the dataset's folder, as is `template`
    sha256: str
    width: int
    height: int
    boxes: tuple[Box, ...]
    board: str  # empty where it is not known
    template: str | None = None
    official_part: Part | None = None
    source: str = ""  # the name that it shares with its copies, if it has any


class Dataset(Struct, frozen=True):
    name: str
    classes: tuple[str, ...]
    images: tuple[Image, ...]
    full_size: int  # images in a complete copy
    held_out_boards: dict[str, Part] = {}  # where the `by-board` split is fixed by convention
    generator: str = ""  # fingerprint of the code that drew generated boards
    scale: float | None = None  # see `Sizing`
    format: int = 1

    @property
    def coverage(self) -> str:
        return f"{len(self.images)} of {self.full_size}"

    @property
    def is_partial(self) -> bool:
        return len(self.images) < self.full_size


def dataset_index(workspace: Workspace, name: str) -> Path:
    """The file whose presence says that the dataset is ready to use."""
    return workspace.dataset(name) / "dataset.json"


def load_dataset(workspace: Workspace, name: str) -> Dataset | None:
    path = dataset_index(workspace, name)
    return read_json(path, Dataset) if path.exists() else None


def save_dataset(workspace: Workspace, dataset: Dataset) -> None:
    write_json(dataset_index(workspace, dataset.name), dataset, indent=-1)

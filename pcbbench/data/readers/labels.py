"""What every form of label file comes down to."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pcbbench.data.dataset import Part
from pcbbench.errors import PcbbenchError

PART_NAMES: dict[str, Part] = {
    **{"train": "train", "training": "train", "test": "test", "testing": "test"},
    **{"val": "val", "valid": "val", "validation": "val"},
}
LARGEST_FILE = 2**30  # bytes


class Mark(NamedTuple):
    """A labelled defect."""

    place: str  # its file and line
    name: str
    edges: tuple[float, ...]  # x1, y1, x2, y2


@dataclass
class Entry:
    """What one file says of one image."""

    file: Path
    place: str
    hints: tuple[str, ...]  # paths or names of the image, the surest first; they may be stale, or lack a suffix
    marks: list[Mark] = field(default_factory=list)
    size: tuple[float, float] | None = None  # of the image, as the file has it
    in_shares: bool = False  # of the image's sides; otherwise in pixels
    part: Part | None = None
    board: str = ""


@dataclass
class Labels:
    """It gathers problems instead of stopping at the first, so that a user sees them all."""

    root: Path
    entries: list[Entry] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)  # those that the files declare, in their order
    problems: list[str] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)  # files with the form's suffix, but not its content
    board_column: str | None = None

    def place(self, file: Path, where: object = None) -> str:
        """`where` is a line's number, or words."""
        name = file.relative_to(self.root).as_posix()
        return name if where is None else f"{name}, {'line ' * isinstance(where, int)}{where}"

    def problem(self, place: str, what: str) -> None:
        self.problems.append(f"{place}: {what}")


def read_text(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise PcbbenchError("it is larger than 1 GB")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise PcbbenchError("it is not UTF-8 text; save it as that") from error


def number(text: str | None) -> float:
    """With a decimal point or comma. Raises ValueError, also for NaN and infinity."""
    value = float((text or "").strip().replace(",", "."))
    if not abs(value) < float("inf"):
        raise ValueError(text)
    return value


def part_named(name: str) -> Part | None:
    """Of `valid`, `train2017` or `instances_test`."""
    parts = {PART_NAMES[word] for word in re.findall("[a-z]+", name.lower()) if word in PART_NAMES}
    return parts.pop() if len(parts) == 1 else None


def around(xs: list[float], ys: list[float]) -> tuple[float, ...]:
    return min(xs), min(ys), max(xs), max(ys)


def posix(hint: str) -> PurePosixPath:
    return PurePosixPath(hint.strip().replace("\\", "/"))

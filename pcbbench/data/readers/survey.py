"""A user's folder as a dataset, with all that is wrong in it. Nothing here writes."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pcbbench.data.dataset import PARTS, Box, Dataset, Image, Part
from pcbbench.data.pictures import SUFFIXES, read_picture
from pcbbench.data.readers.finder import Finder, folded
from pcbbench.data.readers.folder import find_parts, list_files, match_images, read_labels
from pcbbench.data.readers.inspect import Inspection, inspect_pictures
from pcbbench.data.readers.labels import Entry, Labels, Mark
from pcbbench.data.render import decode
from pcbbench.errors import PcbbenchError
from pcbbench.progress import Progress, silent

SLACK = 1.0  # px that a box may reach past its image, as rounding and counting from 1 make it
SHAPE_SLACK = 0.02  # of the ratio of width to height
ROBOFLOW_COPY = re.compile(r"(.+)\.rf\.[0-9a-zA-Z]+")


@dataclass(frozen=True)
class Request:
    root: Path
    form: str | None = None
    board_pattern: str | None = None
    board_column: str | None = None
    templates: Path | None = None
    scale: float | None = None


class Original(NamedTuple):
    path: Path
    is_turned: bool  # its labels are for the image as its EXIF turns it


@dataclass
class Survey:
    form: str
    dataset: Dataset
    problems: list[str]
    unlabelled: int  # images that no label file names
    images: list[Image] = field(default_factory=list)  # with those left out
    originals: dict[str, Original] = field(default_factory=dict)  # by the name of each image's and template's file
    left_out: dict[str, str] = field(default_factory=dict)  # each copy, with the image in a later part that it copies

    def pixels(self, image: Image) -> np.ndarray:
        path, is_turned = self.originals[image.file]
        return read_picture(path).pixels if is_turned else decode(path.read_bytes())


def survey(name: str, request: Request, progress: Progress = silent) -> Survey:
    root, pattern = request.root.resolve(), _compiled(request.board_pattern)
    if not root.is_dir():
        raise PcbbenchError(f"{request.root} is not a folder; name the one that holds the images and their labels")
    templates = _pictures(list_files(request.templates.resolve())) if request.templates else []
    files = sorted({*list_files(root)} - {*templates})
    form, labels = read_labels(root, files, request.form, request.board_column)
    entries = match_images(labels, _pictures(files))
    parts, classes = _own_split(labels, find_parts(labels, files, entries), entries), _classes(labels)
    found = Survey(form, Dataset(name, (*classes.values(),), (), 0), labels.problems, [*entries.values()].count(None))
    inspections, finder = inspect_pictures([*entries, *templates], progress), Finder(templates)
    images, indices = [], {key: index for index, key in enumerate(classes)}
    for path, entry in entries.items():
        try:
            image = _image(path, entry, inspections[path], labels, indices, found)
            board = _board(image.name, entry, pattern, request.board_column)
            template = (
                _template(path, replace(image, board=board), finder, inspections, found) if request.templates else None
            )
            images.append(replace(image, board=board, template=template, official_part=parts.get(path)))
        except PcbbenchError as error:
            labels.problem(labels.place(path), str(error))
    found.images = _with_sources(images)
    firsts: dict[str, Image] = {}
    for image in found.images:
        if (first := firsts.setdefault(image.source, image)).board != image.board:
            labels.problem(image.name, f"it is a copy of {first.name}, but has another board")
    kept = _without_leaks(found.images, found.left_out)
    found.dataset = replace(found.dataset, images=tuple(kept), full_size=len(kept), scale=request.scale)
    return found


def _pictures(files: list[Path]) -> list[Path]:
    return [file for file in files if file.suffix.lower() in SUFFIXES]


def _compiled(pattern: str | None) -> re.Pattern[str] | None:
    try:
        return re.compile(pattern) if pattern else None
    except re.error as error:
        raise PcbbenchError(f"--board-pattern is not a regular expression: {error}") from error


def _classes(labels: Labels) -> dict[str, str]:
    """By its name without case, each one's declared or commonest spelling."""
    spellings = Counter(mark.name.strip() for entry in labels.entries for mark in entry.marks)
    used = sorted((name for name, _ in spellings.most_common()), key=folded)
    classes: dict[str, str] = {}
    for name in (*labels.classes, *used):
        classes.setdefault(folded(name), name.strip())
    return {key: name for key, name in classes.items() if key}


def _own_split(labels: Labels, parts: dict[Path, Part], entries: dict[Path, Entry | None]) -> dict[Path, Part]:
    """One part alone is no split. Without a test part, the validation part is tested on."""
    names = {*parts.values()}
    if not names or (len(names) == 1 and len(parts) == len(entries)):
        return {}
    for image in sorted(entries.keys() - parts.keys()):
        labels.problem(labels.place(image), "the other images are in train, val or test, and this one is in none")
    if "train" not in names and len(names) > 1:
        labels.problem(".", "its split has no training part")
    return {image: "test" if part == "val" and "test" not in names else part for image, part in parts.items()}


def _image(
    path: Path, entry: Entry | None, seen: Inspection | str, labels: Labels, indices: dict[str, int], found: Survey
) -> Image:
    """Labels are for the upright image, unless the size that they state is that of its pixels as stored."""
    if isinstance(seen, str):
        raise PcbbenchError(seen)
    stated = entry.size if entry and entry.size and all(entry.size) else seen.upright
    if stated not in (seen.upright, seen.stored):
        raise PcbbenchError("it is {} x {} px, but its labels are for {:g} x {:g}".format(*seen.upright, *stated))
    is_turned = seen.is_turned and stated == seen.upright
    width, height = seen.upright if is_turned else seen.stored
    boxes = []
    for mark in entry.marks if entry else ():
        try:
            scale = (width, height) if entry and entry.in_shares else (1, 1)
            boxes.append(_box(mark, scale, (width, height), indices))
        except PcbbenchError as error:
            labels.problem(mark.place, str(error))
    file = _keep(path, seen, is_turned, found)
    return Image(labels.place(path), file, seen.sha256, width, height, (*boxes,), board="")


def _box(mark: Mark, scale: tuple[int, int], size: tuple[int, int], indices: dict[str, int]) -> Box:
    x1, y1, x2, y2 = edges = [round(edge * factor, 2) for edge, factor in zip(mark.edges, 2 * scale, strict=True)]
    described = "the box {:g}, {:g}, {:g}, {:g}".format(*edges)
    if not folded(mark.name):
        raise PcbbenchError(f"{described} has no class")
    if not (min(x1, y1) >= -SLACK and x2 <= size[0] + SLACK and y2 <= size[1] + SLACK):
        raise PcbbenchError(f"{described} reaches outside its image of {size[0]} x {size[1]} px")
    x1, y1, x2, y2 = (float(min(max(edge, 0), side)) for edge, side in zip(edges, 2 * size, strict=True))
    if not min(x2 - x1, y2 - y1) >= 1:
        raise PcbbenchError(f"{described} is reversed, or less than a pixel wide or high")
    return Box(indices[folded(mark.name)], x1, y1, x2, y2)


def _keep(path: Path, seen: Inspection, is_turned: bool, found: Survey) -> str:
    """Its name in the store."""
    file = f"files/{seen.sha256[:32]}{'-upright.png' if is_turned else path.suffix.lower()}"
    found.originals[file] = Original(path, is_turned)
    return file


def _board(name: str, entry: Entry | None, pattern: re.Pattern[str] | None, column: str | None) -> str:
    if pattern:
        match = pattern.search(name.rpartition("/")[2]) or pattern.search(name)
        board = match and match.group(1 if pattern.groups else 0)
    else:
        board = entry and entry.board
    if (pattern or column) and not board:
        raise PcbbenchError("--board-pattern does not match it" if pattern else f"no row gives its {column}")
    return board or ""


def _template(
    path: Path, image: Image, finder: Finder, inspections: dict[Path, Inspection | str], found: Survey
) -> str:
    """The one with the image's name, or else with its board's, or else the only one."""
    everyone = (
        [template for templates in finder.by_stem.values() for template in templates]
        if len(finder.by_stem) == 1
        else []
    )
    candidates = finder.find([f"{path.stem}.", f"{image.board}."], path) or everyone
    if len(candidates) != 1:
        raise PcbbenchError(f"{len(candidates) or 'no'} templates have its name or that of its board")
    if isinstance(seen := inspections[candidates[0]], str):
        raise PcbbenchError(f"its template, {candidates[0].name}: {seen}")
    if abs(seen.upright[0] * image.height / (seen.upright[1] * image.width) - 1) > SHAPE_SLACK:
        raise PcbbenchError(f"its template, {candidates[0].name}, is of another shape")
    return _keep(candidates[0], seen, seen.is_turned, found)


def _with_sources(images: list[Image]) -> list[Image]:
    """Roboflow's copies of one image, and files with the same bytes, have one source."""
    stems = {image.name: ROBOFLOW_COPY.fullmatch(Path(image.name).stem) for image in images}
    firsts: dict[str, str] = {}
    for image in sorted(images, key=lambda image: not stems[image.name]):
        firsts.setdefault(image.sha256, match[1] if (match := stems[image.name]) else image.name)
    return [replace(image, source=firsts[image.sha256]) for image in images]


def _without_leaks(images: list[Image], left_out: dict[str, str]) -> list[Image]:
    """A source stays in its last part alone: test before validation, and that before training."""

    def rank(image: Image) -> int:
        return PARTS.index(image.official_part or "train")

    last = {image.source: image for image in sorted(images, key=rank)}
    left_out |= {image.name: last[image.source].name for image in images if rank(image) < rank(last[image.source])}
    return [image for image in images if image.name not in left_out]

"""Finding a folder's label files and images, and which belongs to which."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from pcbbench.data.dataset import Part
from pcbbench.data.pictures import SUFFIXES, is_litter
from pcbbench.data.readers import coco, table, voc, yolo
from pcbbench.data.readers.finder import Finder
from pcbbench.data.readers.labels import PART_NAMES, Entry, Labels, part_named, posix, read_text
from pcbbench.errors import PcbbenchError, choose

FORMS: dict[str, tuple[tuple[str, ...], Callable[[Path, Labels], bool]]] = {
    "voc": ((".xml",), voc.read),
    "yolo": ((".txt",), yolo.read),
    "coco": ((".json",), coco.read_coco),
    "labelme": ((".json",), coco.read_labelme),
    "csv": ((".csv", ".tsv"), table.read),
}
MOST_FILES = 1_000_000
LISTS: dict[str, Part] = {"trainval": "train", **PART_NAMES}


def list_files(root: Path) -> list[Path]:
    """Links to folders are followed, once each."""
    files, seen = [], set()

    def refuse(error: OSError) -> None:
        raise error

    for folder, below, names in os.walk(root, onerror=refuse, followlinks=True):
        seen.add(os.path.realpath(folder))
        below[:] = sorted(
            name for name in below if not is_litter(name) and os.path.realpath(Path(folder, name)) not in seen
        )
        files += [Path(folder, name) for name in names if not is_litter(name)]
        if len(files) > MOST_FILES:
            raise PcbbenchError(f"{root} holds more than {MOST_FILES:,} files; name the dataset's own folder")
    return sorted(files)


def read_labels(root: Path, files: Sequence[Path], form: str | None, board_column: str | None) -> tuple[str, Labels]:
    """The one form that the folder has, unless one is asked for."""
    found = {}
    for name in [form] if form else FORMS:
        suffixes, read = choose("form", name, FORMS)
        found[name] = labels = Labels(root, board_column=board_column)
        for file in (file for file in files if file.suffix.lower() in suffixes and not _is_list(file)):
            try:
                if not read(file, labels):
                    labels.passed_over.append(file)
            except (PcbbenchError, OSError) as error:
                labels.problem(labels.place(file), str(error))
    present = [name for name, labels in found.items() if any(entry.marks for entry in labels.entries)]
    if len(present) > 1:
        raise PcbbenchError(f"{root} has labels in several forms; choose one with --form: {', '.join(present)}")
    if not present:
        problems = list(dict.fromkeys(problem for labels in found.values() for problem in labels.problems))
        raise PcbbenchError(
            "\n".join([*problems, f"{root} has no labelled defects in {form or ', '.join(FORMS)} form"])
        )
    [name] = present
    if board_column and name != "csv":
        raise PcbbenchError("--board-column is for CSV labels; take boards from the images' paths with --board-pattern")
    _suspect(found[name], files)
    if name == "yolo":
        yolo.name_classes([file for file in files if yolo.is_name_list(file)], found[name])
    return name, found[name]


def _suspect(labels: Labels, files: Sequence[Path]) -> None:
    """A file of the labels' kind that is named as an image, or names one, was meant as labels."""
    finder = Finder(file for file in files if file.suffix.lower() in SUFFIXES)
    for file in labels.passed_over:
        cells = re.split(r"[,;\t\n]", read_text(file)[:10_000]) if file.suffix.lower() in FORMS["csv"][0] else []
        named = [cell.strip('"\r ') for cell in cells if posix(cell.strip('"')).suffix.lower() in SUFFIXES]
        if finder.find([f"{file.stem}.", *named], file):
            labels.problem(labels.place(file), "it seems to label an image, but is not in the form of the other labels")


def match_images(labels: Labels, images: Sequence[Path]) -> dict[Path, Entry | None]:
    """Every image with its entry; none for a clean one."""
    finder, matched = Finder(images), dict[Path, Entry]()
    for entry in labels.entries:
        found = finder.find(entry.hints, entry.file)
        if not found:
            labels.problem(entry.place, f"there is no image {posix(entry.hints[0]).name.removesuffix('.')!r}")
        elif len(found) > 1:
            labels.problem(entry.place, f"it could be for {' or '.join(map(labels.place, found))}")
        elif (earlier := matched.setdefault(found[0], entry)) is not entry:
            labels.problem(entry.place, f"{labels.place(found[0])} is labelled in {earlier.place} too")
    for twins in finder.by_stem.values():
        if labelled := next((image for image in twins if image in matched), None):
            for image in (image for image in twins if image not in matched):
                labels.problem(labels.place(image), f"it has no labels, but the name of {labels.place(labelled)}")
    return {image: matched.get(image) for image in images}


def find_parts(labels: Labels, files: Sequence[Path], entries: dict[Path, Entry | None]) -> dict[Path, Part]:
    """The user's own split: from the labels, from lists such as train.txt, or from the folders' names."""
    finder, parts = Finder(entries), dict[Path, Part]()
    for image, entry in entries.items():
        folders = [
            name
            for file in (entry.file if entry else image, image)
            for name in file.relative_to(labels.root).parts[:-1]
        ]
        if named := [part for name in folders if (part := part_named(name))]:
            parts[image] = named[-1]
    lists = [file for file in files if file.suffix.lower() == ".txt" and file.stem.lower() in LISTS]
    listed: dict[Path, tuple[Part, str]] = {}
    for file in sorted(lists, key=lambda file: file.stem.lower() != "trainval"):
        try:
            lines = read_text(file).splitlines()
        except PcbbenchError as error:
            labels.problem(labels.place(file), str(error))
            continue
        for count, line in ((count, line) for count, line in enumerate(lines, 1) if line.strip()):
            part, found = LISTS[file.stem.lower()], finder.find([line], file)
            if len(found) != 1:
                labels.problem(labels.place(file, count), f"{len(found) or 'no'} images are called {line.strip()!r}")
            elif (earlier := listed.get(found[0])) and earlier[0] != part and "test" in (earlier[0], part):
                labels.problem(labels.place(file, count), f"{earlier[1]} lists this image too")
            else:
                listed[found[0]] = part, labels.place(file)
    parts |= {image: part for image, (part, _) in listed.items()}
    return parts | {image: entry.part for image, entry in entries.items() if entry and entry.part}


def _is_list(file: Path) -> bool:
    return yolo.is_name_list(file) or (file.suffix.lower() == ".txt" and file.stem.lower() in LISTS)

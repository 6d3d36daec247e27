"""YOLO: a text file for each image, and the classes' names in a YAML file or a list."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from pcbbench.data.readers.labels import Entry, Labels, Mark, around, number, read_text
from pcbbench.errors import PcbbenchError

NAME_LISTS = ("classes.txt", "labels.txt", "_darknet.labels")


def read(file: Path, labels: Labels) -> bool:
    """Classes stay indices until `name_classes`. A polygon counts as the box around it."""
    text = read_text(file)
    if text.strip() and not re.search(r"^\s*[\d.]+([ \t,;]+[-\d.,e]+){2}", text, re.MULTILINE):
        return False
    entry = Entry(file, labels.place(file), (f"{file.stem}.",), in_shares=True)
    for line_number, line in enumerate(text.splitlines(), 1):
        place = labels.place(file, line_number)
        try:
            if row := [number(word) for word in line.split()]:
                entry.marks.append(Mark(place, f"{row[0]:g}", edges(row[1:])))
        except ValueError:
            labels.problem(place, "it is not `class x y width height`, separated by spaces")
    labels.entries.append(entry)
    return True


def edges(values: Sequence[float]) -> tuple[float, ...]:
    if len(values) >= 6 and not len(values) % 2:
        return around([*values[::2]], [*values[1::2]])
    x, y, width, height = values
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def is_name_list(file: Path) -> bool:
    return file.name.lower() in NAME_LISTS or file.suffix.lower() in (".names", ".yaml", ".yml")


def name_classes(files: Sequence[Path], labels: Labels) -> None:
    lists: dict[tuple[str, ...], str] = {}
    for file in files:
        try:
            lists.setdefault(_names(file), labels.place(file))
        except PcbbenchError as error:
            labels.problem(labels.place(file), str(error))
    lists.pop((), None)
    if len(lists) != 1:
        places = " and ".join(lists.values())
        labels.problem(
            places or ".", "they name different classes" if lists else "no data.yaml or classes.txt names the classes"
        )
        labels.classes = sorted({mark.name for entry in labels.entries for mark in entry.marks})
        return
    [names] = lists
    labels.classes, by_index = list(names), {str(index): name for index, name in enumerate(names)}
    for entry in labels.entries:
        for mark in entry.marks:
            if mark.name not in by_index:
                labels.problem(mark.place, f"class {mark.name} is unknown; {lists[names]} has 0 to {len(names) - 1}")
        entry.marks = [mark._replace(name=by_index[mark.name]) for mark in entry.marks if mark.name in by_index]


def _names(file: Path) -> tuple[str, ...]:
    if file.suffix.lower() not in (".yaml", ".yml"):
        return tuple(line.strip() for line in read_text(file).strip().splitlines())
    try:
        content = yaml.load(read_text(file), yaml.BaseLoader)  # all text: a class may be called `no`, or `01`
    except (yaml.YAMLError, RecursionError) as error:
        raise PcbbenchError(f"it is not valid YAML: {' '.join(str(error).split())}") from error
    names = content.get("names", []) if isinstance(content, dict) else []
    if isinstance(names, dict):
        names = [names.get(str(index)) for index in range(len(names))]
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise PcbbenchError("its `names` must be a list, or be numbered from 0 without gaps")
    return tuple(names)

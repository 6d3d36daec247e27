"""The JSON forms: COCO, with one file for many images, and LabelMe, with one for each."""

import math
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from pcbbench.data.readers.labels import Entry, Labels, Mark, around, part_named, read_text
from pcbbench.errors import PcbbenchError


class CocoImage(Struct):
    id: int | str
    file_name: str = ""
    width: float = 0
    height: float = 0


class Category(Struct):
    id: int
    name: str


class Annotation(Struct):
    image_id: int | str
    category_id: int
    bbox: tuple[float, float, float, float]
    iscrowd: int | bool = 0


class Coco(Struct):
    images: list[CocoImage]
    annotations: list[Annotation]
    categories: list[Category]


class Shape(Struct):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None


class LabelMe(Struct, rename="camel"):
    shapes: list[Shape]
    image_path: str = ""
    image_width: float | None = None
    image_height: float | None = None


def parse(file: Path) -> Any:
    try:
        return msgspec.json.decode(read_text(file))
    except (msgspec.DecodeError, RecursionError) as error:
        raise PcbbenchError(f"it is not valid JSON: {error}") from error


def converted[T](content: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(content, kind, strict=False)
    except msgspec.ValidationError as error:
        raise PcbbenchError(str(error)) from error


def id_order(id: int | str) -> tuple[bool, int | str]:
    return isinstance(id, str), id


def read_coco(file: Path, labels: Labels) -> bool:
    content = parse(file)
    if not isinstance(content, dict) or not {"images", "annotations"} & content.keys():
        return False
    coco = converted(content, Coco)
    names = {category.id: category.name for category in sorted(coco.categories, key=lambda category: category.id)}
    entries = {
        image.id: Entry(
            file, labels.place(file, f"image {image.id}"), (image.file_name,), [], (image.width, image.height)
        )
        for image in sorted(coco.images, key=lambda image: id_order(image.id))
    }
    if len(entries) < len(coco.images) or len(names) < len(coco.categories):
        raise PcbbenchError("two of its images, or of its categories, have one id")
    for count, each in enumerate(coco.annotations, 1):
        place, (x, y, width, height) = labels.place(file, f"annotation {count}"), each.bbox
        if each.image_id not in entries or each.category_id not in names:
            labels.problem(place, f"the file has no image {each.image_id!r}, or no category {each.category_id}")
        elif each.iscrowd:
            labels.problem(place, "it is a crowd; label each defect with a box of its own")
        else:
            entries[each.image_id].marks.append(Mark(place, names[each.category_id], (x, y, x + width, y + height)))
    for entry in entries.values():
        entry.part = part_named(file.stem)
    labels.entries += entries.values()
    labels.classes += names.values()
    return True


def read_labelme(file: Path, labels: Labels) -> bool:
    content = parse(file)
    if not isinstance(content, dict) or "shapes" not in content:
        return False
    drawing = converted(content, LabelMe)
    size = (drawing.image_width or 0, drawing.image_height or 0)
    entry = Entry(file, labels.place(file), (f"{file.stem}.", drawing.image_path), size=size)
    for count, shape in enumerate(drawing.shapes, 1):
        place, points = labels.place(file, f"shape {count}"), shape.points
        if shape.shape_type == "circle" and len(points) == 2:
            (x, y), radius = points[0], math.dist(*points)
            points = [(x - radius, y - radius), (x + radius, y + radius)]
        if len(points) < 2:
            labels.problem(place, "a point has no extent; draw a rectangle")
        else:
            entry.marks.append(Mark(place, shape.label, around([x for x, _ in points], [y for _, y in points])))
    labels.entries.append(entry)
    return True

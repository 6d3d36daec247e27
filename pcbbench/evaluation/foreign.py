"""Others' labels and predictions, in our numbering."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from pcbbench.data.augment import Change
from pcbbench.data.dataset import Box
from pcbbench.data.splits import Sample
from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.coco import Detection

T = TypeVar("T")
Side = Annotated[float, Meta(ge=0)]
CocoBox = tuple[float, float, Side, Side]


class Truth(NamedTuple):
    samples: Sequence[Sample]
    classes: Sequence[str]
    files: Sequence[str]  # each sample's, as predictions may name it
    image_ids: Sequence[int | str]
    category_ids: Sequence[int]


class _Image(Struct):
    id: int | str
    width: Annotated[int, Meta(gt=0)]
    height: Annotated[int, Meta(gt=0)]
    file_name: str = ""


class _Category(Struct):
    id: int
    name: str


class _Annotation(Struct):
    image_id: int | str
    category_id: int
    bbox: CocoBox
    iscrowd: int | bool = 0


class _Labels(Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


class _Result(Struct):
    image_id: int | str
    category_id: int
    bbox: CocoBox
    score: Annotated[float, Meta(ge=0, le=1)]
    file_name: str = ""


def read_truth(path: Path) -> Truth:
    """A COCO annotation file. Images and classes are put in the order of their ids, as in pycocotools."""
    labels = _decode(path, _Labels, "annotation")
    images = sorted(labels.images, key=lambda image: (isinstance(image.id, str), image.id))
    categories = sorted(labels.categories, key=lambda category: category.id)
    label_of, boxes = {category.id: label for label, category in enumerate(categories)}, defaultdict(list)
    known, classes = {image.id for image in images}, [category.name for category in categories]
    if len(known) < len(images) or len(label_of) < len(categories) or len({*classes} - {""}) < len(classes):
        raise PcbbenchError(f"{path} repeats an id or a class's name, or leaves a name empty")
    for number, entry in enumerate(labels.annotations, 1):
        if entry.image_id not in known or entry.category_id not in label_of or entry.iscrowd:
            fault = "is a crowd, which we do not score" if entry.iscrowd else "has an unknown image or category"
            raise PcbbenchError(f"{path}: annotation {number} {fault}")
        x, y, width, height = entry.bbox
        boxes[entry.image_id].append(Box(label_of[entry.category_id], x, y, x + width, y + height))
    if not boxes:
        raise PcbbenchError(f"{path} has no defects to find")
    samples = [Sample(str(i.id), str(i.id), "", "", i.width, i.height, (*boxes[i.id],), Change()) for i in images]
    files = [image.file_name for image in images]
    return Truth(samples, classes, files, [image.id for image in images], list(label_of))


def read_predictions(path: Path, truth: Truth) -> list[Detection]:
    """A COCO results file, or YOLO text files: a folder with one for each image, or one alone."""
    if path.is_dir() or path.suffix.lower() == ".txt":
        files = sorted(file for file in path.rglob("[!.]*") if file.suffix.lower() == ".txt") or [path]
        if files[0].is_dir():
            raise PcbbenchError(f"{path} holds no .txt files; give a COCO results file, or a folder of YOLO text files")
        return list(_yolo(files, truth))
    return list(_coco(path, truth))


def _coco(path: Path, truth: Truth) -> Iterator[Detection]:
    """ultralytics writes a file's name, and its stem as the id; a name, where there is one, is the surer."""
    by_id, by_name = {str(id): number for number, id in enumerate(truth.image_ids, 1)}, _numbers_by_name(truth)
    categories = {id: number for number, id in enumerate(truth.category_ids, 1)}
    results = _decode(path, list[_Result], "results")
    uses_ids = all(str(result.image_id) in by_id for result in results)
    for number, result in enumerate(results, 1):
        place = f"{path}: detection {number}"
        if result.category_id not in categories:
            ids = ", ".join(f"{id} ({name})" for id, name in zip(truth.category_ids, truth.classes, strict=True))
            raise PcbbenchError(f"{place} has category {result.category_id}, but the labels have {ids}")
        if result.file_name and any(truth.files):
            image = _number(by_name, PureWindowsPath(result.file_name).stem, place)
        elif uses_ids:
            image = by_id[str(result.image_id)]
        elif str(result.image_id) in by_id and _key(str(result.image_id)) not in by_name:
            continue  # another detection's id is at fault, and ends this
        else:
            image = _number(by_name, str(result.image_id), place)
        yield Detection(
            image_id=image, category_id=categories[result.category_id], bbox=[*result.bbox], score=result.score
        )


def _yolo(files: Sequence[Path], truth: Truth) -> Iterator[Detection]:
    by_name = _numbers_by_name(truth)
    seen: dict[int, Path] = {}
    for file in (file for file in files if file.name != "classes.txt"):
        image = _number(by_name, file.stem, str(file))
        if seen.setdefault(image, file) != file:
            raise PcbbenchError(f"{seen[image]} and {file} are both for one image")
        width, height = truth.samples[image - 1].width, truth.samples[image - 1].height
        for number, line in enumerate(_text(file).splitlines(), 1):
            if line.strip():
                label, x, y, w, h, score = _yolo_row(line, len(truth.classes), f"{file}, line {number}")
                box = [(x - w / 2) * width, (y - h / 2) * height, w * width, h * height]
                yield Detection(image_id=image, category_id=int(label) + 1, bbox=box, score=score)


def _yolo_row(line: str, classes: int, place: str) -> list[float]:
    try:
        label, *shares = row = [float(word.replace(",", ".")) for word in line.split()]
    except ValueError:
        row = []
    if len(row) != 6 or not all(map(math.isfinite, row)):
        raise PcbbenchError(f"{place} is not `class x y width height confidence`; predict with save_conf=True")
    if label not in range(classes):
        raise PcbbenchError(f"{place} has class {label:g}, but the labels have 0 to {classes - 1}")
    if not all(-1 <= share <= 2 for share in shares[:2]) or not all(0 <= share <= 2 for share in shares[2:4]):
        raise PcbbenchError(f"{place}: a box must be in shares of the image's width and height")
    if not 0 <= shares[4] <= 1:
        raise PcbbenchError(f"{place}: the confidence comes last, and is from 0 to 1")
    return row


def _key(name: str) -> str:
    """ultralytics turns a stem of digits into a number."""
    return name.lstrip("0") if name.isdecimal() else name.lower()


def _numbers_by_name(truth: Truth) -> dict[str, set[int]]:
    numbers = defaultdict(set)
    for number, (sample, file) in enumerate(zip(truth.samples, truth.files, strict=True), 1):
        for name in (PureWindowsPath(file).stem, *([sample.name] if sample.sha256 else [])):
            numbers[_key(name)].add(number)
    return numbers


def _number(by_name: Mapping[str, set[int]], name: str, place: str) -> int:
    numbers = by_name.get(_key(name), set())
    if len(numbers) != 1:
        raise PcbbenchError(f"{place} is for the image {name!r}, of which the labels have {len(numbers) or 'none'}")
    return next(iter(numbers))


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise PcbbenchError(f"{path} is not UTF-8 text; save it as that") from error


def _decode(path: Path, kind: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(_text(path), type=kind, strict=False)
    except msgspec.DecodeError as error:
        raise PcbbenchError(f"{path} is not a COCO {what} file: {error}") from error

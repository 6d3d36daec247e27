"""Others' labels and predictions, in our numbering."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from pcbbench.data.augment import Change
from pcbbench.data.dataset import Box
from pcbbench.data.readers.coco import Coco, converted, id_order, parse, read_coco
from pcbbench.data.readers.labels import Labels, read_text
from pcbbench.data.readers.labels import number as parsed
from pcbbench.data.readers.survey import Request, survey
from pcbbench.data.splits import Sample, versions
from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.coco import Detection

Side = Annotated[float, Meta(ge=0)]
CocoBox = tuple[float, float, Side, Side]


class Truth(NamedTuple):
    samples: Sequence[Sample]
    classes: Sequence[str]
    files: Sequence[str]  # each sample's, as predictions may name it
    image_ids: Sequence[int | str]
    category_ids: Sequence[int]


class _Result(Struct):
    image_id: int | str
    category_id: int
    bbox: CocoBox
    score: Annotated[float, Meta(ge=0, le=1)]
    file_name: str = ""


def read_truth(path: Path) -> Truth:
    """A COCO annotation file, which needs no images, or a labelled folder: its test part, if it has a split."""
    if path.is_dir():
        found = survey("", Request(path))
        _require_none(found.problems)
        tested = [image for image in found.images if image.official_part in (None, "test")]
        samples, classes = [versions(image, ())[0] for image in tested], found.dataset.classes
        return Truth(samples, classes, [sample.name for sample in samples], (), range(1, len(classes) + 1))
    labels = Labels(path.parent)
    try:
        coco = converted(parse(path), Coco)
        read_coco(path, labels)
    except PcbbenchError as error:
        raise PcbbenchError(f"{path} is not a COCO annotation file: {error}") from error
    classes, samples = tuple(labels.classes), []
    for number, entry in enumerate(labels.entries):
        width, height = entry.size or (0, 0)
        if not min(width, height) >= 1:
            labels.problem(entry.place, "it needs a width and a height")
        boxes = tuple(Box(classes.index(mark.name), *mark.edges) for mark in entry.marks)
        samples.append(Sample(str(number), str(number), "", "", int(width), int(height), boxes, Change()))
    if len({*classes} - {""}) < len(classes) or not any(sample.boxes for sample in samples):
        labels.problem(path.name, "it needs defects, and a name of its own for each class")
    _require_none(labels.problems)
    image_ids = sorted((image.id for image in coco.images), key=id_order)
    files = [entry.hints[0] for entry in labels.entries]
    return Truth(samples, classes, files, image_ids, sorted(category.id for category in coco.categories))


def _require_none(problems: Sequence[str]) -> None:
    if problems:
        raise PcbbenchError(f"{problems[0]} (the first of {len(problems)} problems in the labels)")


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
    results = _results(path)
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
            continue  # another detection's id is at fault, and will be named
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
        for count, line in enumerate(_text(file).splitlines(), 1):
            if line.strip():
                label, x, y, w, h, score = _yolo_row(line, len(truth.classes), f"{file}, line {count}")
                box = [(x - w / 2) * width, (y - h / 2) * height, w * width, h * height]
                yield Detection(image_id=image, category_id=int(label) + 1, bbox=box, score=score)


def _yolo_row(line: str, classes: int, place: str) -> list[float]:
    try:
        label, *shares = row = [parsed(word) for word in line.split()]
    except ValueError:
        row = []
    if len(row) != 6:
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
        for name in (PureWindowsPath(file).stem, *([PureWindowsPath(sample.name).stem] if sample.sha256 else [])):
            numbers[_key(name)].add(number)
    return numbers


def _number(by_name: Mapping[str, set[int]], name: str, place: str) -> int:
    numbers = by_name.get(_key(name), set())
    if len(numbers) != 1:
        raise PcbbenchError(f"{place} is for the image {name!r}, of which the labels have {len(numbers) or 'none'}")
    return next(iter(numbers))


def _text(path: Path) -> str:
    try:
        return read_text(path)
    except PcbbenchError as error:
        raise PcbbenchError(f"{path}: {error}") from error


def _results(path: Path) -> list[_Result]:
    try:
        return converted(parse(path), list[_Result])
    except PcbbenchError as error:
        raise PcbbenchError(f"{path} is not a COCO results file: {error}") from error

"""The ways to split a dataset. Membership follows from hashes of names, so it is the same on every machine."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from msgspec import Struct

from pcbbench.data.augment import Change, Operation, draw_copies
from pcbbench.data.dataset import PARTS, Box, Dataset, Image, Part
from pcbbench.data.sizing import Sizing
from pcbbench.errors import PcbbenchError
from pcbbench.files import digest, sha256

VAL_SHARE = 0.1  # of the training side


class SplitSpec(Struct, frozen=True):
    """Everything that decides which samples a run sees."""

    dataset: str
    split: str
    test_share: float
    operations: tuple[Operation, ...]  # none: the dataset is not expanded
    sizing: Sizing = Sizing()
    most_per_part: int | None = None


class Sample(Struct, frozen=True):
    """An original or one of its copies. Boxes are in the original's pixels."""

    name: str
    original: str
    board: str
    sha256: str  # of the original's file
    width: int
    height: int
    boxes: tuple[Box, ...]
    change: Change


Parts = dict[Part, list[Sample]]
Splitter = Callable[[Dataset, SplitSpec], Parts]


def split_dataset(dataset: Dataset, spec: SplitSpec) -> Parts:
    parts = (SPLITS | LEAKAGE_SPLITS)[spec.split](dataset, spec)
    for part, samples in parts.items():
        if not any(sample.boxes for sample in samples):
            raise PcbbenchError(
                f"the {spec.split} split of {dataset.name} ({dataset.coverage} images) has no defects in its "
                f"{part} part; get more of the data, or choose another --split"
            )
    return {part: sorted(parts[part], key=lambda sample: _rank(sample.name))[: spec.most_per_part] for part in PARTS}


def _published(dataset: Dataset, spec: SplitSpec) -> Parts:
    """The dataset's own split where it has one. Otherwise expand, then split: copies of a test image are trained on."""
    if any(image.official_part for image in dataset.images):
        has_val = any(image.official_part == "val" for image in dataset.images)
        training_side = {_source(image) for image in dataset.images if image.official_part == "train"}
        cut = {} if has_val else _deal(training_side, test_share=0)
        return _expand_training_part(
            dataset, spec, lambda image: cut.get(_source(image), image.official_part or "train")
        )
    if not spec.operations:
        return _by_image(dataset, spec)
    samples = [sample for image in dataset.images for sample in versions(image, spec.operations)]
    part_of = _deal((sample.name for sample in samples), spec.test_share)
    return {part: [sample for sample in samples if part_of[sample.name] == part] for part in PARTS}


def _by_image(dataset: Dataset, spec: SplitSpec) -> Parts:
    part_of = _deal({_source(image) for image in dataset.images}, spec.test_share)
    return _expand_training_part(dataset, spec, lambda image: part_of[_source(image)])


def _by_board(dataset: Dataset, spec: SplitSpec) -> Parts:
    if not all(image.board for image in dataset.images):
        raise PcbbenchError(
            f"the boards of {dataset.name} are not known; add it with --board-pattern or --board-column"
        )
    part_of = dataset.held_out_boards or _deal({image.board for image in dataset.images}, spec.test_share)
    return _expand_training_part(dataset, spec, lambda image: part_of.get(image.board, "train"))


def _leakage(arm: str, dataset: Dataset, spec: SplitSpec) -> Parts:
    """`by-board`, tested on half of each test board's images. Some training samples give way to as many others.

    For `copies` those are copies of the test images, and for `boards` copies of the boards' other half.
    """
    parts = _by_board(dataset, spec)
    images, held_out = {image.name: image for image in dataset.images}, defaultdict(list)
    if not spec.operations:
        raise PcbbenchError("leakage needs augmented copies, and this paper lists no `operations`")
    for sample in sorted({each.original: each for each in parts["test"]}.values(), key=lambda each: _rank(each.name)):
        held_out[sample.board].append(sample)
    pairs = [pair for samples in held_out.values() for pair in zip(samples[::2], samples[1::2], strict=False)]
    test, others = [first for first, _ in pairs], [second for _, second in pairs]
    leaking = {"copies": test, "boards": others, "neither": []}[arm]
    added = [copy for sample in leaking for copy in versions(images[sample.name], spec.operations)[1:]]
    train = sorted(parts["train"], key=lambda sample: _rank(sample.original))
    if len(added) > len(train):
        raise PcbbenchError(f"{dataset.name} ({dataset.coverage} images) has too few other boards to measure leakage")
    return {"train": added + train[len(added) :], "val": parts["val"], "test": test}


SPLITS: dict[str, Splitter] = {"published": _published, "by-image": _by_image, "by-board": _by_board}
LEAKAGE = "leakage"
LEAKAGE_ARMS = {arm: f"{LEAKAGE}-{arm}" for arm in ("neither", "boards", "copies")}
LEAKAGE_SPLITS: dict[str, Splitter] = {split: partial(_leakage, arm) for arm, split in LEAKAGE_ARMS.items()}


def truth_id(samples: Sequence[Sample], classes: Sequence[str]) -> str:
    """Scores compare only where this is equal."""
    return digest(classes, [(sample.name, [list(map(float, box)) for box in sample.boxes]) for sample in samples])


def _source(image: Image) -> str:
    return image.source or image.name


def _rank(name: str) -> str:
    return sha256(name.encode())


def _deal(names: Iterable[str], test_share: float) -> dict[str, Part]:
    """Give the test part its share of the names, then validation its share of the rest; each gets at least one."""
    ranked = sorted(names, key=_rank)
    test = max(1, round(test_share * len(ranked))) if test_share else 0
    val = max(1, round(VAL_SHARE * (len(ranked) - test)))
    return {name: "test" if i < test else "val" if i < test + val else "train" for i, name in enumerate(ranked)}


def _expand_training_part(dataset: Dataset, spec: SplitSpec, part_of: Callable[[Image], Part]) -> Parts:
    parts: Parts = {part: [] for part in PARTS}
    for image in dataset.images:
        part = part_of(image)
        parts[part] += versions(image, spec.operations if part == "train" else ())
    return parts


def versions(image: Image, operations: Sequence[Operation]) -> list[Sample]:
    changes = [(Change(), image.boxes), *(draw_copies(image, operations) if operations else [])]
    return [
        Sample(
            f"{image.name}#{copy}" if copy else image.name,
            _source(image),
            image.board,
            image.sha256,
            image.width,
            image.height,
            boxes,
            change,
        )
        for copy, (change, boxes) in enumerate(changes)
    ]

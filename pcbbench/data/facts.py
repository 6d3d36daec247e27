"""What tables say of a split. It holds counts and a hash, and no images or labels."""

from collections.abc import Sequence

from msgspec import Struct

from pcbbench.data.dataset import Dataset
from pcbbench.data.prepared import Split
from pcbbench.data.splits import Parts, Sample, truth_id


class Leak(Struct, frozen=True):
    """Shares of the test images."""

    copies: float  # that have a copy in training: another version of their original, or a file with the same bytes
    boards: float | None  # whose board is in training, if boards are known


class Facts(Struct, frozen=True):
    coverage: str  # "117 of 693"
    is_partial: bool
    cut: int | None  # to so many images a part
    classes: tuple[str, ...]
    counts: dict[str, dict[str, int]]  # by part, and for "all"
    leak: Leak
    truth: str  # identifies the test images and their labels


def describe(dataset: Dataset, split: Split) -> Facts:
    parts: dict[str, Sequence[Sample]] = {str(part): samples for part, samples in split.parts.items()}
    parts["all"] = [sample for samples in split.parts.values() for sample in samples]
    counts = {
        part: {
            "images": len(samples),
            "originals": len({sample.original for sample in samples}),
            "boxes": sum(len(sample.boxes) for sample in samples),
        }
        for part, samples in parts.items()
    }
    truth = truth_id(split.parts["test"], split.classes)
    cut = split.spec.most_per_part
    return Facts(dataset.coverage, dataset.is_partial, cut, split.classes, counts, leak(split.parts), truth)


def leak(parts: Parts) -> Leak:
    train, test = parts["train"], parts["test"]
    files, boards = {sample.sha256 for sample in train}, {sample.board for sample in train}
    originals = {sample.original for sample in train}
    return Leak(
        copies=sum(sample.sha256 in files or sample.original in originals for sample in test) / len(test),
        boards=sum(sample.board in boards for sample in test) / len(test) if all(boards) else None,
    )

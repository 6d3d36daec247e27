"""A split as the store keeps it: a manifest, and every sample decoded and resized once."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from msgspec import Struct

from pcbbench.data.dataset import Dataset, Image, Part
from pcbbench.data.render import decode, render
from pcbbench.data.splits import Sample, SplitSpec, split_dataset
from pcbbench.errors import PcbbenchError
from pcbbench.files import digest, read_json, replacing, sha256, write_json
from pcbbench.fingerprint import fingerprint
from pcbbench.progress import Progress, parallel_map, silent
from pcbbench.workspace import Workspace


class Split(Struct, frozen=True):
    id: str  # of the content, so that papers which ask for the same samples share runs
    spec: SplitSpec
    classes: tuple[str, ...]
    parts: dict[Part, list[Sample]]


def split_folder(workspace: Workspace, dataset: Dataset, spec: SplitSpec) -> Path:
    code = fingerprint(__name__, within=("pcbbench.data",))
    return workspace.splits / f"{spec.dataset}-{spec.split}-{digest(dataset, spec, code)}"


def load_split(workspace: Workspace, dataset: Dataset, spec: SplitSpec) -> Split:
    """The stored manifest or, where there is none, the one that `prepare` would store."""
    manifest = split_folder(workspace, dataset, spec) / "split.json"
    if manifest.exists():
        return read_json(manifest, Split)
    parts = split_dataset(dataset, spec)
    identity = digest(spec.dataset, spec.split, spec.long_side, dataset.classes, parts, fingerprint(render.__module__))
    return Split(identity, spec, dataset.classes, parts)


def prepare(workspace: Workspace, dataset: Dataset, spec: SplitSpec, progress: Progress = silent) -> Split:
    """Store the split's manifest, and whichever of its samples are not stored yet."""
    split = load_split(workspace, dataset, spec)
    pixels = Pixels(workspace, spec.long_side)
    missing = defaultdict(list)
    for samples in split.parts.values():
        for sample in samples:
            if not pixels.path(sample).exists():
                missing[sample.original].append(sample)

    def store_versions(image: Image) -> None:
        samples = missing[image.name]
        original = _read_original(workspace, dataset, image)
        versions = render(original, (sample.change for sample in samples), spec.long_side)
        for sample, version in zip(samples, versions, strict=True):
            with replacing(pixels.path(sample)) as path:
                np.save(path, version)

    images = [image for image in dataset.images if image.name in missing]
    parallel_map(store_versions, images, f"preparing {dataset.name}", progress)
    write_json(split_folder(workspace, dataset, spec) / "split.json", split, indent=-1)
    return split


class Pixels:
    """Samples as raw arrays, shared by all splits. They are mapped, not loaded, so memory stays bounded."""

    def __init__(self, workspace: Workspace, long_side: int) -> None:
        self.folder = workspace.pixels / f"{long_side}-{fingerprint(render.__module__)}"

    def path(self, sample: Sample) -> Path:
        return self.folder / f"{digest(sample.sha256, sample.change)}.npy"

    def __getitem__(self, sample: Sample) -> np.ndarray:
        """Height x width x 3, BGR, read-only."""
        pixels = np.load(self.path(sample), mmap_mode="r")
        return np.broadcast_to(pixels, (*pixels.shape[:2], 3))


def scaled_boxes(sample: Sample, pixels: np.ndarray) -> np.ndarray:
    """A sample's boxes, (n, 5), in the coordinates of its stored pixels."""
    x_scale, y_scale = pixels.shape[1] / sample.width, pixels.shape[0] / sample.height
    return np.array(sample.boxes).reshape(-1, 5) * (1, x_scale, y_scale, x_scale, y_scale)


def _read_original(workspace: Workspace, dataset: Dataset, image: Image) -> np.ndarray:
    folder = workspace.dataset(dataset.name)
    path = folder / image.file
    content = path.read_bytes() if path.is_file() else b""
    if sha256(content) != image.sha256:
        fix = (
            f"delete {folder} to redraw it" if dataset.generator else f"restore it with `pcbbench fetch {folder.name}`"
        )
        raise PcbbenchError(f"{path} is missing or was changed; {fix}")
    return decode(content)

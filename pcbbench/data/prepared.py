"""A split as the store keeps it: a manifest, and every sample decoded and resized once."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from msgspec import Struct

from pcbbench.data.dataset import Dataset, Image, Part
from pcbbench.data.render import decode, render
from pcbbench.data.sizing import Sizing
from pcbbench.data.splits import Sample, SplitSpec, split_dataset
from pcbbench.data.template import with_template
from pcbbench.environment import cores
from pcbbench.errors import PcbbenchError
from pcbbench.files import digest, read_json, replacing, sha256, write_json
from pcbbench.fingerprint import fingerprint
from pcbbench.progress import Progress, parallel_map, silent
from pcbbench.workspace import Workspace

PIXELS_AT_ONCE = 200_000_000  # of originals in memory, unless one alone is larger


class Split(Struct, frozen=True):
    id: str  # of the content, so that papers which ask for the same samples share runs
    spec: SplitSpec
    classes: tuple[str, ...]
    parts: dict[Part, list[Sample]]


class Pixels:
    """Samples as raw arrays, shared by all splits. They are mapped, not loaded, so memory stays bounded.

    With `templates`, each file's template by its checksum, they are stacked with those.
    """

    def __init__(self, workspace: Workspace, sizing: Sizing, templates: Mapping[str, str] | None = None) -> None:
        self.sizing, self.templates = sizing, templates
        self.code = fingerprint((with_template if templates else render).__module__, within=("pcbbench.data.render",))
        self.folder = workspace.pixels / f"{sizing.long_side}-{digest(sizing, self.code)}"

    def path(self, sample: Sample) -> Path:
        template = [self.templates[sample.sha256]] if self.templates else []
        return self.folder / f"{digest(sample.sha256, sample.change, *template)}.npy"

    def __getitem__(self, sample: Sample) -> np.ndarray:
        """Height x width x 3, BGR, read-only."""
        pixels = np.load(self.path(sample), mmap_mode="r")
        return np.broadcast_to(pixels, (*pixels.shape[:2], 3))


def split_folder(workspace: Workspace, dataset: Dataset, spec: SplitSpec) -> Path:
    code = fingerprint(__name__, within=("pcbbench.data",))
    return workspace.splits / f"{spec.dataset}-{spec.split}-{digest(dataset, spec, code)}"


def load_split(workspace: Workspace, dataset: Dataset, spec: SplitSpec) -> Split:
    """The stored manifest or, where there is none, the one that `prepare` would store."""
    manifest = split_folder(workspace, dataset, spec) / "split.json"
    if manifest.exists():
        return read_json(manifest, Split)
    parts = split_dataset(dataset, spec)
    identity = digest(spec.dataset, spec.split, spec.sizing, dataset.classes, parts, fingerprint(render.__module__))
    return Split(identity, spec, dataset.classes, parts)


def prepare(
    workspace: Workspace, dataset: Dataset, spec: SplitSpec, progress: Progress = silent, pixels: Pixels | None = None
) -> Split:
    """Store the split's manifest, and whichever of its samples are not stored yet."""
    split, pixels = load_split(workspace, dataset, spec), pixels or Pixels(workspace, spec.sizing)
    missing = defaultdict(list)
    for sample in (sample for samples in split.parts.values() for sample in samples):
        if not pixels.path(sample).exists():
            missing[sample.sha256].append(sample)

    def store_versions(image: Image) -> None:
        samples, side = missing[image.sha256], spec.sizing.side_for(image.width, image.height)
        original = _read_original(workspace, dataset, image)
        if pixels.templates:
            template = decode((workspace.dataset(dataset.name) / pixels.templates[image.sha256]).read_bytes())
            original = with_template(original, template, side)
        changes = (sample.change for sample in samples)
        for sample, version in zip(samples, render(original, changes, side, (image.width, image.height)), strict=True):
            with replacing(pixels.path(sample)) as path:
                np.save(path, version)

    images = list({image.sha256: image for image in dataset.images if image.sha256 in missing}.values())
    threads = PIXELS_AT_ONCE // max((image.width * image.height for image in images), default=1)
    parallel_map(store_versions, images, f"preparing {dataset.name}", progress, min(max(threads, 1), cores()))
    if not (manifest := split_folder(workspace, dataset, spec) / "split.json").exists():
        write_json(manifest, split, indent=-1)
    return split


def scaled_boxes(sample: Sample | Image, pixels: np.ndarray) -> np.ndarray:
    """A sample's boxes, (n, 5), in the coordinates of its stored pixels."""
    x_scale, y_scale = pixels.shape[1] / sample.width, pixels.shape[0] / sample.height
    return np.array(sample.boxes).reshape(-1, 5) * (1, x_scale, y_scale, x_scale, y_scale)


def _read_original(workspace: Workspace, dataset: Dataset, image: Image) -> np.ndarray:
    folder = workspace.dataset(dataset.name)
    path = folder / image.file
    content = path.read_bytes() if path.is_file() else b""
    if sha256(content) != image.sha256:
        restore = f"restore it with `pcbbench fetch {dataset.name}`, or `pcbbench data add --replace`"
        fix = f"delete {folder} to redraw it" if dataset.generator else restore
        raise PcbbenchError(f"{path} is missing or was changed; {fix}")
    return decode(content)

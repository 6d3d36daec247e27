"""`yolo train` on one of our splits."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks.timing import PEER
from pcbbench.data.prepared import Split
from pcbbench.data.splits import Sample
from pcbbench.pipeline.experiment import Experiment


def peer_epochs(experiment: Experiment, split: Split, **settings: object) -> Iterator[dict[str, float]]:
    """Each epoch of the paper's baseline, as `peer.train` reports it."""
    dataset = experiment.dataset
    files = {image.name: experiment.workspace.dataset(dataset.name) / image.file for image in dataset.images}
    with TemporaryDirectory() as temporary:
        folders = {part: Path(temporary, part) for part in ("train", "val")}
        for part, folder in folders.items():
            folder.mkdir()
            for sample in split.parts[part]:
                (folder / f"{sample.name}.jpg").write_bytes(files[sample.name].read_bytes())
                (folder / f"{sample.name}.txt").write_text(_labels(sample))
        data = Path(temporary, "data.yaml")
        data.write_text(yaml.safe_dump({part: str(at) for part, at in folders.items()} | {"names": [*dataset.classes]}))
        command = [*PEER, "train", experiment.paper.baseline, data, json.dumps(settings)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as peer:
            try:
                yield from (json.loads(line) for line in peer.stdout if line.startswith("{"))
            except GeneratorExit:
                peer.kill()
                raise
        if peer.returncode:
            raise subprocess.CalledProcessError(peer.returncode, command)


def _labels(sample: Sample) -> str:
    w, h = sample.width, sample.height
    return "\n".join(
        f"{label} {(x1 + x2) / 2 / w} {(y1 + y2) / 2 / h} {(x2 - x1) / w} {(y2 - y1) / h}"
        for label, x1, y1, x2, y2 in sample.boxes
    )

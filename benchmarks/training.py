"""An epoch of each paper's recipe on the same images, with loading and augmentation, and without validation."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import yaml
from msgspec.structs import replace

from benchmarks.timing import PEER, in_turns, output_of, summary
from pcbbench.data.prepared import prepare
from pcbbench.data.splits import Sample
from pcbbench.evaluation.metrics import Scores
from pcbbench.models.registry import find_model
from pcbbench.pipeline.experiment import Experiment
from pcbbench.runs.setting import Setting
from pcbbench.training.detect import place
from pcbbench.training.device import training_dtype
from pcbbench.training.epochs import EpochRegime
from pcbbench.training.loop import Trainer
from pcbbench.workspace import Workspace

IMAGES = 32
CPU = torch.device("cpu")


def run(workspace: Workspace, rounds: int) -> Iterator[str]:
    for paper, dataset in product(("aeb", "gtadh"), ("deeppcb", "hripcb")):
        experiment = Experiment(workspace, Setting("paper", 1, dataset, "by-image", paper))
        contenders = {"pcbbench": partial(_ours, experiment), "yolo train": partial(_theirs, experiment)}
        yield summary(f"{experiment.paper.baseline}, {IMAGES} {dataset} images", in_turns(contenders, rounds))


def _samples(experiment: Experiment) -> list[Sample]:
    spec = replace(experiment.spec, operations=(), most_per_part=IMAGES)
    return prepare(experiment.workspace, experiment.dataset, spec).parts["train"]


def _ours(experiment: Experiment) -> float:
    epoch_ends = []

    def note_time(model: object) -> Scores:
        epoch_ends.append(time.perf_counter())
        return Scores(0, 0, 0, 0, 0)

    recipe = replace(experiment.paper.epoch_recipe(), epochs=2, epochs_without_mosaic=0)
    regime = EpochRegime(recipe, _samples(experiment), experiment.pixels, seed=0)
    model = place(find_model(experiment.paper.baseline).build(6), CPU)
    with TemporaryDirectory() as folder:
        Trainer(regime, note_time, Path(folder, "checkpoint.pt"), CPU, training_dtype(CPU)).fit(model)
    return epoch_ends[1] - epoch_ends[0]


def _theirs(experiment: Experiment) -> float:
    dataset, paper = experiment.dataset, experiment.paper
    files = {image.name: experiment.workspace.dataset(dataset.name) / image.file for image in dataset.images}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for sample in _samples(experiment):
            (folder / f"{sample.name}.jpg").write_bytes(files[sample.name].read_bytes())
            w, h = sample.width, sample.height
            rows = [
                f"{label} {(x1 + x2) / 2 / w} {(y1 + y2) / 2 / h} {(x2 - x1) / w} {(y2 - y1) / h}"
                for label, x1, y1, x2, y2 in sample.boxes
            ]
            (folder / f"{sample.name}.txt").write_text("\n".join(rows))
        data = folder / "data.yaml"
        data.write_text(yaml.safe_dump({"train": temporary, "val": temporary, "names": list(dataset.classes)}))
        return float(output_of(*PEER, "train", paper.baseline, data, paper.epoch_recipe().batch).split()[-1])

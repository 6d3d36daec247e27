"""An epoch of each paper's recipe on the same images, with loading and augmentation, and without validation."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from msgspec.structs import replace

from benchmarks.peer_training import peer_epochs
from benchmarks.timing import in_turns, summary
from pcbbench.data.prepared import Split, prepare
from pcbbench.evaluation.metrics import Scores
from pcbbench.models.registry import find_model
from pcbbench.pipeline.experiment import Experiment
from pcbbench.runs.setting import Setting
from pcbbench.training.detect import place
from pcbbench.training.device import find_device, training_dtype
from pcbbench.training.epochs import EpochRegime
from pcbbench.training.loop import Trainer
from pcbbench.workspace import Workspace

CPU_IMAGES = 32  # a GPU gets all


def run(workspace: Workspace, rounds: int) -> Iterator[str]:
    device = find_device("auto")
    for paper, dataset in product(("aeb", "gtadh"), ("deeppcb", "hripcb")):
        experiment = Experiment(workspace, Setting("paper", 1, dataset, "by-image", paper))
        if experiment.has_data:
            spec = replace(experiment.spec, operations=(), most_per_part=CPU_IMAGES if device.type == "cpu" else None)
            split = prepare(workspace, experiment.dataset, spec)
            sides = {"pcbbench": _ours, "yolo train": _theirs}
            seconds = in_turns({name: partial(side, experiment, split, device) for name, side in sides.items()}, rounds)
            yield summary(f"{experiment.paper.baseline}, {len(split.parts['train'])} {dataset} images", seconds)


def _ours(experiment: Experiment, split: Split, device: torch.device) -> float:
    epoch_ends = []

    def note_time(model: object) -> Scores:
        epoch_ends.append(time.perf_counter())  # the loop has just read the loss, so the GPU is idle
        return Scores(0, 0, 0, 0, 0)

    recipe = replace(experiment.paper.epoch_recipe(), epochs=2, epochs_without_mosaic=0)
    regime = EpochRegime(recipe, split.parts["train"], experiment.pixels, seed=0)
    model = place(find_model(experiment.paper.baseline).build(6), device)
    with TemporaryDirectory() as folder:
        Trainer(regime, note_time, Path(folder, "checkpoint.pt"), device, training_dtype(device)).fit(model)
    return epoch_ends[1] - epoch_ends[0]


def _theirs(experiment: Experiment, split: Split, device: torch.device) -> float:
    recipe = {"epochs": 2, "batch": experiment.paper.epoch_recipe().batch, "optimizer": "SGD", "close_mosaic": 0}
    _, second = peer_epochs(experiment, split, device=str(device), val=False, **recipe)
    return second["seconds"]

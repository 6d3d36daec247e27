"""How fast this machine trains, from a few real steps."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import numpy as np
import torch

from pcbbench.data.augment import Change
from pcbbench.data.dataset import Box
from pcbbench.data.prepared import Pixels
from pcbbench.data.splits import Sample
from pcbbench.evaluation.metrics import Scores
from pcbbench.models.model import Model
from pcbbench.runs.recipe import CropRecipe, Phase
from pcbbench.training.crops import CropRegime
from pcbbench.training.detect import place
from pcbbench.training.device import find_device, training_dtype
from pcbbench.training.loop import Trainer

PHASE = Phase(size=128, batch=12, steps=6)


def seconds_per_pixel(model: Model, device_name: str) -> float:
    """Of the fastest step: the first ones set things up."""
    device, side, ends = find_device(device_name), PHASE.size, []

    def note_time(task: str, done: int, total: int) -> None:
        if device.type == "cuda":
            torch.cuda.synchronize()
        ends.append(time.perf_counter())

    sample = Sample("noise", "", "", "", side, side, (Box(0, 40, 40, 70, 70),), Change())
    pixels = {sample: np.random.default_rng(0).integers(256, size=(side, side, 3), dtype=np.uint8)}
    regime = CropRegime(CropRecipe((PHASE,), validations=0), [sample], cast(Pixels, pixels), seed=0)
    with TemporaryDirectory() as folder:
        checkpoint, dtype = Path(folder, "checkpoint.pt"), training_dtype(device)
        trainer = Trainer(regime, lambda _: Scores(0, 0, 0, 0, 0), checkpoint, device, dtype, note_time)
        trainer.fit(place(model.build(6), device))
    return float(np.diff(ends).min()) / (PHASE.batch * side**2)

"""Training time until YOLOv10n's NMS-free head reaches mAP50 90 on DeepPCB's validation images, from scratch."""

import gc
import math
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peer_training import peer_epochs
from pcbbench.data.prepared import prepare
from pcbbench.models.registry import find_model
from pcbbench.pipeline.experiment import Experiment
from pcbbench.runs.setting import Job, Setting
from pcbbench.training.device import find_device
from pcbbench.training.fit import fit
from pcbbench.workspace import Workspace

MODEL, GOAL = "yolov10n", 0.9
BUDGETS = (1, 1.25, 1.5, 2, 3, 4)
AIM = 10  # the peer gets one schedule, of about this many times our time; a shorter one might get there sooner
TRIAL_SHARE = 0.08  # of the images, to find how many epochs that is
# A short run gains from many updates on plain images, and the peer's defaults are for long ones.
PEER_RECIPE = {
    **{"batch": 4, "nbs": 4, "optimizer": "AdamW", "lr0": 0.002, "momentum": 0.9},
    **{"warmup_epochs": 0.5, "warmup_bias_lr": 0, "mosaic": 0, "scale": 0.1, "flipud": 0.5, "nms": False},
}


def run(workspace: Workspace, rounds: int) -> Iterator[str]:
    device = find_device("auto")
    for budget in BUDGETS:
        experiment = Experiment(workspace, Setting("quick", budget, "deeppcb", "published", "aeb"))
        split = prepare(workspace, experiment.dataset, experiment.spec)
        with TemporaryDirectory() as folder:
            definition, checkpoint = experiment.run(Job(experiment.setting, MODEL, 0)), Path(folder, "checkpoint.pt")
            _, tally = fit(definition, find_model(MODEL).build, split, experiment.pixels, checkpoint, device)
        yield f"pcbbench, budget {budget:g}: mAP50 {100 * tally.best['val_map50']:.1f} in {tally.seconds:.0f} s"
        if tally.best["val_map50"] >= GOAL:
            break
        gc.collect()  # on a GPU, this run's recordings must not be freed while the next one records
    else:
        return
    settings = {"device": str(device), **PEER_RECIPE}
    _, trial = peer_epochs(experiment, split, epochs=2, fraction=TRIAL_SHARE, val=False, **settings)
    quickest, planned = math.inf, math.ceil(AIM * tally.seconds * TRIAL_SHARE / trial["seconds"])
    for number, epoch in enumerate(peer_epochs(experiment, split, epochs=planned, val=True, **settings), 1):
        quickest = min(quickest, epoch["seconds"])
        yield (
            f"yolo train, epoch {number} of {planned}: mAP50 {100 * epoch['map50']:.1f}; at its quickest epoch's pace, "
            f"without validation, {number * quickest:.0f} s, {number * quickest / tally.seconds:.1f}x"
        )
        if epoch["map50"] >= GOAL:
            return
    yield "yolo train has not reached the goal, so the ratio is higher"

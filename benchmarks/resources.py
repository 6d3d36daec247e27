"""Peak memory of `quick`, and how near the dry run's estimate comes. Each phase of the recipe runs a few steps."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.timing import PCBBENCH, seconds_of
from pcbbench.data.dataset import load_dataset, save_dataset
from pcbbench.pipeline.estimate import estimate
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.plan import Options, make_plan
from pcbbench.pipeline.stages import prepare_jobs
from pcbbench.progress import silent
from pcbbench.workspace import Workspace

MODELS = (
    "yolo-ref",
    "yolov10n",
    "yolo-aeb",
    "yolov8s",
    "yolo-gtadh",
    "yolov8-swin",
    "yolov8-dee",
    "rt-detr",
    "faster-rcnn",
)
BUDGET = 0.01
IMAGES = 12  # for each of training and test; few, since their predicting would drown the steps


def run(workspace: Workspace, rounds: int) -> Iterator[str]:
    for model in MODELS:
        yield f"{model}, budget {BUDGET}: {_train(workspace, model, IMAGES)}"
    for images in (50, 500):
        yield f"yolov10n, {2 * images} images: {_train(workspace, 'yolov10n', images)}"


def _train(source: Workspace, model: str, images: int) -> str:
    with TemporaryDirectory() as folder:
        workspace = _with_fewer_images(source, Workspace(Path(folder)), images)
        plan = make_plan(Options(paper="extra", table=1, models=(model,), budget=BUDGET))
        [job] = plan.jobs
        prepare_jobs(Experiment(workspace, job.setting), [job], silent)
        guess, peaks = estimate(workspace, plan, "auto").seconds[job], []

        def train() -> None:
            process = subprocess.Popen([PCBBENCH, "stage", "train", job.key], cwd=folder)
            peaks.append(os.wait4(process.pid, 0)[2].ru_maxrss)

        seconds = seconds_of(train)
        if not Experiment(workspace, job.setting).folder(job).record.exists():
            return "failed"
    return f"peak {peaks[0] * 1024 / 1e9:.1f} GB; {seconds:.0f} s, estimated {guess:.0f} s"


def _with_fewer_images(source: Workspace, workspace: Workspace, count: int) -> Workspace:
    dataset = load_dataset(source, "deeppcb")
    kept = [[image for image in dataset.images if image.official_part == part][:count] for part in ("train", "test")]
    save_dataset(workspace, replace(dataset, images=(*kept[0], *kept[1])))
    (workspace.dataset("deeppcb") / "PCBData").symlink_to(source.dataset("deeppcb") / "PCBData")
    return workspace

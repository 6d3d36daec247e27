"""What a plan will cost on this machine."""

import datetime
import os
import platform
from dataclasses import dataclass

import platformdirs
from msgspec import Struct

from pcbbench.data.augment import COPIES
from pcbbench.data.catalog import DATASETS
from pcbbench.files import digest, read_json, write_json
from pcbbench.models.registry import find_model
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.plan import Plan
from pcbbench.runs.recipe import CropRecipe
from pcbbench.runs.setting import Job
from pcbbench.workspace import Workspace
lazy from pcbbench.training.device import find_device
lazy from pcbbench.training.pace import seconds_per_pixel

YARDSTICK = "yolov10n"  # it is timed, and the others are scaled by their FLOPs
FIXED_GFLOPS = {"cpu": 3.0, "cuda": 100.0}  # the work that does not grow with FLOPs, as so many more of them
PREDICTING_SHARE = 0.25  # of a pixel's cost in training
TILE_OVERLAP = 1.5
STARTUP_SECONDS = 12.0
PREDICTIONS_MB, WEIGHTS_MB_PER_GFLOP = 5.0, 1.2  # of a run, on average


@dataclass(frozen=True)
class Estimate:
    seconds: dict[Job, float]  # of the jobs that are not finished
    device: str
    download_mb: int
    disk_mb: float


class Pace(Struct, frozen=True):
    device: str  # cpu or cuda
    seconds_per_pixel: float


def estimate(workspace: Workspace, plan: Plan, device: str) -> Estimate:
    experiments = {setting: Experiment(workspace, setting) for setting in plan.settings}
    left = unfinished(workspace, plan)
    pace = _pace(device) if left else Pace("cpu", 0)
    pixels = {setting: _pixels(experiment) for setting, experiment in experiments.items()}
    seconds = {job: STARTUP_SECONDS + pixels[job.setting] * _seconds_per_pixel(job.model, pace) for job in left}
    missing = {DATASETS[setting.dataset] for setting, experiment in experiments.items() if not experiment.has_data}
    samples_mb = {name: mb for experiment in experiments.values() for name, mb in _samples_mb(experiment).items()}
    runs_mb = sum(PREDICTIONS_MB + WEIGHTS_MB_PER_GFLOP * find_model(job.model).gflops for job in left)
    disk_mb = sum(entry.disk_mb for entry in missing) + sum(samples_mb.values()) + runs_mb
    return Estimate(seconds, pace.device, sum(entry.download_mb for entry in missing), disk_mb)


def unfinished(workspace: Workspace, plan: Plan) -> list[Job]:
    ready = {each: experiment for each in plan.settings if (experiment := Experiment(workspace, each)).has_data}
    return [job for job in plan.jobs if job.setting not in ready or not ready[job.setting].folder(job).record.exists()]


def _pace(device: str) -> Pace:
    """Timing takes a few seconds, so it holds for the day."""
    key = digest(platform.node(), device, os.environ["OMP_NUM_THREADS"], datetime.date.today())
    path = platformdirs.user_cache_path("pcbbench") / "pace" / f"{key}.json"
    if not path.exists():
        write_json(path, Pace(find_device(device).type, seconds_per_pixel(find_model(YARDSTICK), device)))
    return read_json(path, Pace)


def _seconds_per_pixel(model: str, pace: Pace) -> float:
    own, timed = (find_model(name).gflops + FIXED_GFLOPS[pace.device] for name in (model, YARDSTICK))
    return pace.seconds_per_pixel * own / timed


def _part_sizes(experiment: Experiment) -> list[int]:
    if experiment.has_data:
        return [len(samples) for samples in experiment.split.parts.values()]
    entry = DATASETS[experiment.setting.dataset]
    shares = (0.7 * (1 + COPIES * entry.expanded), 0.1, 0.2)
    return [min(round(entry.images * share), experiment.spec.most_per_part or 10**9) for share in shares]


def _pixels(experiment: Experiment) -> float:
    """The work of one run, in pixels trained on."""
    recipe, (train, val, test) = experiment.recipe, _part_sizes(experiment)
    if isinstance(recipe, CropRecipe):
        pixels, validations = sum(p.steps * p.batch * p.size**2 for p in recipe.phases), recipe.validations
    else:
        pixels, validations = recipe.epochs * train * recipe.size**2, recipe.epochs
    return pixels + PREDICTING_SHARE * ((validations + 1) * val + test) * _sample_area(experiment)


def _sample_area(experiment: Experiment) -> float:
    entry = DATASETS[experiment.setting.dataset]
    return entry.sample_mb * 1e6 / 3 * TILE_OVERLAP if entry.sizing.tile else entry.sizing.long_side**2


def _samples_mb(experiment: Experiment) -> dict[object, float]:
    """What is still to be prepared, under keys that experiments with the same samples share."""
    each = DATASETS[experiment.setting.dataset].sample_mb
    if not experiment.has_data:
        return {(experiment.setting.dataset, experiment.spec.operations): each * sum(_part_sizes(experiment))}
    pixels = experiment.pixels
    paths = (pixels.path(sample) for samples in experiment.split.parts.values() for sample in samples)
    return {path: each for path in paths if not path.exists()}

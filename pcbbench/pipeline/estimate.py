"""Roughly what a plan costs on this machine's CPU, without torch."""

import time
from dataclasses import dataclass

import numpy as np

from pcbbench.data.augment import COPIES
from pcbbench.data.catalog import DATASETS
from pcbbench.models.registry import find_model
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.plan import Plan
from pcbbench.runs.recipe import CropRecipe
from pcbbench.runs.setting import Job
from pcbbench.workspace import Workspace

PASSES = 3  # a training step costs about three forward passes
OVERHEAD_GFLOPS = 6.0  # for each 640 px image: work that is bound by memory, and the optimiser
EFFICIENCY = 0.6  # of a large matrix product's speed
STARTUP_SECONDS = 10.0


@dataclass(frozen=True)
class Estimate:
    seconds: dict[Job, float]  # of the jobs that are not finished
    download_mb: int


def estimate(workspace: Workspace, plan: Plan) -> Estimate:
    experiments = {setting: Experiment(workspace, setting) for setting in plan.settings}
    left = [job for job in plan.jobs if not _is_finished(experiments[job.setting], job)]
    speed = EFFICIENCY * _matrix_gflops_per_second() if left else 0
    seconds = {
        job: STARTUP_SECONDS
        + _passes(experiments[job.setting]) * (find_model(job.model).gflops + OVERHEAD_GFLOPS) / speed
        for job in left
    }
    missing = {setting.dataset for setting, experiment in experiments.items() if not experiment.has_data}
    return Estimate(seconds, sum(DATASETS[name].download_mb for name in missing))


def _is_finished(experiment: Experiment, job: Job) -> bool:
    return experiment.has_data and experiment.folder(job).record.exists()


def _passes(experiment: Experiment) -> float:
    """The work of one run, in forward passes over 640 px images."""
    recipe, entry = experiment.recipe, DATASETS[experiment.setting.dataset]
    if experiment.has_data:
        train, val, test = (len(samples) for samples in experiment.split.parts.values())
    else:
        shares = (0.7 * (1 + COPIES * entry.expanded), 0.1, 0.2)
        train, val, test = (
            min(round(entry.images * share), experiment.spec.most_per_part or 10**9) for share in shares
        )
    if isinstance(recipe, CropRecipe):
        pixels, validations = sum(p.steps * p.batch * p.size**2 for p in recipe.phases), recipe.validations
    else:
        pixels, validations = recipe.epochs * train * recipe.size**2, recipe.epochs
    return (PASSES * pixels + ((validations + 1) * val + test) * entry.long_side**2) / 640**2


def _matrix_gflops_per_second(side: int = 768, tries: int = 5) -> float:
    matrix = np.ones((side, side), np.float32)
    times = []
    for _ in range(tries):
        started = time.perf_counter()
        np.matmul(matrix, matrix)
        times.append(time.perf_counter() - started)
    return 2 * side**3 / 1e9 / min(times)

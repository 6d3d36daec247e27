"""Who trains a plan's runs: DVC itself, processes side by side, or Slurm. DVC always has the last word."""

from collections.abc import Iterable
from dataclasses import dataclass

from pcbbench.pipeline.estimate import unfinished
from pcbbench.pipeline.evidence import gather
from pcbbench.pipeline.execute import repro, salvage
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.parallel import train_side_by_side
from pcbbench.pipeline.plan import Plan
from pcbbench.pipeline.slurm import Cluster, Task, run_tasks
from pcbbench.pipeline.stages import is_timed
from pcbbench.progress import Progress
from pcbbench.runs.setting import Setting
from pcbbench.workspace import Workspace


@dataclass(frozen=True)
class Schedule:
    device: str = "auto"  # as it was asked for: for timing, and for all that DVC runs
    devices: tuple[str, ...] = ("auto",)
    jobs: int = 1
    cluster: Cluster | None = None


def carry_out(workspace: Workspace, plan: Plan, schedule: Schedule, progress: Progress) -> bool:
    """Whether all went well. After a failure, the tables still get all that did."""
    is_ready = (schedule.jobs == 1 and not schedule.cluster) or _train_beside_dvc(workspace, plan, schedule, progress)
    if is_ready and repro(workspace):
        return True
    salvage(workspace, plan, None if schedule.cluster else schedule.device, progress)
    return False


def _train_beside_dvc(workspace: Workspace, plan: Plan, schedule: Schedule, progress: Progress) -> bool:
    """Whether every run is finished. If not, DVC must not start: it would try them again, here and one by one."""
    experiments = {setting: Experiment(workspace, setting) for setting in plan.settings}
    left = unfinished(workspace, plan)[::-1]
    runs = {experiments[job.setting].run(job).id: job for job in left}  # tables share runs
    jobs = sorted(runs.values(), key=plan.jobs.index)
    if jobs and not repro(workspace, *(f"prepare-{setting.key}" for setting in plan.settings)):
        return False
    if cluster := schedule.cluster:
        tasks = {
            experiments[job.setting].run(job).id: Task(workspace, schedule.device, cluster.cpus, job) for job in jobs
        }
        run_tasks(workspace, tasks, cluster, progress)
        if untimed := _untimed(experiments.values(), schedule.device):
            timing = Task(workspace, schedule.device, cluster.cpus, None, untimed)
            run_tasks(workspace, {"timing": timing}, cluster, progress)
            if _untimed(experiments.values(), schedule.device):
                return False
    elif jobs:
        train_side_by_side(workspace, jobs, schedule.devices, schedule.jobs)
    return not unfinished(workspace, plan)


def _untimed(experiments: Iterable[Experiment], device: str) -> list[Setting]:
    return [each.setting for each in experiments if not (each.setting.is_leakage or is_timed(gather(each), device))]

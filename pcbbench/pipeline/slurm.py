"""Training a plan's runs as a Slurm job array. The store, which the nodes share, tells what is finished."""

import getpass
import os
import shutil
import subprocess
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pcbbench.errors import PcbbenchError
from pcbbench.files import read_json, write_json
from pcbbench.pipeline import stages
from pcbbench.pipeline.additions import Registrar
from pcbbench.pipeline.experiment import Experiment
from pcbbench.progress import Progress, silent
from pcbbench.runs.setting import Job, Setting
from pcbbench.workspace import Workspace

LONGEST_PAUSE = 30  # seconds between looks at the queue
MOST_REQUEUES = 200  # after a time limit; those after pre-emption are not counted
WARNING_SECONDS = 30  # before the limit


@dataclass(frozen=True)
class Cluster:
    partition: str | None
    minutes: int
    gpus: int
    cpus: int
    memory_gb: int | None
    at_once: int | None


@dataclass(frozen=True)
class Task:
    """Train and score a job, or time the models of some settings."""

    workspace: Workspace
    device: str
    threads: int
    job: Job | None = None
    settings: Sequence[Setting] = ()

    def __call__(self) -> None:
        os.environ["OMP_NUM_THREADS"] = str(self.threads)  # not that of the node it was submitted from
        Registrar(self.workspace)
        if self.job:
            stages.train_job(self.workspace, self.job, self.device, silent)
            stages.evaluate_job(self.workspace, self.job)
        for setting in self.settings:
            stages.measure(Experiment(self.workspace, setting), self.device, silent)

    def checkpoint(self) -> Any:
        """submitit calls this to requeue it. The loop has saved its state within the last half minute."""
        return _submitit().helpers.DelayedSubmission(self)


def require_slurm() -> None:
    _submitit()
    if not (shutil.which("sbatch") and shutil.which("squeue")):
        raise PcbbenchError("Slurm's sbatch and squeue are not on the PATH; run this on a login node")


def run_tasks(workspace: Workspace, tasks: Mapping[str, Task], cluster: Cluster, progress: Progress) -> None:
    """Submit those that are not in the queue already, and wait for all. They outlive this process."""
    queued = _in_queue(workspace, patience=1)
    if new := [name for name in tasks if name not in queued]:
        _submit(workspace, {name: tasks[name] for name in new}, cluster)
    pause = 1.0
    while waiting := tasks.keys() & _in_queue(workspace, patience=20):
        progress("Slurm jobs ended", len(tasks) - len(waiting), len(tasks))
        time.sleep(pause := min(1.1 * pause, LONGEST_PAUSE))


def _submit(workspace: Workspace, tasks: Mapping[str, Task], cluster: Cluster) -> None:
    """The array's list of tasks is written first, under its name, so that no kill can hide a submission."""
    submitit, name = _submitit(), f"pcbbench-{uuid.uuid4().hex[:12]}"
    write_json(workspace.slurm / f"{name}.json", list(tasks))
    executor = submitit.SlurmExecutor(workspace.slurm / name, max_num_timeout=MOST_REQUEUES)
    settings = {
        "partition": cluster.partition,
        "gres": cluster.gpus and f"gpu:{cluster.gpus}",
        "mem": cluster.memory_gb and f"{cluster.memory_gb}G",
        "array_parallelism": cluster.at_once,
    }
    executor.update_parameters(
        job_name=name,
        time=cluster.minutes,
        cpus_per_task=cluster.cpus,
        signal_delay_s=WARNING_SECONDS,
        additional_parameters={"requeue": True},
        **{key: value for key, value in settings.items() if value},
    )
    try:
        executor.submit_array(list(tasks.values()))
    except submitit.core.utils.FailedJobError as error:
        raise PcbbenchError(f"Slurm refused the jobs: {' '.join(str(error).split())}") from error


def _in_queue(workspace: Workspace, patience: int) -> set[str]:
    """Not from sacct, which needs accounting. A controller that does not answer says nothing of the jobs."""
    command = ["squeue", "--noheader", "--array", "--all", f"--user={getpass.getuser()}", "--format=%j %K"]
    for attempt in range(patience):
        time.sleep(LONGEST_PAUSE * bool(attempt))
        if not (answer := subprocess.run(command, capture_output=True, text=True)).returncode:
            break
    else:
        raise PcbbenchError(f"squeue failed ({answer.stderr.strip()}); the same command attaches to the jobs again")
    arrays = {path.stem: read_json(path, list[str]) for path in workspace.slurm.glob("pcbbench-*.json")}
    listed = (line.rpartition(" ")[::2] for line in answer.stdout.splitlines())
    return {arrays[name][int(index) if index.isdecimal() else 0] for name, index in listed if name in arrays}


def _submitit() -> Any:
    try:
        import submitit
    except ImportError as error:
        raise PcbbenchError("--executor slurm needs submitit: pip install 'pcbbench[slurm]'") from error
    return submitit

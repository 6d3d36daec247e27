"""Making a folder a workspace, and running a plan there with DVC."""

import os
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import yaml
from filelock import FileLock, Timeout

from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.scoring import stored_scores
from pcbbench.files import write_bytes
from pcbbench.pipeline import lifeline, stages
from pcbbench.pipeline.dvcfile import MARK, dvc_yaml
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.index import Index
from pcbbench.pipeline.plan import Plan
from pcbbench.progress import Progress
from pcbbench.workspace import Workspace

DVC_CONFIG = "[core]\n    no_scm = true\n    analytics = false\n    check_update = false\n"


@contextmanager
def occupy(workspace: Workspace) -> Iterator[None]:
    """One plan at a time: a second would replace `dvc.yaml`, and spoil the first one's timings."""
    path = workspace.root / "dvc.yaml"
    if path.exists() and not path.read_bytes().startswith(MARK.encode()):
        raise PcbbenchError(f"{path} belongs to another project; run pcbbench in a folder of its own")
    workspace.claim_store()
    try:
        held = FileLock(workspace.store / ".lock").acquire(blocking=False)
    except Timeout:
        raise PcbbenchError(f"another `pcbbench run-all` is at work in {workspace.root}; wait for it") from None
    with held:
        yield


def set_up(workspace: Workspace, plan: Plan, device: str, progress: Progress) -> None:
    write_bytes(workspace.root / "dvc.yaml", dvc_yaml(workspace, plan, device).encode())
    if not (config := workspace.root / ".dvc" / "config").exists():
        write_bytes(config, DVC_CONFIG.encode())
    for dataset in dict.fromkeys(setting.dataset for setting in plan.settings):
        stages.fetch_dataset(workspace, dataset, progress)  # before DVC, so that having no data ends it in one line
    _forget_missing_work(workspace, plan)
    _drop_torn_locks(workspace)


def child_environment() -> dict[str, str]:
    """Stages call `pcbbench`, which must be this one even where its environment is not activated."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    return os.environ | {"PATH": path} | lifeline.for_children()


def repro(workspace: Workspace, *targets: str) -> bool:
    """Whether every stage succeeded. If one fails, those that do not need it still run."""
    command = [sys.executable, "-P", "-m", lifeline.__name__, "repro", "--keep-going", *targets]
    return subprocess.run(command, cwd=workspace.root, env=child_environment(), stdout=sys.stderr).returncode == 0


def salvage(workspace: Workspace, plan: Plan, device: str | None, progress: Progress) -> None:
    """After a failed run DVC skips these stages, but the other runs deserve their tables. No device: no timing."""
    for job in plan.jobs:
        Experiment(workspace, job.setting).folder(job).note_silent_death()
    for setting in plan.leakages:
        stages.write_leakage(Experiment(workspace, setting))
    for setting in dict(plan.tables):
        experiment, jobs = Experiment(workspace, setting), plan.jobs_of(setting)
        if device:
            with suppress(PcbbenchError):  # if it is what failed, DVC has shown why
                stages.measure(experiment, device, progress)
        stages.write_tables(experiment, [table.number for table in plan.tables_of(setting)], progress)
        if jobs:
            with suppress(PcbbenchError):
                stages.draw_figures(experiment, progress)


def _forget_missing_work(workspace: Workspace, plan: Plan) -> None:
    """DVC sees indexes alone, so it would not notice what a user has deleted from the store."""
    index = Index(workspace)
    for setting in plan.settings:
        experiment = Experiment(workspace, setting)
        if not experiment.measurement.exists():
            index.file("measured", setting.key).unlink(missing_ok=True)
        for job in plan.jobs_of(setting):
            folder = experiment.folder(job)
            if not folder.record.exists():
                index.file("trained", job.key).unlink(missing_ok=True)
            if not stored_scores(folder):
                index.file("scored", job.key).unlink(missing_ok=True)


def _drop_torn_locks(workspace: Workspace) -> None:
    """DVC writes these in place, so a kill can leave them cut short. All that they say can be found again."""
    lock, claims = workspace.root / "dvc.lock", workspace.root / ".dvc" / "tmp" / "rwlock"
    try:
        entries = yaml.load(lock.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))["stages"].values()
        if not all(entry["cmd"] and all(file["md5"] for file in entry["outs"]) for entry in entries):
            lock.unlink()
    except FileNotFoundError, yaml.YAMLError, TypeError, KeyError, AttributeError:
        lock.unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        holders = [int(pid) for pid in re.findall(rb'"pid": (\d+)', claims.read_bytes())]
        if all(map(lifeline.has_ended, holders)):  # DVC itself takes a process that nobody has reaped for a live one
            claims.unlink()

"""How far the last plan has come."""

import time
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.scoring import stored_scores
from pcbbench.files import read_json, write_json
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.index import Index
from pcbbench.progress import Progress
from pcbbench.runs.run import Record
from pcbbench.runs.setting import Job
from pcbbench.runs.store import RunFolder
from pcbbench.workspace import Workspace

STATES = DONE, RUNNING, FAILED, LEFT = "done", "running", "failed", "left"
NOTE_SECONDS = 5


class Agenda(Struct, frozen=True):
    jobs: list[Job]
    seconds: list[float | None]  # as estimated; none for a job that was finished already
    at_once: int
    format: int = 1


class Advance(Struct, frozen=True):
    share: float
    seconds_left: float


class Standing(NamedTuple):
    job: Job
    run: str
    state: str
    share: float
    seconds_left: float | None  # none: not known
    failure: str
    log: Path | None


def noting(folder: RunFolder, progress: Progress) -> Progress:
    """Also leaves word of a training's advance in its folder."""
    first: list[tuple[float, int]] = []
    noted = time.monotonic()

    def report(task: str, done: int, total: int) -> None:
        nonlocal noted
        progress(task, done, total)
        if task.startswith("training"):
            first[:] = first or [(time.monotonic(), done)]
            (started, start), now = first[0], time.monotonic()
            if now - noted > NOTE_SECONDS and done > start:
                noted = now
                write_json(folder.advance, Advance(done / total, (now - started) * (total - done) / (done - start)))

    return report


def standings(workspace: Workspace) -> tuple[list[Standing], float | None]:
    """Each run once, and the seconds that all will take. Estimates are scaled by how the finished runs met theirs."""
    agenda = read_json(workspace.agenda, Agenda) if workspace.agenda.exists() else _from_tickets(workspace)
    experiments = {job.setting: Experiment(workspace, job.setting) for job in agenda.jobs}
    if not agenda.jobs or not all(experiment.has_data for experiment in experiments.values()):
        raise PcbbenchError(f"{workspace.root} has no plan under way; start one with `pcbbench run-all`")
    runs: dict[Path, tuple[Job, RunFolder, float | None]] = {}
    for job, seconds in zip(agenda.jobs, agenda.seconds, strict=True):
        folder = experiments[job.setting].folder(job)
        runs.setdefault(folder.path, (job, folder, seconds))
    met = [(read_json(f.record, Record).seconds, guess) for _, f, guess in runs.values() if guess and f.record.exists()]
    scale = sum(took for took, _ in met) / sum(guess for _, guess in met) if met else 1
    found = [_standing(job, folder, seconds and scale * seconds) for job, folder, seconds in runs.values()]
    times = [each.seconds_left for each in found if each.state in (RUNNING, LEFT)]
    known = [seconds for seconds in times if seconds is not None]
    at_once = max(agenda.at_once, sum(each.state == RUNNING for each in found))
    return found, max([sum(known) / at_once, *known]) if len(known) == len(times) else None


def _standing(job: Job, folder: RunFolder, seconds: float | None) -> Standing:
    advance = read_json(folder.advance, Advance) if folder.advance.exists() else None
    share, left = (advance.share, advance.seconds_left) if advance else (0, seconds)
    if folder.is_busy():
        return Standing(job, folder.path.name, RUNNING, share, left, "", None)
    if stored_scores(folder):
        return Standing(job, folder.path.name, DONE, 1, 0, "", None)
    if failure := folder.read_failure():
        return Standing(job, folder.path.name, FAILED, share, None, failure, folder.failure)
    if folder.record.exists():  # only its scoring is left
        share, left = 1, 0
    return Standing(job, folder.path.name, LEFT, share, left, "", None)


def _from_tickets(workspace: Workspace) -> Agenda:
    """After a plain `dvc repro`."""
    index = Index(workspace)
    jobs = [ticket.job for setting in index.settings() for ticket in index.tickets(setting)]
    return Agenda(jobs, [None] * len(jobs), 1)

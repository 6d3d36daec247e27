"""Moving finished runs from one workspace to another. Timings stay behind: they are of the other's hardware."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from pcbbench.data.catalog import DATASETS
from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.scoring import Scored
from pcbbench.files import read_json, replacing, sha256, write_json
from pcbbench.papers.paper import FILES, OWN_PAPERS
from pcbbench.pipeline.index import Index, Prepared, Ticket
from pcbbench.runs.run import Record
from pcbbench.runs.store import SCORED_PARTS, RunFolder
from pcbbench.workspace import Workspace


@dataclass
class Transfer:
    copied: int = 0
    present: int = 0  # the target had its own, which it keeps
    refused: list[str] = field(default_factory=list)


def copy_runs(source: Path, target: Workspace) -> Transfer:
    """`source` is a workspace, its folder of runs, or one run's folder."""
    patterns = ("store/runs/*/record.json", "runs/*/record.json", "*/record.json", "record.json")
    records = next((found for pattern in patterns if (found := sorted(source.glob(pattern)))), None)
    if not records:
        raise PcbbenchError(f"{source} holds no finished runs")
    target.claim_store()
    transfer = Transfer()
    for path in records:
        try:
            _copy_run(RunFolder(path.parent), target, transfer)
        except (PcbbenchError, FileNotFoundError) as error:
            transfer.refused.append(str(error))
    _copy_tickets(Index(Workspace(source)), Index(target))
    return transfer


def _copy_run(folder: RunFolder, target: Workspace, transfer: Transfer) -> None:
    record = read_json(folder.record, Record)
    copy, files = RunFolder(target.runs / record.run.id), folder.recorded_files()
    if copy.record.exists():
        transfer.present += 1
        return
    for path in files:
        if sha256(path.read_bytes()) != record.sha256.get(path.name):
            raise PcbbenchError(f"{path} is not the file that its record names; copy the run again")
    scored = [path for path in (*map(folder.matches, SCORED_PARTS), folder.scores) if path.is_file()]
    hashes = read_json(folder.scores, Scored).sha256 if folder.scores in scored else {}
    if any(sha256(path.read_bytes()) != hashes.get(path.name) for path in scored if path != folder.scores):
        scored = []  # the next `run-all` scores it again
    with copy.attempt():
        for path in (*files, *scored, folder.record):
            with replacing(copy.path / path.name) as temporary:
                shutil.copyfile(path, temporary)
        copy.drop_unfinished_state()
    transfer.copied += 1


def _copy_tickets(source: Index, target: Index) -> None:
    """So that the tables know of the runs before any plan names them."""
    for setting in (
        each for each in source.settings() if each.paper in {*FILES, *OWN_PAPERS} and each.dataset in DATASETS
    ):
        for ticket in (ticket for ticket in source.tickets(setting) if (target.workspace.runs / ticket.run).exists()):
            for stage, key, kind in (("prepared", setting.key, Prepared), ("jobs", ticket.job.key, Ticket)):
                if not target.file(stage, key).exists():
                    write_json(target.file(stage, key), read_json(source.file(stage, key), kind))

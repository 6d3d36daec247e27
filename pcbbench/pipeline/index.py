"""The small files through which DVC's stages see the store. None holds a timing."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from pcbbench.errors import PcbbenchError
from pcbbench.files import read_json
from pcbbench.models.registry import MODELS
from pcbbench.runs.setting import Job, Setting
from pcbbench.workspace import Workspace

COUNTS = ("measured", "counts")


class Prepared(Struct, frozen=True):
    setting: Setting
    split: str  # its id


class Ticket(Struct, frozen=True):
    job: Job
    run: str  # its id when the ticket was written; a new id makes DVC train again


@dataclass(frozen=True)
class Index:
    workspace: Workspace

    def file(self, stage: str, key: str) -> Path:
        return self.workspace.index / stage / f"{key}.json"

    def job(self, key: str) -> Job:
        path = self.file("jobs", key)
        if not path.exists():
            raise PcbbenchError(f"no job {key} has been prepared; run `dvc repro` or `pcbbench run-all`")
        return read_json(path, Ticket).job

    def settings(self) -> list[Setting]:
        """Of every plan so far."""
        return [read_json(path, Prepared).setting for path in self._files("prepared")]

    def tickets(self, setting: Setting) -> list[Ticket]:
        """Of every plan so far."""
        tickets = (read_json(path, Ticket) for path in self._files("jobs") if path.name.startswith(setting.key))
        return [ticket for ticket in tickets if ticket.job.setting == setting and ticket.job.model in MODELS]

    def _files(self, stage: str) -> list[Path]:
        return sorted((self.workspace.index / stage).glob("[!.]*.json"))  # a dot marks a write in progress

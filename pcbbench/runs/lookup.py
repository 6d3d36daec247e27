"""Finding the stored run that a user means."""

from pcbbench.errors import PcbbenchError
from pcbbench.files import read_json
from pcbbench.runs.run import Record
from pcbbench.workspace import Workspace


def find_run(workspace: Workspace, name: str) -> Record:
    """`name` is a run's id, or the id of a model that has one finished run."""
    records = [read_json(path, Record) for path in sorted(workspace.runs.glob("*/record.json"))]
    found = [record for record in records if name.lower() in (record.run.id, record.run.model)]
    if len(found) > 1:
        raise PcbbenchError(f"{name} has {len(found)} runs; name one: {'; '.join(map(_describe, found))}")
    if not found:
        models = ", ".join(sorted({record.run.model for record in records}))
        fix = f"it has runs of {models}" if models else "train one with `pcbbench run-all`"
        raise PcbbenchError(f"{workspace.root} has no finished run {name!r}; {fix}")
    return found[0]


def _describe(record: Record) -> str:
    setting = f"{record.dataset}, {record.split}, seed {record.run.seed}"
    return f"{record.run.id} ({setting}, trained for {record.seconds:.0f} s)"

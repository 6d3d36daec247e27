"""The results that ship with pcbbench."""

import re

import pytest

from pcbbench.files import read_json
from pcbbench.pipeline.evidence import gather
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.index import Index
from pcbbench.pipeline.pages import MARKED, PAGES, with_reference_tables
from pcbbench.pipeline.publish import publish
from pcbbench.pipeline.reference import REFERENCE, reference_evidence, snapshots
from pcbbench.runs.run import Record
from pcbbench.workspace import Workspace


def test_they_verify_without_torch_and_show_in_an_empty_folder(shell, tmp_path):
    result = shell(tmp_path, "pcbbench", "verify", "--reference", FORBID_TORCH="1")
    assert result.returncode == 0, result.stdout
    shown = shell(tmp_path, "pcbbench", "table", "--paper", "aeb", "--table", "3", FORBID_TORCH="1").stdout
    assert "reference results" in shown and re.search(r"yolov10n +ok", shown)
    assert not list(tmp_path.iterdir())


def test_they_name_their_commit_and_hardware_and_stay_small():
    records = [read_json(path, Record) for path in REFERENCE.glob("runs/*/record.json")]
    assert records and all(re.fullmatch("[0-9a-f]{40}", record.commit) and record.hardware for record in records)
    files = [path for path in REFERENCE.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".npz", ".csv", ".png"}
    assert sum(path.stat().st_size for path in files) < 15e6


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_manuals_tables_are_theirs(path):
    page = path.read_text("utf-8")
    emptied, tables = MARKED.subn(r"\1\4", page)
    assert tables and with_reference_tables(emptied) == page, "run `pcbbench stage publish`"


def test_publishing_more_keeps_the_earlier_runs_and_their_costs(demo, tmp_path):
    workspace = Workspace(demo[0])
    [setting] = Index(workspace).settings()
    first, later = (gather(Experiment(workspace, setting)) for _ in range(2))
    del first.outcomes["yolo-aeb"], later.outcomes["yolov10n"]
    later.measurement = None
    for evidence in (first, later):
        publish(tmp_path, evidence)
    published = reference_evidence(tmp_path, snapshots(tmp_path)[setting])
    assert published.outcome("yolov10n").evaluations == first.outcome("yolov10n").evaluations
    assert published.outcome("yolo-aeb").evaluations == later.outcome("yolo-aeb").evaluations
    assert published.cost("yolov10n") == first.cost("yolov10n") is not None
    assert not list(tmp_path.rglob("*.pt"))

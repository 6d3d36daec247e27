"""The results that ship with pcbbench."""

import re

import pandas as pd
import pytest

from pcbbench.files import read_json
from pcbbench.models.registry import OUR_MODELS
from pcbbench.pipeline.evidence import gather
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.index import Index
from pcbbench.pipeline.library import Library
from pcbbench.pipeline.pages import MARKED, PAGES, with_reference_tables
from pcbbench.pipeline.plan import Options
from pcbbench.pipeline.publish import publish, publish_costs
from pcbbench.pipeline.reference import REFERENCE, reference_costs, reference_evidence, snapshots
from pcbbench.progress import silent
from pcbbench.reporting.sheet import build_sheet
from pcbbench.runs.run import Record
from pcbbench.workspace import Workspace


def test_they_verify_without_torch_and_show_in_an_empty_folder(shell, tmp_path):
    result = shell(tmp_path, "pcbbench", "verify", "--reference", FORBID_TORCH="1")
    assert result.returncode == 0, result.stdout
    shown = shell(tmp_path, "pcbbench", "table", "--paper", "aeb", "--table", "3", FORBID_TORCH="1").stdout
    assert "reference results" in shown and "not run" not in shown and re.search(r"yolov10n +\d", shown)
    assert not list(tmp_path.iterdir())


def test_the_leakage_experiment_shows_without_training(shell, tmp_path):
    shown = shell(tmp_path, "pcbbench", "leakage", "--reference", FORBID_TORCH="1").stdout
    assert "117 of 693" in shown and len(re.findall(r"^(yolov10n|yolo-aeb) .* ok ", shown, re.MULTILINE)) == 6
    for narrowing in (("--dataset", "deeppcb"), ("--models", "yolov8n")):
        refused = shell(tmp_path, "pcbbench", "leakage", "--reference", *narrowing)
        assert refused.returncode and "no such experiment" in refused.stderr
    assert not list(tmp_path.iterdir())


def test_they_name_their_commit_and_hardware_and_stay_small():
    records = [read_json(path, Record) for path in REFERENCE.glob("runs/*/record.json")]
    assert records and all(re.fullmatch("[0-9a-f]{40}", record.commit) and record.hardware for record in records)
    files = [path for path in REFERENCE.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".npz", ".csv", ".png"}
    assert sum(path.stat().st_size for path in files) < 15e6


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_manuals_tables_are_theirs(path):
    page = path.read_text()
    emptied, tables = MARKED.subn(r"\1\3", page)
    assert tables and with_reference_tables(emptied) == page, "run `pcbbench stage publish`"


def test_publishing_more_keeps_the_earlier_runs(demo, tmp_path):
    workspace = Workspace(demo[0])
    [setting] = Index(workspace).settings()
    first, later = (gather(Experiment(workspace, setting)) for _ in range(2))
    del first.outcomes["yolo-aeb"], later.outcomes["yolov10n"]
    for evidence in (first, later):
        publish(tmp_path, evidence)
    published = reference_evidence(tmp_path, snapshots(tmp_path)[setting])
    assert published.outcome("yolov10n").evaluations == first.outcome("yolov10n").evaluations
    assert published.outcome("yolo-aeb").evaluations == later.outcome("yolo-aeb").evaluations
    assert not list(tmp_path.rglob("*.pt"))


def test_every_model_was_timed_with_all_the_others():
    assert reference_costs(REFERENCE, "deeppcb").costs.keys() == OUR_MODELS.keys()


def test_a_published_run_gets_the_costs_of_its_untrained_model(demo, tmp_path):
    workspace = Workspace(demo[0])
    [setting] = Index(workspace).settings()
    publish(tmp_path, gather(Experiment(workspace, setting)))
    publish_costs(workspace, "generated", ["yolov10n", "yolov5n"], silent, tmp_path)
    published = reference_evidence(tmp_path, snapshots(tmp_path)[setting])
    rows = build_sheet(published.paper.table(3), published).frame.set_index("model")
    assert rows.fps["yolov10n"] > 0 and rows.runtime["yolov10n"].endswith("untrained weights")
    assert rows.status["yolov5n"] == "not run" and pd.isna(rows.fps["yolov5n"])


def test_each_table_shows_its_fullest_results_and_the_command_for_the_papers_data(tmp_path):
    library = Library(Workspace(tmp_path), Options())
    (classes, comparison, *_), [whole] = library.sheets("aeb"), library.sheets("extra")
    assert "hripcb (117 of 693 images)" in classes.conditions
    assert comparison.evidence.setting.dataset == "deeppcb" and "the paper used hripcb" in comparison.conditions
    assert comparison.notes[-1].endswith("all of hripcb: pcbbench run-all --paper aeb --table 2")
    assert classes.notes[-1].endswith("--table 1") and "run-all" not in " ".join(whole.notes)

"""The commands as users run them, with real DVC."""

import io
import json
import re
import shutil
import socket

import pandas as pd
import pytest
from conftest import DEMO

from pcbbench.files import sha256, write_bytes
from pcbbench.pipeline.execute import occupy
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.plan import Options, make_plan
from pcbbench.workspace import Workspace

RESULTS = "results/demo-x0.005/generated-by-board/aeb"


def test_the_demo_fills_its_tables(demo):
    folder, result = demo
    rows = pd.read_csv(folder / RESULTS / "table2.csv").set_index("model")
    measured = rows[rows.status == "ok"]
    assert measured.index.tolist() == ["yolov10n", "yolo-aeb"]
    assert measured[["precision", "map50_95", "fps", "params", "gflops"]].notna().all(axis=None)
    assert result.stdout.startswith("YOLO-AEB Table 1") and "Running stage" not in result.stdout
    assert {"table1.png", "table2.pdf", "contact-sheet.jpg"} <= {path.name for path in (folder / RESULTS).iterdir()}


def test_the_demo_opens_no_network_connection(demo):
    assert demo[1].events.count("started") > 8, "every stage must have been watched"
    assert set(demo[1].events) == {"started", "torch"}


def test_the_demo_is_free_of_the_libraries_noise(demo):
    assert not re.search("leak(ed|s)|Warning", demo[1].stderr)


def test_each_run_is_scored_before_the_next_is_trained(demo):
    commands = [line.split()[3] for line in demo[1].stderr.splitlines() if line.startswith("> pcbbench stage")]
    assert commands[:6] == ["fetch", "prepare", "train", "evaluate", "train", "evaluate"]


def test_a_record_vouches_for_its_files(demo):
    records = list(demo[0].glob("store/runs/*/record.json"))
    assert len(records) == 2
    for path in records:
        hashes = json.loads(path.read_text())["sha256"]
        assert len(hashes) == 4 and hashes == {name: sha256((path.parent / name).read_bytes()) for name in hashes}


@pytest.mark.parametrize("command", [("dvc", "repro"), ("pcbbench", *DEMO)])
def test_finished_work_is_not_done_again(shell, demo, command):
    result = shell(demo[0], *command)
    assert result.returncode == 0, result.stderr
    assert "torch" not in result.events and "stage train" not in result.stdout + result.stderr


@pytest.mark.parametrize("subfolder", [".", RESULTS])
def test_table_finds_the_evidence_without_torch(shell, demo, subfolder):
    result = shell(
        demo[0] / subfolder,
        "pcbbench",
        "table",
        "--paper",
        "aeb",
        "--table",
        "2",
        "--profile",
        "demo",
        "--format",
        "csv",
    )
    assert result.stdout == (demo[0] / RESULTS / "table2.csv").read_text()
    assert result.events == ["started"]


def test_a_result_of_other_data_is_not_shown(shell, demo, tmp_path):
    shutil.copytree(demo[0], tmp_path, dirs_exist_ok=True)
    index = tmp_path / "store/datasets/generated/dataset.json"
    dataset = json.loads(index.read_text())
    for image in dataset["images"]:
        image["boxes"].pop()
    index.write_text(json.dumps(dataset))
    result = shell(tmp_path, "pcbbench", "table", "--paper", "aeb", "--profile", "demo", "--format", "csv")
    rows = pd.read_csv(io.StringIO(result.stdout))
    assert set(rows.status) == {"not run"} and rows.note[rows.model == "yolo-aeb"].str.contains("out of date").all()
    assert (tmp_path / RESULTS / "table2.csv").read_text() == (demo[0] / RESULTS / "table2.csv").read_text()


def test_a_failed_run_leaves_the_others_their_table(shell, demo, tmp_path):
    shutil.copytree(demo[0], tmp_path, dirs_exist_ok=True)
    [job] = make_plan(Options("demo", budget=0.005, models=("yolov8n",))).jobs
    folder = Experiment(Workspace(tmp_path), job.setting).folder(job)
    folder.checkpoint.mkdir(parents=True)  # unreadable as a file
    shutil.rmtree(tmp_path / "store/pixels")
    result = shell(tmp_path, "pcbbench", *DEMO, "--models", "yolov8n,yolov10n")
    rows = pd.read_csv(tmp_path / RESULTS / "table2.csv").set_index("model")
    assert result.returncode == 1 and "YOLO-AEB Table 2" in result.stdout
    assert rows.status[["yolov8n", "yolov10n", "yolo-aeb"]].tolist() == ["failed", "ok", "ok"]


def test_without_a_network_it_stops_and_names_the_ways_on(shell, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{unanswered.getsockname()[1]}/DeepPCB.zip"
        result = shell(tmp_path, "pcbbench", "run-all", PCBBENCH_DEEPPCB_URL=mirror)
    last_line = result.stderr.splitlines()[-1]
    assert result.returncode == 1 and "fetch deeppcb --from" in last_line and "--profile demo" in last_line


def test_a_dry_run_and_an_empty_table_change_nothing(shell, tmp_path):
    assert "yolo-gtadh" in shell(tmp_path, "pcbbench", "run-all", "--dry-run").stdout
    assert "(97.0)" in shell(tmp_path, "pcbbench", "table", "--paper", "aeb").stdout
    assert not list(tmp_path.iterdir())


def test_a_killed_run_is_a_failed_one(shell, tmp_path):
    result = shell(tmp_path, "pcbbench", *DEMO, "--models", "yolov10n", "--table", "2", KILL_ON_TORCH="1")
    assert result.returncode == 1 and "yolov10n: its process ended without a message" in result.stdout


def test_a_second_plan_is_refused_while_one_runs(shell, tmp_path):
    with occupy(Workspace(tmp_path)):
        assert "another `pcbbench run-all`" in shell(tmp_path, "pcbbench", *DEMO).stderr
    assert not (tmp_path / "dvc.yaml").exists()


@pytest.mark.parametrize("name", ["dvc.yaml", "store/.gitignore"])
def test_another_projects_files_are_left_alone(shell, tmp_path, name):
    write_bytes(tmp_path / name, b"theirs")
    assert "belongs to another project" in shell(tmp_path, "pcbbench", *DEMO).stderr
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["theirs"]


@pytest.mark.parametrize(
    "arguments, named",
    [
        ("run-all --profile fast", "choose from paper, quick"),
        ("run-all --models yolo", "unknown model 'yolo'"),
        ("run-all --table 6", "unknown table"),
        ("run-all --budget nan", "--budget must be"),
        ("run-all --seeds 0", "--seeds must be"),
        ("run-all --seeds many", "--seeds"),
        ("table", "--paper"),
        ("fetch deeppcb --from nowhere", "nowhere does not exist"),
    ],
)
def test_a_mistake_gets_one_line(shell, tmp_path, arguments, named):
    result = shell(tmp_path, "pcbbench", *arguments.split())
    assert result.returncode and not result.stdout
    assert len(result.stderr.splitlines()) == 1 and named in result.stderr

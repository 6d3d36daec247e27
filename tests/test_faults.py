"""Kills, full disks, parallel runs, Slurm and moved results, with real processes."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sysconfig
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

pytestmark = pytest.mark.system

MODELS = ("difference", "yolo-ref")  # the smallest
PLAN = (
    "run-all",
    "--profile",
    "smoke",
    "--paper",
    "extra",
    "--table",
    "1",
    "--models",
    ",".join(MODELS),
    "--budget",
    "50",
)
TABLE = "results/smoke-x50/generated-by-board/extra/table1.csv"
COSTS = [
    "params",
    "gflops",
    "size_mb",
    "runtime",
    "fps",
    "network_fps",
    "latency_ms",
    "latency_p95_ms",
    "network_ms",
    "network_p95_ms",
    "hardware",
]
ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
    "OMP_NUM_THREADS": "1",
    "PCBBENCH_CHECKPOINT_SECONDS": "0.2",
}


def start(folder, *command, **options):
    """As from a terminal: a shell that runs the tests in the background makes its children ignore Ctrl-C."""
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, start_new_session=True, **pipes | options)


def run(folder, *command, succeeds=True, **options):
    result = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, **options)
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    return result


def wait_for(condition, seconds=90):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.05)
    return found


def at_work_in(folder):
    processes = psutil.process_iter(["cwd", "status"])
    return [
        each for each in processes if each.info["cwd"] == str(folder) and each.info["status"] != psutil.STATUS_ZOMBIE
    ]


def outcome(folder):
    """All that must not depend on how the runs came about."""
    records = [json.loads(path.read_text()) for path in folder.glob("store/runs/*/record.json")]
    weights = {record["run"]["model"]: record["sha256"]["weights.pt"] for record in records}
    return weights, pd.read_csv(folder / TABLE).drop(columns=COSTS).to_csv()


def status(folder):
    return json.loads(run(folder, "pcbbench", "status", "--json").stdout)


@pytest.fixture(scope="module")
def new_workspace(boards, tmp_path_factory):
    def make():
        folder = tmp_path_factory.mktemp("faults") / """a "b" 'c' $HOME; touch x"""
        shutil.copytree(boards.datasets, folder / "store" / "datasets")
        return folder

    return make


@pytest.fixture(scope="module")
def unbroken(new_workspace):
    run(folder := new_workspace(), "pcbbench", *PLAN)
    assert sorted(outcome(folder)[0]) == list(MODELS)
    return folder


def test_kills_a_full_disk_and_torn_files_change_no_weight(new_workspace, unbroken):
    folder, stamps = new_workspace(), {0}

    def new_checkpoint():
        paths = folder.glob("store/runs/*/checkpoint-earlier.pt")
        return {path.stat().st_mtime_ns for path in paths} - stamps

    for sign, send in ((signal.SIGKILL, os.kill), (signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)):
        process = start(folder, "pcbbench", *PLAN, stderr=subprocess.PIPE, text=True)
        stamps |= wait_for(new_checkpoint)
        send(process.pid, sign)
        assert "Traceback" not in process.communicate()[1] and process.returncode
        wait_for(lambda: not at_work_in(folder), seconds=5)
        stamps |= new_checkpoint()
    assert status(folder)["failed"] == status(folder)["running"] == 0

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))  # yolo-ref's checkpoint is larger

    assert "File too large" in run(folder, "pcbbench", *PLAN, succeeds=False, preexec_fn=fill_disk).stdout
    [failed] = (each for each in status(folder)["runs"] if each["state"] == "failed")
    assert "yolo-ref" in failed["job"] and "Traceback" in Path(failed["log"]).read_text()

    process = start(folder, "pcbbench", *PLAN)
    stamps |= wait_for(new_checkpoint)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    for path in (*folder.glob("store/runs/*/checkpoint.pt"), folder / "dvc.lock"):
        path.write_bytes(path.read_bytes()[:333])
    run(folder, "pcbbench", *PLAN)
    assert outcome(folder) == outcome(unbroken)
    assert not [*folder.glob("store/runs/*/*checkpoint*"), *folder.parent.rglob("x")]


@pytest.mark.slow
def test_thirty_kills_at_random_moments_end_with_the_same_tables(new_workspace, unbroken):
    """Whenever the plan gets through, it starts again from nothing."""
    rng, kills, folder = random.Random(0), 0, new_workspace()
    while kills < 30:
        process = start(folder, "pcbbench", *PLAN)
        try:
            assert process.wait(rng.uniform(0.3, 14)) == 0
        except subprocess.TimeoutExpired:
            rng.choice([os.kill, os.killpg])(
                process.pid, rng.choice([signal.SIGKILL] * 2 + [signal.SIGINT, signal.SIGTERM])
            )
            process.wait()
            wait_for(lambda folder=folder: not at_work_in(folder), seconds=5)
            kills += 1
        else:
            assert outcome(folder) == outcome(unbroken)
            folder = new_workspace()
    run(folder, "pcbbench", *PLAN)
    assert outcome(folder) == outcome(unbroken)


def test_side_by_side_leaves_dvc_clean(new_workspace, unbroken):
    process = start(folder := new_workspace(), "pcbbench", *PLAN, "--jobs", "2")
    wait_for(lambda: len([*folder.glob("store/runs/*/.lock")]) == 2)
    assert status(folder)["running"] == 2 and status(folder)["seconds_left"] > 0
    assert "another `pcbbench run-all`" in run(folder, "pcbbench", *PLAN, succeeds=False).stderr
    assert process.wait() == 0 and status(folder)["done"] == 2
    assert json.loads(run(folder, "dvc", "status", "--json").stdout) == {}
    assert outcome(folder) == outcome(unbroken)


def test_runs_travel_through_a_dvc_remote(new_workspace, unbroken, tmp_path):
    def with_remote(folder):
        run(folder, "dvc", "remote", "add", "--default", "team", tmp_path / "remote")

    shutil.copytree(unbroken, sender := tmp_path / "sender")
    with_remote(sender)
    for command in (("pcbbench", "pack", "shared"), ("dvc", "add", "shared"), ("dvc", "push", "shared.dvc")):
        run(sender, *command)
    run(receiver := new_workspace(), "dvc", "init", "--no-scm")
    with_remote(receiver)
    shutil.copy(sender / "shared.dvc", receiver)
    run(receiver, "dvc", "pull", "shared.dvc")

    weights = next(receiver.glob("shared/store/runs/*/weights.pt"))
    whole = weights.read_bytes()
    weights.write_bytes(whole[:-1])
    assert "Runs copied: 1" in run(receiver, "pcbbench", "merge", "shared", succeeds=False).stdout
    weights.write_bytes(whole)
    assert run(receiver, "pcbbench", "merge", "shared").stdout == "Runs copied: 1. There already: 1.\n"
    run(receiver, "pcbbench", "table", "--paper", "extra", "--table", "1", "--profile", "smoke")
    assert outcome(receiver) == outcome(unbroken)
    assert pd.read_csv(receiver / TABLE).fps.isna().all(), "speeds from there must not show here"


@pytest.mark.skipif("PCBBENCH_TEST_SLURM" not in os.environ, reason="needs a private Slurm: run it under .ci/slurm")
def test_slurm_requeues_and_attaches_and_scores_as_a_local_run(new_workspace, unbroken):
    command = ("pcbbench", *PLAN, "--executor", "slurm", "--device", "cpu", "--cpus", "1", "--partition", "test")
    process = start(folder := new_workspace(), *command)
    wait_for(lambda: [*folder.glob("store/runs/*/checkpoint.pt")])
    [job, *_] = run(folder, "squeue", "--noheader", "--array", "--states=R", "--format=%i").stdout.split()[::-1]
    run(folder, "scancel", "--signal=USR2", job)  # as Slurm does before the time limit
    process.kill()
    process = start(folder, *command)
    wait_for(lambda: f"{job} PENDING" in run(folder, "squeue", "--noheader", "--array", "--format=%i %T").stdout)
    time.sleep(3)  # the node refuses a job that it has only just cleaned up after
    run(folder, "scontrol", "update", f"jobid={job}", "starttime=now")  # Slurm would hold it for two minutes
    assert process.wait(300) == 0
    assert sorted(len(json.loads(path.read_text())) for path in folder.glob("store/slurm/*.json")) == [1, 2]
    assert "Restarts=1" in run(folder, "scontrol", "show", "job", job).stdout
    assert outcome(folder) == outcome(unbroken)
    assert "Invalid partition" in run(new_workspace(), *command, "--partition", "none", succeeds=False).stderr

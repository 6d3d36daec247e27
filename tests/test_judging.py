"""The commands that weigh results, on the demo's workspace. Importing torch would end them."""

import json
import re
import shutil
import subprocess

import pytest
from test_pipeline import RESULTS

from pcbbench.errors import PcbbenchError
from pcbbench.pipeline.library import Library
from pcbbench.pipeline.pairing import find_pair
from pcbbench.pipeline.plan import Options
from pcbbench.pipeline.verify import verify
from pcbbench.workspace import Workspace

NAME = "=<b>my_net & 5%"


@pytest.fixture(scope="module")
def scored(shell, demo, tmp_path_factory):
    """A copy in which a run's own predictions are an external row too; and a way to run commands there."""
    shutil.copytree(demo[0], folder := tmp_path_factory.mktemp("scored"), dirs_exist_ok=True)

    def pcbbench(*arguments):
        result = shell(folder, "pcbbench", *arguments, FORBID_TORCH="1")
        assert result.returncode == 0, result.stderr
        return result.stdout

    [run] = (path.parent for path in folder.glob("store/runs/*/record.json") if '"yolo-aeb"' in path.read_text())
    arguments = ("--truth", "generated", "--predictions", run / "test-predictions.json", "--name", NAME, "--json")
    return folder, pcbbench, run, json.loads(pcbbench("score", *arguments))


def test_score_gives_what_the_pipeline_gave(scored):
    _, _, run, scores = scored
    assert scores["map50"] == json.loads((run / "scores.json").read_text())["test"]["overall"]["map50"]
    assert scores["iou33"]["map"] >= scores["map50"] and "precision" in scores["ultralytics"]


def test_an_external_row_joins_the_table_and_compares(scored):
    folder, pcbbench, run, _ = scored
    assert f"\n'{NAME},ok,external," in (folder / RESULTS / "table2.csv").read_text()
    assert f"\n{NAME} " in pcbbench("table", "--paper", "aeb", "--table", "2", "--profile", "demo")
    gap = json.loads(pcbbench("compare", NAME, run.name, "--json"))
    assert gap["overall"]["map50"] == {"value": 0, "low": 0, "high": 0, "outcome": "indistinguishable"}


def test_other_test_images_are_refused(scored, tmp_path):
    shutil.copytree(scored[0], tmp_path, dirs_exist_ok=True)
    shutil.copytree(scored[2], tmp_path / "store/runs/other")
    shutil.copy(scored[2] / "val-matches.npz", tmp_path / "store/runs/other/test-matches.npz")
    with pytest.raises(PcbbenchError, match="different test images"):
        find_pair(Library(Workspace(tmp_path), Options()), "yolov10n", "other")


def test_audit_verdicts_and_verify_run(scored):
    pcbbench = scored[1]
    assert "give F1 89.8, but 90.3 is printed" in pcbbench("audit", "--paper", "aeb")
    assert "NOT TESTED      YOLO-AEB Table 2: yolo-aeb beats yolov10n by 5.8" in pcbbench("verdicts", "--paper", "aeb")
    assert pcbbench("verify") == "All agree. Tables: 2. Runs: 3.\n"


@pytest.mark.parametrize(
    "file, old, new, named",
    [
        (
            f"{RESULTS}/table2.csv",
            b",91.2,",
            b",91.3,",
            r"table2.csv, line 12 \(yolov10n\), paper_map50: it has '91.3'",
        ),
        (f"{RESULTS}/table1.csv", b",0.005,1,0", b",0.005,1,9", r"table1.csv, line \d \(yolo-aeb\), precision"),
        ("store/intervals/*", b'"map50":[0', b'"map50":[1', "not those of the matches"),
        ("store/runs/{run}/scores.json", b'"map50": 0', b'"map50": 1', "not those of its matches"),
        ("store/runs/{run}/test-predictions.json", b'"score":0', b'"score":1', "predictions.json: changed"),
        ("store/runs/{run}/test-matches.npz", b"score.npy", b"scorf.npy", "matches.npz: changed"),
        ("store/runs/{run}/record.json", b'"seed": 0', b'"seed": 1', "not the one that its folder names"),
    ],
)
def test_verify_names_what_was_changed(scored, tmp_path, file, old, new, named):
    for name in ("store", "results"):
        shutil.copytree(scored[0] / name, tmp_path / name, ignore=shutil.ignore_patterns("pixels", "exports", "*.jpg"))
    for path in tmp_path.glob(file.format(run=scored[2].name)):
        path.write_bytes(path.read_bytes().replace(old, new))
    assert re.search(named, "\n".join(verify(Library(Workspace(tmp_path), Options())).faults))


@pytest.fixture(scope="module")
def page(scored):
    scored[1]("report", "--paper", "aeb", "--profile", "demo")
    return scored[0] / "results" / "report.html"


def test_the_report_is_one_file_with_verdicts_first(page):
    text = page.read_text()
    assert re.findall(r'<h2 id="(\w+)', text) == ["verdicts", "tables", "leakage", "figures", "gallery", "recipes"]
    assert set(re.findall(r'(?:src|href)="(#|data:|.)', text)) == {"#", "data:"}
    assert "The worst mistakes of yolo-aeb" in text and "Lost mAP50 by cause" in text


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_names_as_text(page, tmp_path):
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path}", *offline, "--dump-dom"]
    shown = subprocess.run([*command, page.as_uri()], capture_output=True, text=True, check=True).stdout
    assert '<td class="left">=&lt;b&gt;my_net &amp; 5%</td>' in shown

import io

import pandas as pd
import pytest

from pcbbench.data.dataset import Dataset
from pcbbench.data.prepared import Split
from pcbbench.data.splits import SplitSpec
from pcbbench.evaluation.metrics import Evaluation, Scores
from pcbbench.papers.paper import load_paper
from pcbbench.reporting.evidence import Evidence, Outcome
from pcbbench.reporting.formats import FORMATS, as_csv, as_latex, as_markdown, as_text
from pcbbench.reporting.plots.table import table_plot
from pcbbench.reporting.sheet import build_sheet
from pcbbench.runs.setting import Setting

CONTRACT = "model status fidelity dataset split profile budget seeds precision recall map50 map50_95 f1 fps params"


def outcome(*seeds, classes=("spur",)):
    scores = [Scores(*[value] * 5) for value in seeds]
    return Outcome(evaluations=[Evaluation(0.5, each, dict.fromkeys(classes, each)) for each in scores])


def sheet(number, outcomes, dataset="hripcb", images=693, classes=("spur",)):
    paper = load_paper("aeb")
    evidence = Evidence(Setting("quick", 1, dataset, "by-board", "aeb"), paper, "", outcomes=outcomes)
    evidence.dataset = Dataset(dataset, classes, (None,) * images, 693)
    evidence.split = Split("", SplitSpec(dataset, "by-board", 0.2, ()), classes, {})
    return build_sheet(paper.table(number), evidence)


def read(sheet, index="model"):
    return pd.read_csv(io.StringIO(as_csv([sheet]))).set_index(index)


def test_every_row_is_present_and_printed_values_stay_apart():
    table = sheet(2, {"yolo-aeb": outcome(0.5, 0.7), "yolov8n": Outcome(failure="out of memory")})
    assert list(table.frame.columns[:17]) == [*CONTRACT.split(), "gflops", "size_mb"]
    rows = read(table)
    assert rows.status.value_counts().to_dict() == {"not run": 12, "ok": 1, "failed": 1}
    assert rows.loc["yolo-aeb", ["seeds", "map50", "paper_map50"]].tolist() == [2, 60, 97]
    assert rows.drop("yolo-aeb")[["precision", "recall", "map50", "f1", "fps"]].isna().all(axis=None)
    assert "60.0 (97.0)" in as_text([table]) and "- (88.6)" in as_text([table])
    assert "yolov8n: out of memory" in as_text([table])


@pytest.mark.parametrize("render", [*FORMATS.values(), lambda sheets: table_plot(sheets[0]).get_suptitle()])
def test_partial_and_other_data_are_marked_everywhere(render):
    text = " ".join(render([sheet(3, {"yolo-aeb": outcome(0.5)}, images=117)]).split())
    assert "117 of 693" in text and "the paper used deeppcb" in text


def test_classes_find_their_rows_in_either_dataset():
    classes = ("open", "spur", "pin-hole")
    rows = read(sheet(1, {"yolo-aeb": outcome(0.5, classes=classes)}, "deeppcb", classes=classes), "class")
    assert rows.index[rows.status == "ok"].tolist() == ["Open circuit", "Spur", "pin-hole", "All"]
    assert len(rows) == 8 and pd.isna(rows.paper_map50["pin-hole"])


def test_rows_with_fewer_seeds_are_named():
    text = as_text([sheet(2, {"yolo-aeb": outcome(0.5, 0.7), "yolov8n": outcome(0.6)})])
    assert "One seed: yolov8n." in text and "Means over 2 seeds: yolo-aeb." in text


def test_the_best_measured_value_is_bold():
    table = sheet(2, {"yolo-aeb": outcome(0.5), "yolov8n": outcome(0.6)})
    assert as_latex([table]).count(r"\textbf") == 5 and r"\textbf{60.0} (88.6)" in as_latex([table])
    assert "**60.0** (88.6)" in as_markdown([table])


def test_names_stay_text():
    classes = ("a_b & 5% <x>|$",)
    table = sheet(1, {"yolo-aeb": outcome(0.5, classes=classes)}, classes=classes)
    assert r"a\_b \& 5\% \textless{}x\textgreater{}\textbar{}\$" in as_latex([table])
    assert r"a\_b \& 5% \<x\>\|\$" in as_markdown([table])

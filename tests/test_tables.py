import csv
import io
from functools import partial

import pandas as pd
import pytest
from simulation import evidence_of, stored_outcome

from pcbbench.papers.paper import load_paper
from pcbbench.reporting.evidence import Outcome
from pcbbench.reporting.formats import FORMATS, as_csv, as_latex, as_markdown, as_text
from pcbbench.reporting.leakage import build_leakage
from pcbbench.reporting.page.report import Chapter, render
from pcbbench.reporting.plots.leakage import leakage_plot
from pcbbench.reporting.plots.table import table_plot
from pcbbench.reporting.sheet import build_sheet

CONTRACT = "model status fidelity dataset split profile budget seeds precision recall map50 map50_95 f1 fps params"


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    return partial(stored_outcome, tmp_path_factory.mktemp("runs"))


def sheet(number, outcomes, **conditions):
    return build_sheet(load_paper("aeb").table(number), evidence_of(outcomes, **conditions))


def read(sheet, index="model"):
    return pd.read_csv(io.StringIO(as_csv([sheet]))).set_index(index)


def map50(outcome):
    return 100 * sum(each.overall.map50 for each in outcome.evaluations) / len(outcome.evaluations)


def test_every_row_is_present_and_printed_values_stay_apart(outcome):
    table = sheet(2, {"yolo-aeb": (two := outcome(0.5, 0.7)), "yolov8n": Outcome(failure="out of memory")})
    assert list(table.frame.columns[:17]) == [*CONTRACT.split(), "gflops", "size_mb"]
    rows = read(table)
    assert rows.status.value_counts().to_dict() == {"not run": 12, "ok": 1, "failed": 1}
    row = rows.loc["yolo-aeb"]
    assert [row.seeds, row.map50, row.paper_map50] == [2, round(map50(two), 4), 97]
    assert row.map50_low < row.map50 < row.map50_high and row.interval == "images and seeds"
    assert rows.drop("yolo-aeb")[["precision", "recall", "map50", "map50_low", "f1", "fps"]].isna().all(axis=None)
    assert f"{row.map50:.1f} ±{row.map50 - row.map50_low:.1f} (97.0)" in as_text([table])
    assert "- (88.6)" in as_text([table]) and "yolov8n: out of memory" in as_text([table])


@pytest.mark.parametrize("render", [*FORMATS.values(), lambda sheets: table_plot(sheets[0]).get_suptitle()])
def test_partial_and_other_data_are_marked_everywhere(render, outcome):
    text = " ".join(render([sheet(3, {"yolo-aeb": outcome(0.5)}, images=117)]).split())
    assert "117 of 693" in text and "the paper used deeppcb" in text


def test_a_table_states_its_leak(outcome):
    table = sheet(2, {"yolo-aeb": outcome(0.5)})
    assert "25.0% have a copy in training, and 50.0% their board" in as_text([table])
    assert read(table).loc["yolo-aeb", ["leak_copies", "leak_boards"]].tolist() == [25, 50]


def test_classes_find_their_rows_in_either_dataset(outcome):
    classes = ("open", "spur", "pin-hole")
    rows = read(sheet(1, {"yolo-aeb": outcome(0.4, classes=classes)}, dataset="deeppcb", classes=classes), "class")
    assert rows.index[rows.status == "ok"].tolist() == ["Open circuit", "Spur", "pin-hole", "All"]
    assert len(rows) == 8 and pd.isna(rows.paper_map50["pin-hole"])


def test_rows_with_one_seed_are_named(outcome):
    text = as_text([sheet(2, {"yolo-aeb": outcome(0.5, 0.7), "yolov8n": outcome(0.6)})])
    assert "leave out the noise between seeds: yolov8n." in text and "Means over 2 seeds: yolo-aeb." in text


def test_the_best_measured_value_is_bold(outcome):
    table = sheet(2, {"yolo-aeb": outcome(-1), "yolov8n": outcome(2)})
    best = f"{read(table).map50['yolov8n']:.1f}"
    assert as_latex([table]).count(r"\textbf") == 5 and rf"\textbf{{{best}}} $\pm$" in as_latex([table])
    assert f"**{best}** ±" in as_markdown([table])


def test_an_ablation_finds_the_module_that_matters(outcome):
    rows = load_paper("aeb").table(4).rows
    outcomes = {row.model: outcome(1.5 if row.switches[1] == "yes" else 0.3) for row in rows}
    table = sheet(4, outcomes)
    effects = table.effects.query("score == 'map50'").set_index("effect")
    gain = map50(outcomes["yolo-aeb"]) - map50(outcomes["yolov10n"])
    assert effects.points.tolist() == pytest.approx([0, gain, 0, 0, 0, 0, 0], abs=0.01)
    assert effects.index[effects.excludes_zero].tolist() == ["EASPP"]
    assert effects.paper_points["AMBA"] == pytest.approx(
        (91.7 + 90.5 + 90.7 + 97 - 91.2 - 91.7 - 92.3 - 91.6) / 4, abs=0.01
    )
    assert "AMBA × EASPP × BiFPN +0.0" in as_text([table])
    assert sheet(4, {"yolo-aeb": outcome(1.5)}).effects.empty


def test_leakage_is_the_paired_gain_over_the_clean_arm(outcome):
    runs = {"neither": outcome(0), "boards": outcome(0, seed=1), "copies": outcome(2)}
    leakage = build_leakage({arm: evidence_of({"yolov10n": run}) for arm, run in runs.items()})
    rows = leakage.frame.set_index("in_training")
    assert rows.map50_gain["copies"] == pytest.approx(map50(runs["copies"]) - map50(runs["neither"]), abs=0.01)
    assert rows.map50_gain_low["boards"] < 0 < rows.map50_gain_high["boards"] < rows.map50_gain_low["copies"]
    assert "augmented copies of them" in leakage.as_text() and len(leakage_plot(leakage).axes) == 2


def test_names_stay_text(outcome):
    classes = ("a_b & 5% <x>|$", "=1+1", "[red]\x1b[2J")
    table = sheet(1, {"yolo-aeb": outcome(0.45, classes=classes)}, classes=classes)
    assert r"a\_b \& 5\% \textless{}x\textgreater{}\textbar{}\$" in as_latex([table]) and "\n{}[red]" in as_latex(
        [table]
    )
    assert r"a\_b \& 5% \<x\>\|\$" in as_markdown([table])
    assert "a_b & 5% <x>|$" in as_text([table]) and r"[red]\x1b[2J" in as_text([table])
    assert [row["class"] for row in csv.DictReader(io.StringIO(as_csv([table])))][6:8] == [classes[0], "'=1+1"]
    table.evidence.outcomes.clear()  # they have no records
    page = render([Chapter(load_paper("aeb"), [], [table], None, [], [])])
    assert "a_b &amp; 5% &lt;x&gt;|$" in page and "<x>" not in page

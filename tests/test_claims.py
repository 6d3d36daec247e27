"""The audit of printed values, and the verdicts on them."""

import numpy as np
import pytest
from msgspec.structs import replace
from simulation import evidence_of, stored_outcome

from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.conventions import as_ultralytics
from pcbbench.papers.audit import audit
from pcbbench.papers.paper import Cumulative, Gain, Paper, Row, Table, load_paper
from pcbbench.reporting.sheet import build_sheet
from pcbbench.reporting.verdicts import verdicts
from pcbbench.runs.costs import Cost, Counts, Latency, Measurement, Size

AS_PUBLISHED = {"profile": "paper", "split": "published"}


def found(paper):
    return [(finding.check, finding.place) for finding in audit(paper)]


def test_the_slips_of_the_first_paper():
    assert found(load_paper("aeb")) == [
        ("split", "the data"),
        ("repeated row", "Table 2, rt-detr and Table 3, yolov8n"),
        ("F1", "Table 2, yolo11n"),
        ("mAP50 bound", "Table 3, yolo12n"),
        ("below the baseline", "Table 5"),
        *[("stated gain", "the text on Table 2")] * 2,
        *[("cumulative gains", f"Table 4, yolov10n-{pair}") for pair in ("amba-easpp", "amba-bifpn", "easpp-bifpn")],
        *[("stated gain", "the text on Table 5")] * 2,
    ]


def test_the_slips_of_the_second_paper():
    assert found(load_paper("gtadh")) == [
        ("split", "the data"),
        ("repeated row", "Table 2, yolo-gtadh and Table 5, yolo-gtadh"),
        ("stated gain", "the text on Figure 10"),
        ("stated gain", "the conclusion"),
    ]


@pytest.mark.parametrize("shorten", [np.round, np.floor])
def test_rounding_and_cutting_off_are_no_slips_but_a_wrong_mean_is(shorten):
    rng = np.random.default_rng(0)
    for _ in range(100):
        p, r = (np.append(values, values.mean()) for values in rng.uniform(60, 100, (2, 4)))
        ap = np.append(p[:-1] * r[:-1] / 100, np.mean(p[:-1] * r[:-1] / 100))
        columns = {"precision": p, "recall": r, "map50": ap, "f1": 2 * p * r / (p + r)}
        cells = [{name: float(shorten(10 * values[n]) / 10) for name, values in columns.items()} for n in range(5)]
        rows = [Row(str(n), printed=printed, defect=("class",) * (n < 4)) for n, printed in enumerate(cells)]
        paper = Paper("own", "Own", (Table(1, "classes", "", tuple(rows)),))
        assert found(paper) == []
    rows[-1].printed["map50"] += 0.5
    assert found(paper) == [("class mean", "Table 1, 4")]


def test_any_paper_file_is_audited_and_a_bad_one_is_named(tmp_path):
    rows = "[{model: a, printed: {precision: 90.0, recall: 80.0, f1: 88.0}}]"
    (tmp_path / "own.yaml").write_text(
        f"{{id: x, name: X, tables: [{{number: 1, kind: comparison, title: t, rows: {rows}}}]}}"
    )
    assert found(load_paper(str(tmp_path / "own.yaml"))) == [("F1", "Table 1, a")]
    (tmp_path / "bad.yaml").write_text("id: x\nnmae: X\n")
    with pytest.raises(PcbbenchError, match=r"bad\.yaml.*nmae"):
        load_paper(str(tmp_path / "bad.yaml"))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    skills = {"yolov10n": 1.2, "yolov8n": 2.5, "yolo-aeb": 2.5}
    return {
        model: stored_outcome(folder, skill, skill, skill, originals=150, seed=seed)
        for seed, (model, skill) in enumerate(skills.items())
    }


def rule(runs, printed=None, claim=None, table=None, **conditions):
    """The verdict on one printed mAP50 of yolo-aeb, or on one claim."""
    rows = (Row(model="yolo-aeb", printed={"map50": printed} if printed else {}),)
    paper = replace(
        load_paper("aeb"), tables=(table or Table(2, "comparison", "", rows),), claims=(claim,) * bool(claim)
    )
    evidence = evidence_of(runs, **AS_PUBLISHED | conditions)
    [verdict] = verdicts(paper, lambda table: build_sheet(table, evidence))
    return verdict


def test_a_printed_score_is_ruled_on_by_its_interval(runs):
    middling = {"yolo-aeb": runs["yolov10n"]}
    _, low, high = np.multiply(evidence_of(middling).estimates({"yolo-aeb": 1}).intervals[""]["map50"], 100)
    rulings = [rule(middling, round(printed, 2)).verdict for printed in (low - 5, low + 1.9, high, 99.9)]
    assert rulings == ["reproduced", "reproduced", "inconclusive", "not reproduced"]
    assert {"random initial weights", "our rebuilding of yolo-aeb"} <= {*rule(middling, 50).assumed}


def test_a_shortfall_by_our_method_alone_settles_nothing(runs, monkeypatch):
    def generous(matches, older):
        overall, classes = as_ultralytics(matches)
        return replace(overall, map50=0.99 if older else overall.map50), classes

    monkeypatch.setattr("pcbbench.reporting.verdicts.as_ultralytics", generous)
    verdict = rule({"yolo-aeb": runs["yolov10n"]}, 99.0)
    assert verdict.verdict == "inconclusive" and "by our method alone" in verdict.reason


@pytest.mark.parametrize(
    "rival, points, expected",
    [
        ("yolov10n", 5, "reproduced"),
        ("yolov10n", 30, "not reproduced"),
        ("yolov8n", 0.1, "inconclusive"),
        ("yolov8n", 5.8, "not reproduced"),
    ],
)
def test_a_gain_is_ruled_on_by_the_paired_difference(runs, rival, points, expected):
    assert rule(runs, claim=Gain("yolo-aeb", (rival,), "map50", points, table=2)).verdict == expected


@pytest.mark.parametrize("order, expected", [(1, "reproduced"), (-1, "not reproduced")])
def test_a_module_that_harms_refutes_cumulative_gains(runs, order, expected):
    rows = tuple(
        Row(model=m, switches=(on,)) for m, on in zip(["yolov10n", "yolo-aeb"][::order], ["no", "yes"], strict=True)
    )
    table = Table(4, "ablation", "", rows, switches=("A",))
    assert rule(runs, claim=Cumulative("map50", table=4), table=table).verdict == expected


@pytest.mark.parametrize(
    "other", [{"profile": "quick"}, {"split": "by-board"}, {"dataset": "deeppcb"}, {"images": 117}]
)
def test_only_the_papers_own_setting_rules_on_accuracy(runs, other):
    assert rule(runs, 50, **other).verdict == "not tested"


def test_one_seed_settles_nothing(tmp_path):
    assert rule({"yolo-aeb": stored_outcome(tmp_path, 0)}, 99.0).verdict == "inconclusive"


def test_sizes_need_no_training():
    evidence = evidence_of({}, paper="gtadh")
    models = {"yolo-gtadh": 4_400_000, "yolov8s": 11_100_000, "faster-rcnn": 28_000_000, "yolov8-swin": 9_000_000}
    evidence.counts = Counts(
        "",
        {
            "head": 100,
            "gtadh-head": 36,
            **{
                f"{kind}-{width}": count
                for width in (64, 128, 256, 512)
                for kind, count in (("c2f", 10), ("c2f-irmb", 9))
            },
        },
        models,
    )
    ruled = verdicts(evidence.paper, lambda table: build_sheet(table, evidence))
    assert {each.claim: each.verdict for each in ruled if each.verdict != "not tested"} == {
        "yolo-gtadh is 60% smaller than yolov8s (the conclusion)": "reproduced",
        "head: Saving, % 60": "reproduced",
        "all: Saving, % 50": "not reproduced",
        "faster-rcnn: Size, MB 108": "reproduced",
        "yolov8-swin: Size, MB 66.7": "not reproduced",
        "yolo-gtadh: Size, MB 8.9": "reproduced",
    }


@pytest.mark.parametrize(
    "hardware, fps, expected",
    [
        ("a CPU", 70, "reproduced"),
        ("a CPU", 20, "inconclusive"),
        ("NVIDIA GeForce RTX 4060; a CPU", 20, "not reproduced"),
    ],
)
def test_a_speed_falls_short_only_on_the_papers_gpu(runs, hardware, fps, expected):
    evidence, latency = evidence_of(runs), Latency(1000 / fps, 0)
    costs = {runs["yolo-aeb"].folders[0].path.name: Cost(Size(1, 1), latency, latency)}
    evidence.measurement = Measurement("", "", "", hardware, costs)
    paper = replace(evidence.paper, tables=(Table(2, "comparison", "", ()),), claims=evidence.paper.claims[3:4])
    assert [each.verdict for each in verdicts(paper, lambda table: build_sheet(table, evidence))] == [expected]

"""The rows of each kind of table. Printed values go only into columns named `paper_*`."""

from collections.abc import Mapping

from pcbbench.evaluation.intervals import OVERALL, Estimates, Interval
from pcbbench.evaluation.metrics import Scores
from pcbbench.models.registry import find_model
from pcbbench.papers.paper import Row, Table
from pcbbench.reporting.evidence import Evidence

Cells = dict[str, object]

SCORES = Scores.__struct_fields__
CONDITIONS = ("dataset", "split", "profile", "budget")
MODEL_COLUMNS = (
    *("model", "status", "fidelity", *CONDITIONS, "seeds", *SCORES, "fps", "params", "gflops", "size_mb"),
    *("network_fps", "latency_ms", "latency_p95_ms", "network_ms", "network_p95_ms", "runtime", "hardware"),
    *(f"{score}_{end}" for score in SCORES for end in ("low", "high")),
    *("interval", "uses_template"),
)
DATA_COLUMNS = ("completeness", "leak_copies", "leak_boards")
EXTERNAL = "external"
OK, NOT_RUN, FAILED = "ok", "not run", "failed"
STALE = "out of date: its data, recipe or code has changed since it ran"
DECIMALS = 4  # tables round these again: with two, 95.646 would show as 95.7


def model_rows(table: Table, evidence: Evidence) -> list[Cells]:
    others = [*(model for model, outcome in evidence.outcomes.items() if outcome.extra), *evidence.external]
    extras = [Row(model=model) for model in others if table.kind == "comparison" and model not in table.models]
    return [
        _model_cells(row, evidence) | dict(zip(table.switches, row.switches, strict=True))
        for row in (*table.rows, *extras)
    ]


def class_rows(table: Table, evidence: Evidence) -> list[Cells]:
    """The paper's classes, then any others that the data has, then the overall row."""
    *printed, overall = table.rows
    classes = evidence.facts.classes if evidence.facts else ()
    others = [name for name in classes if not any(name in row.defect for row in printed)]
    rows = [*printed, *(Row(name, overall.model, defect=(name,)) for name in others), overall]
    return [_model_cells(row, evidence) | {"class": row.name} for row in rows]


def part_rows(table: Table, evidence: Evidence) -> list[Cells]:
    rows = []
    for row in table.rows:
        cells = {"part": row.name, "status": NOT_RUN, **condition_cells(evidence), **_printed(row)}
        if evidence.facts:
            cells |= {"status": OK, **evidence.facts.counts[row.name]}
        rows.append(cells)
    return rows


def module_rows(table: Table, evidence: Evidence) -> list[Cells]:
    """A name stands for that module, or for the sum over all its widths."""

    modules = evidence.counts.modules if evidence.counts else {}

    def params(name: str) -> int:
        return sum(count for key, count in modules.items() if name in (key, key.rstrip("-0123456789")))

    rows = []
    for row in table.rows:
        cells = {"module": row.name, "status": NOT_RUN, **_printed(row)}
        if evidence.counts:
            stock, proposed = map(params, row.modules)
            saving = percent(1 - proposed / stock)
            cells |= {"status": OK, "stock_params": stock, "proposed_params": proposed, "saving": saving}
        rows.append(cells)
    return rows


def _model_cells(row: Row, evidence: Evidence) -> Cells:
    outcome = evidence.outcome(row.model)
    fidelity = EXTERNAL if row.model in evidence.external else find_model(row.model).fidelity
    cells = {"model": row.model, "fidelity": fidelity, **condition_cells(evidence), **_printed(row)}
    if outcome.failure:
        return cells | {"status": FAILED, "note": outcome.failure}
    if not outcome.is_measured:
        return cells | {"status": NOT_RUN, "note": STALE if outcome.stale else ""}
    estimates = evidence.estimates({row.model: 1})
    name = next((name for name in row.defect or [OVERALL] if name in estimates.intervals), None)
    if name is None:
        return cells | {"status": NOT_RUN, "note": "the test images have no such defect"}
    cells |= {"status": OK, "seeds": len(outcome.folders), **interval_cells(estimates.intervals[name])}
    cells["interval"] = interval_kind(estimates)
    if fidelity == EXTERNAL:
        note = f"external predictions; precision and recall at confidence {outcome.evaluations[0].threshold:g}"
        unknown = dict.fromkeys(("profile", "budget", "seeds", "leak_copies", "leak_boards"))
        return cells | unknown | {"note": note}
    if find_model(row.model).uses_template:
        cells |= {"uses_template": "yes", "note": "it sees a defect-free template of each board as well"}
    return cells | _cost_cells(row.model, evidence)


def interval_kind(estimates: Estimates) -> str:
    return "images and seeds" if estimates.covers_seeds else "images"


def interval_cells(intervals: Mapping[str, Interval]) -> Cells:
    ends = ("", "_low", "_high")
    return {name + end: percent(at) for name, each in intervals.items() for end, at in zip(ends, each, strict=True)}


def _cost_cells(model: str, evidence: Evidence) -> Cells:
    cost = evidence.cost(model)
    if not cost or not evidence.measurement:
        return {}
    figures = {
        "fps": 1000 / cost.end_to_end.median,
        "params": cost.size.params,
        "gflops": cost.size.gflops,
        "size_mb": cost.size.size_mb,
        "network_fps": 1000 / cost.network.median,
        "latency_ms": cost.end_to_end.median,
        "latency_p95_ms": cost.end_to_end.p95,
        "network_ms": cost.network.median,
        "network_p95_ms": cost.network.p95,
    }
    machine: Cells = {"runtime": evidence.measurement.runtime, "hardware": evidence.measurement.hardware}
    return {name: round(figure, DECIMALS) for name, figure in figures.items()} | machine


def condition_cells(evidence: Evidence) -> Cells:
    cells = {name: getattr(evidence.setting, name) for name in CONDITIONS}
    if not (facts := evidence.facts):
        return cells | dict.fromkeys(DATA_COLUMNS)
    data = (
        facts.coverage,
        percent(facts.leak.copies),
        None if facts.leak.boards is None else percent(facts.leak.boards),
    )
    return cells | dict(zip(DATA_COLUMNS, data, strict=True))


def _printed(row: Row) -> Cells:
    return {f"paper_{name}": value for name, value in row.printed.items()}


def percent(fraction: float) -> float:
    return round(100 * fraction, DECIMALS)

"""The rows of each kind of table. Printed values go only into columns named `paper_*`."""

from collections.abc import Sequence
from statistics import fmean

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
)
OK, NOT_RUN, FAILED = "ok", "not run", "failed"
STALE = "out of date: its data, recipe or code has changed since it ran"


def model_rows(table: Table, evidence: Evidence) -> list[Cells]:
    extras = [Row(model=model) for model, outcome in evidence.outcomes.items() if outcome.extra]
    extras = [row for row in extras if table.kind == "comparison" and row.model not in table.models]
    return [
        _model_cells(row, evidence) | dict(zip(table.switches, row.switches, strict=True))
        for row in (*table.rows, *extras)
    ]


def class_rows(table: Table, evidence: Evidence) -> list[Cells]:
    """The paper's classes, then any others that the data has, then the overall row."""
    *printed, overall = table.rows
    classes = evidence.split.classes if evidence.split else ()
    others = [name for name in classes if not any(name in row.defect for row in printed)]
    rows = [*printed, *(Row(name, overall.model, defect=(name,)) for name in others), overall]
    return [_model_cells(row, evidence) | {"class": row.name} for row in rows]


def part_rows(table: Table, evidence: Evidence) -> list[Cells]:
    rows = []
    for row in table.rows:
        cells = {"part": row.name, "status": NOT_RUN, **_conditions(evidence), **_printed(row)}
        if evidence.split:
            parts = evidence.split.parts
            samples = [sample for part in parts if row.name in (part, "all") for sample in parts[part]]
            cells |= {
                "status": OK,
                "images": len(samples),
                "originals": len({sample.original for sample in samples}),
                "boxes": sum(len(sample.boxes) for sample in samples),
            }
        rows.append(cells)
    return rows


def module_rows(table: Table, evidence: Evidence) -> list[Cells]:
    """A name stands for that module, or for the sum over all its widths."""

    def params(name: str) -> int:
        return sum(count for key, count in evidence.module_params.items() if name in (key, key.rstrip("-0123456789")))

    rows = []
    for row in table.rows:
        cells = {"module": row.name, "status": NOT_RUN, **_printed(row)}
        if evidence.module_params:
            stock, proposed = map(params, row.modules)
            saving = _percent([1 - proposed / stock])
            cells |= {"status": OK, "stock_params": stock, "proposed_params": proposed, "saving": saving}
        rows.append(cells)
    return rows


def _model_cells(row: Row, evidence: Evidence) -> Cells:
    outcome = evidence.outcome(row.model)
    cells = {"model": row.model, "fidelity": find_model(row.model).fidelity, **_conditions(evidence), **_printed(row)}
    if outcome.failure:  # a mean over the seeds that survived would flatter the model
        return cells | {"status": FAILED, "note": outcome.failure}
    if not outcome.evaluations:
        return cells | {"status": NOT_RUN, "note": STALE if outcome.stale else ""}
    scores = [evaluation.overall for evaluation in outcome.evaluations]
    if row.defect:
        per_class = [evaluation.per_class for evaluation in outcome.evaluations]
        scores = [classes[name] for classes in per_class for name in row.defect if name in classes]
    if not scores:
        return cells | {"status": NOT_RUN, "note": "the test images have no such defect"}
    means = {name: _percent([getattr(seed, name) for seed in scores]) for name in SCORES}
    return cells | {"status": OK, "seeds": len(scores)} | means | _cost_cells(row.model, evidence)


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
    return {name: round(figure, 2) for name, figure in figures.items()} | machine


def _conditions(evidence: Evidence) -> Cells:
    cells = {name: getattr(evidence.setting, name) for name in CONDITIONS}
    return cells | {"completeness": evidence.dataset.coverage if evidence.dataset else None}


def _printed(row: Row) -> Cells:
    return {f"paper_{name}": value for name, value in row.printed.items()}


def _percent(fractions: Sequence[float]) -> float:
    return round(100 * fmean(fractions), 2)

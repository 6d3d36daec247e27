"""`pcbbench line`."""

import json
from statistics import fmean
from typing import Any

import typer
from tabulate import tabulate

from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.line import LineFigures, line_figures
from pcbbench.evaluation.matches import Matches
from pcbbench.pipeline.library import Library
from pcbbench.reporting.runs import finished

HEADINGS = {
    **{"model": "model", "threshold": "threshold", "val_recall": "validation recall", "misses": "misses"},
    **{"false_calls_per_board": "false calls per board", "clean_boards_flagged": "clean boards flagged", "fps": "FPS"},
}


def print_line(library: Library, recall: float, as_json: bool) -> None:
    """Of the best setting that has results, with the models of all papers."""
    if not 0 < recall <= 1:
        raise PcbbenchError("--recall must be above 0, and at most 1")
    measured = [evidence for evidence in library.ranked() if finished(evidence, evidence.outcomes)]
    if not measured:
        raise PcbbenchError("no model is measured on this data; train some with `pcbbench run-all`")
    best, rows = measured[0], dict[str, dict[str, Any]]()
    for evidence in (each for each in measured if (each.conditions, each.facts) == (best.conditions, best.facts)):
        for model, outcome in finished(evidence, evidence.outcomes).items():
            parts = [[Matches.load(folder.matches(part)) for part in ("val", "test")] for folder in outcome.folders]
            seeds = [line_figures(validation, test, recall) for validation, test in parts]
            means = {name: fmean(getattr(seed, name) for seed in seeds) for name in LineFigures._fields}
            fps = 1000 / cost.end_to_end.median if (cost := evidence.cost(model)) else None
            rows.setdefault(model, {"model": model, **means, "fps": fps, "seeds": len(seeds)})
    ranked = sorted(rows.values(), key=lambda row: (row["misses"], row["false_calls_per_board"]))
    if as_json:
        typer.echo(json.dumps({"conditions": best.conditions, "recall": recall, "models": ranked}, indent=2))
        return
    table = [[row[name] for name in HEADINGS] for row in ranked]
    typer.echo(
        f"On {best.conditions}: {means['defects']:,.0f} test defects, {means['clean_boards']:,.0f} clean boards\n"
    )
    typer.echo(
        tabulate(table, list(HEADINGS.values()), floatfmt=("", ".3f", ".3f", "g", ".2f", "g", ".1f"), missingval="-")
    )
    typer.echo(
        f"A model that cannot reach a recall of {recall:g} is shown at its highest. Figures are means over seeds."
    )

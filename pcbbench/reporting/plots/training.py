"""Validation scores and losses over the course of training, for the baseline and the proposed model."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from pcbbench.files import read_json
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.formats import COLUMNS
from pcbbench.reporting.plots.pair import line_legend, line_style
from pcbbench.reporting.plots.style import COLUMN, canvas
from pcbbench.reporting.runs import conditions, finished_pair

History = list[dict[str, float]]

SCORES = ("precision", "recall", "map50", "map50_95")
MOST_MARKERS = 12  # a curve with no more points than this shows each
SEEDS = "a line for each seed"


def training_plot(evidence: Evidence) -> Figure:
    histories = _histories(evidence)
    figure = canvas("Validation scores during training", conditions(evidence, histories, SEEDS), COLUMN, 2.8)
    panels = figure.subplots(2, 2, sharex=True, sharey=True)
    for panel, name in zip(panels.flat, SCORES, strict=True):
        _draw(panel, evidence, histories, f"val_{name}", 100)
        panel.set(title=f"{COLUMNS[name].heading}, %", ylim=(0, 100), xlabel="Step")
        panel.label_outer()
    line_legend(figure, evidence)
    return figure


def loss_plot(evidence: Evidence) -> Figure:
    histories = _histories(evidence)
    names = list(dict.fromkeys(name for seeds in histories.values() for name in seeds[0][0] if name.endswith("_loss")))
    height = 0.55 + 0.85 * len(names)
    figure = canvas("Training losses, weighted, per image", conditions(evidence, histories, SEEDS), COLUMN, height)
    panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
    for panel, name in zip(panels, names, strict=True):
        _draw(panel, evidence, histories, name, 1)
        panel.set(ylabel=name.replace("_", " "), ylim=(0, None))
    panels[-1].set_xlabel("Step")
    figure.align_ylabels()
    line_legend(figure, evidence)
    return figure


def _histories(evidence: Evidence) -> dict[str, list[History]]:
    outcomes = finished_pair(evidence).items()
    return {model: [read_json(folder.history, History) for folder in outcome.folders] for model, outcome in outcomes}


def _draw(panel: Axes, evidence: Evidence, histories: Mapping[str, Sequence[History]], name: str, unit: int) -> None:
    for model, seeds in histories.items():
        for history in seeds:
            rows = [row for row in history if name in row]
            steps, values = [row["step"] for row in rows], [row[name] * unit for row in rows]
            marker = "o" if len(rows) <= MOST_MARKERS else ""
            panel.plot(steps, values, marker=marker, ms=2.5, lw=1, clip_on=False, **line_style(evidence, model))
    panel.set_xlim(0, 1.04 * max(seeds[0][-1]["step"] for seeds in histories.values()))
    panel.xaxis.set(major_locator=MaxNLocator(4, integer=True), major_formatter=EngFormatter(sep=""))
    panel.grid()

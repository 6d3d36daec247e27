"""Precision-recall curves and AP of each class, for the baseline and the proposed model."""

import math

import numpy as np
from matplotlib.figure import Figure

from pcbbench.evaluation.metrics import RECALLS, precision_curve
from pcbbench.reporting.evidence import Evidence, Outcome
from pcbbench.reporting.plots.pair import line_legend, line_style, role
from pcbbench.reporting.plots.style import COLUMN, SMALL, canvas, model_colour, spoken
from pcbbench.reporting.runs import conditions, finished_pair

ALL = "all classes"
PER_ROW = 3
SEEDS = "means over seeds"
AP_TITLES = {"map50": "AP50, %", "map50_95": "AP50-95, %"}


def precision_recall_plot(evidence: Evidence) -> Figure:
    pair, classes = finished_pair(evidence), _scored_classes(evidence)
    rows = math.ceil(len(classes) / PER_ROW)
    figure = canvas("Precision against recall at IoU 0.5", conditions(evidence, pair, SEEDS), COLUMN, 2 + 1.1 * rows)
    grid = figure.add_gridspec(1 + rows, PER_ROW, height_ratios=[1.6] + [1] * rows)
    cells = [grid[0, :], *(grid[PER_ROW + index] for index in range(len(classes)))]
    curves = {model: _curves(outcome, classes) for model, outcome in pair.items()}
    for index, (cell, name) in enumerate(zip(cells, [ALL, *classes], strict=True)):
        panel = figure.add_subplot(cell, title=spoken(name), xlim=(0, 102), ylim=(-2, 103))
        for model in pair:
            panel.plot(100 * RECALLS, 100 * curves[model][index], **line_style(evidence, model))
        panel.set(xticks=(0, 50, 100), yticks=(0, 50, 100), ylabel="Precision, %" if cell.is_first_col() else "")
        panel.set_xlabel("Recall, %" if cell.is_last_row() else "")
        panel.tick_params(labelleft=cell.is_first_col())
        panel.grid()
    line_legend(figure, evidence)
    return figure


def class_ap_plot(evidence: Evidence) -> Figure:
    pair, classes = finished_pair(evidence), _scored_classes(evidence)
    places, thickness = np.arange(len(classes) + 1), 0.8 / len(pair)
    figure = canvas("Average precision by class", conditions(evidence, pair, SEEDS), COLUMN, 0.7 + 0.27 * len(places))
    panels = figure.subplots(1, len(AP_TITLES), sharey=True)
    for panel, (name, title) in zip(panels, AP_TITLES.items(), strict=True):
        for index, (model, outcome) in enumerate(pair.items()):
            seeds = [[*map(seed.per_class.get, classes), seed.overall] for seed in outcome.evaluations]
            values = 100 * np.mean([[getattr(scores, name) for scores in seed] for seed in seeds], axis=0)
            centres = places - 0.4 + (index + 0.5) * thickness
            colour = model_colour(evidence.paper, model)
            bars = panel.barh(centres, values, thickness, color=colour, label=role(evidence, model))
            panel.bar_label(bars, fmt="%.1f", padding=1.5, size=SMALL)
        panel.set(title=title, xlim=(0, 122), xticks=(0, 50, 100))  # with room for the value of a full bar
        panel.spines.bottom.set_bounds(0, 100)
        panel.tick_params(axis="y", length=0)
    panels[0].set_yticks(places, [*map(spoken, classes), ALL])
    panels[0].set_ylim(len(places) - 0.4, -0.6)
    figure.legend(handles=panels[0].containers, loc="outside lower center", ncols=2)
    return figure


def _scored_classes(evidence: Evidence) -> list[str]:
    """Those that the test images have."""
    return list(next(iter(finished_pair(evidence).values())).evaluations[0].per_class)


def _curves(outcome: Outcome, classes: list[str]) -> np.ndarray:
    """(1 + classes, RECALLS): the mean of the classes' curves, whose area is mAP50, and then each of them."""
    seeds = outcome.matches()
    labels = [seeds[0].classes.tolist().index(name) for name in classes]
    curves = np.mean([[precision_curve(matches, label)[0] for label in labels] for matches in seeds], axis=0)
    return np.vstack([curves.mean(axis=0), curves])

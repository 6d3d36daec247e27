"""Each model's score after each of the three trainings."""

import numpy as np
from matplotlib.figure import Figure

from pcbbench.reporting.formats import COLUMNS
from pcbbench.reporting.leakage import MEANINGS, SHOWN, Leakage
from pcbbench.reporting.plots.style import PAGE, canvas, footnote

MARKERS = "os^Dv"


def leakage_plot(leakage: Leakage) -> Figure:
    models = list(leakage.frame.groupby("model", sort=False))
    figure = canvas(leakage.title, leakage.conditions, PAGE, 1.5 + 0.15 * len(models))
    panels, places = figure.subplots(1, len(SHOWN), sharey=True), np.arange(len(MEANINGS))
    for panel, score in zip(panels, SHOWN, strict=True):
        for number, (model, rows) in enumerate(models):
            value, low, high = rows[[score, f"{score}_low", f"{score}_high"]].to_numpy(float).T
            offset, marker = 0.6 * ((number + 0.5) / len(models) - 0.5), MARKERS[number % len(MARKERS)]
            panel.errorbar(value, places + offset, xerr=[value - low, high - value], fmt=marker, ms=3.5, label=model)
        panel.set(xlabel=f"{COLUMNS[score].heading}, %", xlim=(0, 100), ylim=(len(places) - 0.5, -0.5))
        panel.grid(axis="x")
    panels[0].set_yticks(places, MEANINGS.values())
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    footnote(figure, " ".join(["Lines are 95% intervals.", *leakage.notes[1:]]))
    return figure

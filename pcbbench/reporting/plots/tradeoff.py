"""Accuracy against speed, and against operations, of every measured model."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from pcbbench.papers.paper import Row, Table
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.plots.labels import label_points
from pcbbench.reporting.plots.style import COLUMN, OTHER, canvas, footnote, model_colour
from pcbbench.reporting.runs import conditions
from pcbbench.reporting.sheet import build_sheet

COSTS = {"fps": ("speed", "Images per second"), "gflops": ("operations", "GFLOPs at 640 × 640 px")}


def costed_models(evidence: Evidence) -> pd.DataFrame:
    """The table row of each model whose costs are measured."""
    rows = tuple(Row(model=model) for model in sorted(evidence.outcomes))
    return build_sheet(Table(0, "comparison", "", rows), evidence).frame.dropna(subset=list(COSTS))


def tradeoff_plot(evidence: Evidence, cost: str) -> Figure:
    frame, (subject, axis) = costed_models(evidence), COSTS[cost]
    points = frame[[cost, "map50"]].to_numpy(float)
    colours = [model_colour(evidence.paper, model) for model in frame.model]
    height = 2.2 + 0.055 * len(frame)
    figure = canvas(
        f"Accuracy against {subject}", conditions(evidence, frame.model, "means over seeds"), COLUMN, height
    )
    panel = figure.subplots()
    panel.scatter(
        frame[cost], frame.map50, s=14, c=colours, edgecolors="white", linewidths=0.4, zorder=3, clip_on=False
    )
    (cheapest, worst), (dearest, best) = np.min(points, axis=0), np.max(points, axis=0)
    room = max(0.15 * (best - worst), 2)
    factor = max((dearest / cheapest) ** 0.25, 1.3)  # room for names beside the outermost points
    panel.set(xscale="log", xlabel=f"{axis}, log scale", xlim=(cheapest / factor, dearest * factor))
    panel.set(ylabel="mAP50, %", ylim=(worst - room, best + room))
    panel.set_yticks([tick for tick in panel.get_yticks() if max(0, worst - room) <= tick <= min(100, best + room)])
    ticks = LogLocator(subs=(1, 2, 5)) if dearest > 4 * cheapest else MaxNLocator(5)
    panel.xaxis.set(major_locator=ticks, minor_locator=NullLocator(), major_formatter="{x:g}")
    panel.grid()
    if cost == "fps" and evidence.measurement:
        footnote(figure, f"Image to boxes; {evidence.measurement.runtime}; {evidence.measurement.hardware}.")
    inks = ["black" if colour == OTHER else colour for colour in colours]
    label_points(figure, panel, points, list(frame.model), inks)
    return figure

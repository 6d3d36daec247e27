"""ARA's weights by class. YOLO-AEB section 3.2.1 claims that point defects raise α, and line defects β."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pcbbench.reporting.plots.style import COLUMN, OTHER, PALETTE, SMALL, canvas, footnote, spoken

# As the paper sorts them, under each dataset's names.
SHAPES = {
    **dict.fromkeys(("missing_hole", "mouse_bite", "mousebite", "spur"), "point"),
    **dict.fromkeys(("open_circuit", "open", "short", "spurious_copper", "copper"), "line"),
}
COLOURS = {"point": PALETTE[2], "line": PALETTE[3], "other": OTHER}
BRANCHES = ("α, channel", "β, width", "γ, context")
CLAIMS = ("claimed: above 0", "claimed: below 0", "")
AMBAS = ("backbone", "EASPP, undilated", "EASPP, dilation 2", "EASPP, dilation 4", "EASPP, dilation 6")


def branch_weights_plot(conditions: str, model: str, weights: Mapping[str, np.ndarray], side: int) -> Figure:
    """`weights` has (crops, AMBAS, BRANCHES) for each class."""
    shapes = {name: shape for shape in COLOURS for name in weights if SHAPES.get(name, "other") == shape}
    point, line = (
        [crop for name in shapes if shapes[name] == shape for crop in weights[name]] for shape in ("point", "line")
    )
    comparable = min(len(point), len(line)) > 1
    height = 0.7 + 0.17 * len(shapes) + 1.4 * comparable
    figure = canvas(f"ARA's learned weights in {model}", conditions, COLUMN, height)
    panels = figure.subplots(1 + comparable, len(BRANCHES), sharey="row", squeeze=False)
    for branch, panel in enumerate(panels[0]):
        _spread(
            panel, [100 * weights[name][:, 0, branch] for name in shapes], [*map(COLOURS.__getitem__, shapes.values())]
        )
        panel.set_title(BRANCHES[branch])
    labels = [f"{spoken(name)} ({shape}, {len(weights[name])})" for name, shape in shapes.items()]
    _name_rows(panels[0], labels, "Weight in the backbone's AMBA, %")
    note = (
        f"ARA weighs whole images, and images mix classes, so it is given {side} px test crops centred on single "
        "defects (number in brackets). Boxes: quartiles; whiskers: range."
    )
    if comparable:
        _contrast(panels[1], 100 * np.array(point), 100 * np.array(line))
        note += " Below: every AMBA's difference of means, with two standard errors over crops."
    footnote(figure, note)
    return figure


def _spread(panel: Axes, classes: list[np.ndarray], colours: list[str]) -> None:
    places = range(len(classes))
    least, lower, median, upper, most = np.transpose([np.percentile(values, range(0, 101, 25)) for values in classes])
    panel.hlines(places, least, most, colours, lw=0.7)
    panel.hlines(places, lower, upper, colours, lw=5)
    panel.plot(median, places, "|", color="black", ms=5, mew=0.8)


def _contrast(panels: np.ndarray, point: np.ndarray, line: np.ndarray) -> None:
    difference = point.mean(axis=0) - line.mean(axis=0)
    error = 2 * np.sqrt(sum(crops.var(axis=0, ddof=1) / len(crops) for crops in (point, line)))
    limit = 1.1 * max((abs(difference) + error).max(), 0.1)
    for branch, panel in enumerate(panels):
        panel.axvline(0, color=OTHER, lw=0.6)
        panel.errorbar(difference[:, branch], range(len(AMBAS)), xerr=error[:, branch], fmt="ko", ms=2.5, lw=0.7)
        panel.set_title(CLAIMS[branch], size=SMALL)
        panel.set_xlim(-limit, limit)
    _name_rows(panels, list(AMBAS), "Point minus line defects, points")


def _name_rows(panels: np.ndarray, labels: list[str], axis: str) -> None:
    panels[0].set_yticks(range(len(labels)), labels)
    panels[0].set_ylim(len(labels) - 0.4, -0.6)
    panels[1].set_xlabel(axis)
    for panel in panels:
        panel.xaxis.set_major_locator(MaxNLocator(2, min_n_ticks=2))
        panel.ticklabel_format(axis="x", useOffset=False)
        panel.tick_params(labelsize=SMALL)
        panel.tick_params(axis="y", length=0)
        panel.grid(axis="x")

"""Naming the points of a scatter plot so that no name covers another, or a point."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcbbench.reporting.plots.style import OTHER, SMALL

# All in points.
STEP = 2.5  # between the places that are tried
MARKER = 3  # kept free around a point
MARGIN = np.array([3.5, 0.5])  # kept free around a name
ADJACENT = 4.5  # a name further than this from its point gets a line to it
CROSSING, COVERING = 40, 1000  # a line through something, and a name over something, are as bad as this much distance


def label_points(figure: Figure, panel: Axes, points: np.ndarray, names: Sequence[str], colours: Sequence[str]) -> None:
    """Give each name the nearest free place, the most crowded first. Call it last: it fixes the figure's layout."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    scale = 72 / figure.dpi
    anchors, (low, high) = panel.transData.transform(points) * scale, panel.bbox.get_points() * scale
    grid = np.stack(np.meshgrid(*map(np.arange, low, high, (STEP, STEP), strict=True)), axis=-1).reshape(-1, 2)
    centres, halves = anchors, np.full(anchors.shape, MARKER)  # of the rectangles that are taken
    lines = np.empty((0, 2))  # spots along the lines drawn so far
    crowding = (1 / (1 + np.linalg.norm(anchors[:, None] - anchors, axis=2))).sum(axis=1)
    for index in np.argsort(-crowding, kind="stable"):
        anchor, colour = anchors[index], colours[index]
        text = panel.annotate(names[index], points[index], (0, 0), textcoords="offset points", size=SMALL, color=colour)
        half = np.multiply(text.get_window_extent().size, scale / 2)
        places = grid[((grid - half - MARGIN > low) & (grid + half < high)).all(axis=1)]
        ends = np.clip(anchor, places - half, places + half)
        spots = np.linspace(anchor, ends, 16, axis=1)  # (places, 16, 2)
        lengths = np.linalg.norm(ends - anchor, axis=1)
        costs = lengths + 0.05 * np.linalg.norm(places - anchor, axis=1)  # beside the point, rather than at a corner
        costs += COVERING * _inside(places, centres, halves + half + MARGIN) + CROSSING * _inside(places, lines, half)
        others = (abs(centres - anchor) > halves).any(axis=1)  # a line cannot avoid what overlaps its own point
        costs += CROSSING * _inside(spots, centres[others], halves[others]).any(axis=1)
        best = costs.argmin()
        text.set(position=places[best] - anchor, ha="center", va="center")
        centres, halves = np.vstack([centres, places[best]]), np.vstack([halves, half])
        # Beside a neighbour too, a name needs a line to say whose it is.
        if lengths[best] > ADJACENT or _inside(anchors, places[best], half + 2 * ADJACENT).sum() > 1:
            line = panel.transData.inverted().transform(spots[best, [0, -1]] / scale)
            panel.plot(*line.T, color=OTHER, lw=0.4, zorder=1, scalex=False, scaley=False)
            lines = np.vstack([lines, spots[best]])


def _inside(spots: np.ndarray, centres: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """Whether each of (..., 2) spots lies in any of the rectangles."""
    across, up = (abs(spots[..., axis, None] - centres[..., axis]) < halves[..., axis] for axis in (0, 1))
    return (across & up).any(axis=-1)

"""Boards and boxes in a grid of panels. Coordinates are pixels, counted from an image's corner."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

OUTLINE = [withStroke(linewidth=1.7, foreground="black")]  # lets a mark show on any board
CLEARANCE = 2  # px between a box and its frame, to hide none of the defect


def image_grid(figure: Figure, rows: int, columns: int) -> np.ndarray:
    frameless = {"xticks": [], "yticks": [], "frame_on": False}
    return figure.subplots(rows, columns, squeeze=False, subplot_kw=frameless, gridspec_kw={"wspace": 0, "hspace": 0})


def show(panel: Axes, values: np.ndarray, **style: Any) -> AxesImage:
    """`values` is a map, or BGR pixels."""
    height, width = values.shape[:2]
    return panel.imshow(values[..., ::-1] if values.ndim == 3 else values, extent=(0, width, height, 0), **style)


def frame_box(panel: Axes, edges: Sequence[float], colour: str) -> None:
    x1, y1, x2, y2 = np.add(edges, CLEARANCE * np.array([-1, -1, 1, 1]))
    panel.add_artist(Rectangle((x1, y1), x2 - x1, y2 - y1, fill=False, color=colour, lw=0.9, path_effects=OUTLINE))

"""Effective receptive fields, and how far each reaches."""

from collections.abc import Mapping

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from pcbbench.reporting.plots.images import show
from pcbbench.reporting.plots.style import COLUMN, SMALL, canvas, footnote

STYLES = ("--", "-.", "-")
FAINTEST = 0.01  # of the peak


def enclosed_shares(field: np.ndarray) -> np.ndarray:
    """For each r from 0, the share of a square field within r pixels of its centre, across and down."""
    offsets = abs(np.arange(len(field)) - len(field) // 2)
    return np.bincount(np.maximum.outer(offsets, offsets).ravel(), field.ravel()).cumsum()


def receptive_field_plot(conditions: str, fields: Mapping[str, np.ndarray], images: int) -> Figure:
    figure = canvas("Effective receptive field after the pyramid block", conditions, COLUMN, 1.75 + 2.9 / len(fields))
    grid = figure.add_gridspec(2, len(fields), height_ratios=(2.9 / len(fields), 1.2))
    reach = figure.add_subplot(grid[1, :], xlabel="Side of a central square, px", ylabel="Share within, %")
    tiles = [figure.add_subplot(grid[0, index], xticks=[], yticks=[]) for index in range(len(fields))]
    for tile, (name, field), style in zip(tiles, fields.items(), STYLES, strict=False):
        image = show(tile, (field / (field.max() or 1)).clip(FAINTEST), cmap="inferno", norm=LogNorm(FAINTEST, 1))
        tile.set_title(name, size=SMALL + 0.5)
        shares = enclosed_shares(field)
        sides = 2 * np.arange(len(shares)) + 1
        half = sides[np.argmax(shares >= 0.5)]
        reach.plot(sides, 100 * shares, style, label=f"{name.splitlines()[0]}: half in {half} px")
    bar = figure.colorbar(image, ax=tiles, fraction=0.03, pad=0.02, shrink=0.85)
    bar.set_ticks([FAINTEST, 0.1, 1], labels=[f"{FAINTEST:g}", "0.1", "1"], size=SMALL)
    bar.minorticks_off()
    reach.set(xlim=(0, len(field)), ylim=(0, 101))
    reach.legend(loc="lower right", fontsize=SMALL)
    reach.grid()
    footnote(
        figure,
        f"Absolute gradient of the central cell by the input, over {images} test images cut to {len(field)} px. "
        "Each map is relative to its own peak.",
    )
    return figure

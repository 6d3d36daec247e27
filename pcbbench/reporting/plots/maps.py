"""Heat maps and feature maps: a column for each class, and under the image a row for each model."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from pcbbench.reporting.exhibits import Exhibit
from pcbbench.reporting.plots.images import OUTLINE, frame_box, image_grid, show
from pcbbench.reporting.plots.style import PAGE, SMALL, canvas, footnote, spoken

COLOURS = "inferno"
TILE = 1.07  # inches
FINE_WINDOW, COARSE_WINDOW = 160, 320  # px shown around a defect: for maps at stride 8, and at stride 32


def heat_map_plot(
    conditions: str, exhibits: Sequence[Exhibit], maps: Mapping[str, Sequence[tuple[np.ndarray, float]]]
) -> Figure:
    """`maps` has, for each model and exhibit, the heat and the class's highest score."""
    figure, panels = _grid("Heat maps by class", conditions, exhibits, list(maps))
    for row, results in zip(panels[1:], maps.values(), strict=True):
        for panel, exhibit, (heat, score) in zip(row, exhibits, results, strict=True):
            show(panel, exhibit.pixels.mean(axis=2), cmap="gray", vmin=0, vmax=255)
            show(panel, heat / (heat.max() or 1), cmap=COLOURS, vmin=0, vmax=1, alpha=0.75)
            text = f"{score:.2f}"
            panel.text(0.04, 0.04, text, transform=panel.transAxes, color="white", size=SMALL, path_effects=OUTLINE)
    note = "LayerCAM of the column's class on the head's inputs. Number: that class's highest score in the image."
    return _finish(figure, panels, exhibits, FINE_WINDOW, note, own_class=True)


def feature_map_plot(
    title: str, conditions: str, exhibits: Sequence[Exhibit], maps: Mapping[str, Sequence[np.ndarray]], window: int
) -> Figure:
    figure, panels = _grid(title, conditions, exhibits, list(maps))
    for row, results in zip(panels[1:], maps.values(), strict=True):
        for panel, values in zip(row, results, strict=True):
            show(panel, (values - values.min()) / (np.ptp(values) or 1), cmap=COLOURS, vmin=0, vmax=1)
    return _finish(figure, panels, exhibits, window, "Root mean square over the channels.", own_class=False)


def _grid(title: str, conditions: str, exhibits: Sequence[Exhibit], rows: list[str]) -> tuple[Figure, np.ndarray]:
    tile = TILE * min(6 / len(exhibits), 1)
    figure = canvas(title, conditions, PAGE, 0.3 + tile * (1 + len(rows)))
    panels = image_grid(figure, 1 + len(rows), len(exhibits))
    for panel, exhibit in zip(panels[0], exhibits, strict=True):
        show(panel, exhibit.pixels)
        panel.set_title(spoken(exhibit.name))
    for panel, name in zip(panels[:, 0], ["image", *rows], strict=True):
        panel.set_ylabel(name)
    return figure, panels


def _finish(
    figure: Figure, panels: np.ndarray, exhibits: Sequence[Exhibit], window: int, note: str, own_class: bool
) -> Figure:
    for column, exhibit in zip(panels.T, exhibits, strict=True):
        boxes = exhibit.boxes[exhibit.boxes[:, 0] == exhibit.label] if own_class else exhibit.boxes
        for panel in column:
            _zoom(panel, exhibit, window)
            for box in boxes:
                frame_box(panel, box[1:], "white")
    bar = figure.colorbar(ScalarMappable(cmap=COLOURS), ax=panels, fraction=0.015, pad=0.008, shrink=0.5)
    bar.set_ticks([0, 1], labels=["low", "high"])
    footnote(
        figure,
        f"{note} Each map is computed on a whole test image and scaled to its own range. Shown: up to {window} px "
        f"around one defect of each class. Boxes: true defects{' of that class' if own_class else ''}.",
    )
    return figure


def _zoom(panel: Axes, exhibit: Exhibit, window: int) -> None:
    size = np.array(exhibit.pixels.shape[1::-1])
    side = min(window, *size)
    left, top = np.clip(exhibit.centre - side / 2, 0, size - side)
    panel.set(xlim=(left, left + side), ylim=(top + side, top))

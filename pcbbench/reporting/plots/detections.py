"""The truth beside what the baseline and the proposed model detect."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pcbbench.data.dataset import Box
from pcbbench.data.prepared import Pixels, Split
from pcbbench.evaluation.confusion import Pairing
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.exhibits import distinct_images
from pcbbench.reporting.plots.images import OUTLINE, frame_box, image_grid, show
from pcbbench.reporting.plots.pair import role
from pcbbench.reporting.plots.style import PAGE, PALETTE, canvas, spoken
from pcbbench.reporting.runs import conditions, finished_pair, first_seed_pairings

IMAGES = 3
COLOURS = (*(PALETTE[index] for index in (4, 5, 7, 3, 1)), "white")  # boards would hide the darker ones
MARK: dict[str, Any] = {"color": "white", "ls": "", "mfc": "none", "mew": 0.9, "path_effects": OUTLINE}
MISSED: dict[str, Any] = MARK | {"marker": "o", "label": "missed"}
FALSE: dict[str, Any] = MARK | {"marker": "x", "ms": 4, "label": "false or wrong class"}


def detections_plot(evidence: Evidence, split: Split, pixels: Pixels) -> Figure:
    pair, samples = finished_pair(evidence), distinct_images(split)[:IMAGES]
    found = [first_seed_pairings(outcome, split) for outcome in pair.values()]
    width = PAGE * (1 + len(pair)) / 3
    height = 0.6 + sum(PAGE / 3 * min(sample.height / sample.width, 1) + 0.15 for sample in samples)
    title = "Detections on the first test images, at the confidence chosen on validation"
    figure = canvas(title, conditions(evidence, pair), width, height)
    panels = image_grid(figure, len(samples), 1 + len(pair))
    for (truth, *others), sample in zip(panels, samples, strict=True):
        image = pixels[sample]
        scale = np.tile(np.divide(image.shape[1::-1], (sample.width, sample.height)), 2)
        _draw(truth, image, sample.boxes, scale)
        truth.set_xlabel(sample.name, labelpad=2)
        for panel, images in zip(others, found, strict=True):
            pairings = images[split.parts["test"].index(sample)]
            _draw(panel, image, [call for _, call in pairings if call], scale)
            _mark_errors(panel, pairings, scale)
    for panel, heading in zip(panels[0], ["truth", *(role(evidence, model) for model in pair)], strict=True):
        panel.set_title(heading)
    classes = [
        Patch(fc=_colour(label), ec="black", lw=0.4, label=spoken(name)) for label, name in enumerate(split.classes)
    ]
    marks = [Line2D([], [], ms=7, **MISSED), Line2D([], [], **FALSE)]
    figure.legend(handles=[*classes, *marks], loc="outside lower center", ncols=4)
    return figure


def _colour(label: int) -> str:
    return COLOURS[label % len(COLOURS)]


def _draw(panel: Axes, image: np.ndarray, boxes: Sequence[Box], scale: np.ndarray) -> None:
    show(panel, image)
    panel.autoscale(False)
    for label, *edges in boxes:
        frame_box(panel, edges * scale, _colour(int(label)))


def _mark_errors(panel: Axes, pairings: Sequence[Pairing], scale: np.ndarray) -> None:
    errors = [pairing for pairing in pairings if not pairing.is_correct]
    missed = np.reshape([defect[1:] for defect, _ in errors if defect], (-1, 4)) * scale
    false = np.reshape([call[1:] for _, call in errors if call], (-1, 4)) * scale
    panel.plot(*(missed[:, :2] + missed[:, 2:]).T / 2, ms=13, **MISSED)
    panel.plot(false[:, 2], false[:, 1], **FALSE)  # on a corner, to leave the box's content visible
    panel.set_xlabel(f"{len(pairings) - len(errors)} found, {len(missed)} missed, {len(false)} false", labelpad=2)

"""A model's worst misses and false calls."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pcbbench.data.dataset import Box
from pcbbench.data.prepared import Pixels, Split
from pcbbench.data.splits import Sample
from pcbbench.evaluation.confusion import best_score, calls_by_image, pairings
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.plots.images import frame_box, image_grid, show
from pcbbench.reporting.plots.style import PAGE, PALETTE, SMALL, canvas, footnote, spoken
from pcbbench.reporting.runs import conditions, first_seed_detections

COUNT = 8  # of each kind
TRUTH, CALL = PALETTE[5], PALETTE[4]
CONTEXT = 2.5  # a picture's side, in those of its box


class Mistake(NamedTuple):
    score: float  # of the false call, or of the best right call that a missed defect got
    sample: Sample
    box: Box


def gallery_plot(evidence: Evidence, split: Split, pixels: Pixels, model: str) -> Figure:
    outcome, samples = evidence.outcome(model), split.parts["test"]
    detections = first_seed_detections(outcome)
    calls, misses, false = calls_by_image(detections), [], []
    images = pairings(samples, detections, outcome.evaluations[0].threshold)
    for number, (sample, pairs) in enumerate(zip(samples, images, strict=True), 1):
        for defect, call in (pair for pair in pairs if not pair.is_correct):
            misses += [Mistake(best_score(defect, calls[number]), sample, defect)] if defect else []
            false += [Mistake(dict(calls[number])[call], sample, call)] if call else []
    rows = {"Missed": (_worst(misses, 1), TRUTH), "False": (_worst(false, -1), CALL)}
    figure = canvas(f"The worst mistakes of {model}", conditions(evidence, [model]), PAGE, 2.5)
    for panels, (name, (mistakes, colour)) in zip(image_grid(figure, 2, COUNT), rows.items(), strict=True):
        panels[0].set_ylabel(name)
        for panel, mistake in zip(panels, mistakes, strict=False):
            _draw(panel, mistake, pixels[mistake.sample], colour)
            label = f"{spoken(split.classes[mistake.box.label])} {mistake.score:.2f}\n{mistake.sample.name[-20:]}"
            panel.set_xlabel(label, size=SMALL - 0.5, labelpad=2)
    footnote(
        figure,
        "Blue: labelled defects. Orange: the false call. Misses are ordered by the best confidence that they got, "
        "and false calls by theirs. Each source image appears once in a row.",
    )
    return figure


def _worst(mistakes: list[Mistake], sign: int) -> list[Mistake]:
    firsts: dict[str, Mistake] = {}
    for mistake in sorted(mistakes, key=lambda mistake: sign * mistake.score):
        firsts.setdefault(mistake.sample.original, mistake)
    return list(firsts.values())[:COUNT]


def _draw(panel: Axes, mistake: Mistake, image: np.ndarray, colour: str) -> None:
    scale = np.tile(np.divide(image.shape[1::-1], (mistake.sample.width, mistake.sample.height)), 2)
    low, high = np.multiply(mistake.box[1:], scale).reshape(2, 2)
    (x, y), reach = (low + high) / 2, CONTEXT * max(*(high - low), 12) / 2
    show(panel, image)
    for box, ink in [*((box, TRUTH) for box in mistake.sample.boxes), (mistake.box, colour)]:
        frame_box(panel, box[1:] * scale, ink)
    panel.set(xlim=(x - reach, x + reach), ylim=(y + reach, y - reach))

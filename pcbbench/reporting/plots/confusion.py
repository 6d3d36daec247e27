"""A model's confusion matrix."""

import numpy as np
from matplotlib.figure import Figure

from pcbbench.data.prepared import Split
from pcbbench.evaluation.confusion import confusion_matrix
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.plots.style import COLUMN, canvas, footnote, spoken
from pcbbench.reporting.runs import conditions, first_seed_pairings


def confusion_plot(evidence: Evidence, split: Split, model: str) -> Figure:
    outcome = evidence.outcome(model)
    counts = confusion_matrix(first_seed_pairings(outcome, split), len(split.classes))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    shares[-1] = counts[-1] / np.maximum(counts.sum(axis=0), 1)  # the background itself cannot be counted
    figure = canvas(f"Confusion matrix of {model}", conditions(evidence, [model]), COLUMN, 2.9)
    panel = figure.subplots()
    panel.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="#E4E4E4", linewidth=0.3)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        panel.text(column + 0.5, row + 0.5, str(counts[row, column]), ha="center", va="center", color=colour)
    names, places = [*map(spoken, split.classes)], np.arange(len(counts)) + 0.5
    panel.set_xticks(places, [*names, "background\n(missed)"], rotation=45, ha="right", rotation_mode="anchor")
    panel.set_yticks(places, [*names, "background\n(false alarm)"])
    panel.set(xlabel="Detected as", ylabel="Truth", ylim=(len(counts), 0))
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    footnote(
        figure,
        f"Counts at IoU 0.5 and confidence {outcome.evaluations[0].threshold:.3g}, chosen on validation. "
        "Shade: share of the class's defects or, in the last row, of its detections.",
    )
    return figure

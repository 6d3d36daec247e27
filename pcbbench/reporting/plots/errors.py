"""Where each model loses its mAP50, and how it does on defects of each size."""

import numpy as np
from matplotlib.figure import Figure

from pcbbench.evaluation.diagnosis import LOSSES, by_size, lost_ap
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.plots.style import PAGE, PALETTE, SMALL, canvas, footnote
from pcbbench.reporting.runs import conditions, finished


def errors_plot(evidence: Evidence) -> Figure:
    outcomes = finished(evidence, sorted(evidence.outcomes))
    lost, sized = [], []
    for outcome in outcomes.values():
        seeds = outcome.matches()
        lost.append(np.mean([list(lost_ap(matches).values()) for matches in seeds], axis=0))
        parts = [by_size(matches, seed.threshold) for matches, seed in zip(seeds, outcome.seeds, strict=True)]
        sized.append(np.mean([[part.map50 for part in seed.values()] for seed in parts], axis=0))
    title = "Lost mAP50 by cause, and mAP50 by defect size"
    figure = canvas(title, conditions(evidence, outcomes, "means over seeds"), PAGE, 1.1 + 0.17 * len(outcomes))
    causes, sizes = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    places, points = np.arange(len(outcomes)), 100 * np.array(lost)
    for name, width, end, colour in zip(LOSSES, points.T, points.cumsum(axis=1).T, PALETTE, strict=False):
        causes.barh(places, width, 0.7, end - width, color=colour, label=name)
    causes.set(xlabel="Points below 100", yticks=places, yticklabels=list(outcomes))
    causes.grid(axis="x")
    causes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(LOSSES), columnspacing=1, handlelength=1)
    sizes.imshow(100 * np.array(sized), cmap="Blues", vmin=0, vmax=200, aspect="auto")
    for (row, column), value in np.ndenumerate(sized):
        sizes.text(column, row, f"{100 * value:.1f}", ha="center", va="center", size=SMALL + 0.5)
    sizes.set_xticks(range(len(parts[0])), [f"{name}\n{part.defects:,} defects" for name, part in parts[0].items()])
    sizes.tick_params(length=0, labelsize=SMALL)
    footnote(figure, "A miss is a recall that no confidence reaches. Sizes are at a long side of 640 px.")
    return figure

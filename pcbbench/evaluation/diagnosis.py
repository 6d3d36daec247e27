"""Where a model loses its AP, and how it does on defects of each size."""

from dataclasses import replace

import numpy as np
from msgspec import Struct

from pcbbench.evaluation.matches import FAULTS, NO_FAULT, SIZES, Matches
from pcbbench.evaluation.metrics import evaluate, precision_curve

LOSSES = (*FAULTS, "miss")


class Sized(Struct, frozen=True):
    defects: int
    precision: float
    recall: float
    map50: float
    f1: float


def lost_ap(matches: Matches) -> dict[str, float]:
    """The parts add up to 1 - mAP50.

    At each recall, the precision that is lacking is shared among the false calls that cost it. A recall that no
    confidence reaches is lost to misses.
    """
    shares = []
    for label in matches.present:
        faults = matches.fault[matches.ranked(label)]
        for calls in precision_curve(matches, label)[1]:
            made = faults[:calls]
            counts = np.bincount(made[made != NO_FAULT], minlength=len(FAULTS))
            shares.append([*counts / max(calls, 1), calls == 0])
    return dict(zip(LOSSES, np.mean(shares, axis=0).tolist(), strict=True))


def by_size(matches: Matches, threshold: float) -> dict[str, Sized]:
    """At IoU 0.5 alone: at another, a call may hit a defect of another size. Sizes without defects are left out."""
    sized = {}
    for size, name in enumerate(SIZES):
        if (part := replace(matches, hit=matches.hit[:, :1]).of_size(size)).present:
            scores = evaluate(part, threshold).overall
            sized[name] = Sized(int(part.defects.sum()), scores.precision, scores.recall, scores.map50, scores.f1)
    return sized

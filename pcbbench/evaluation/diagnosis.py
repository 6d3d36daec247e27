"""Where a model loses its AP, and how it does on defects of each size."""

import numpy as np
from msgspec import Struct

from pcbbench.evaluation.matches import FAULTS, NO_FAULT, SIZES, Matches
from pcbbench.evaluation.metrics import Scores, evaluate, precision_curve

LOSSES = (*FAULTS, "miss")


class Sized(Struct, frozen=True):
    defects: int
    scores: Scores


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
    """Sizes without defects are left out."""
    parts = {name: matches.of_size(size) for size, name in enumerate(SIZES)}
    return {
        name: Sized(int(part.defects.sum()), evaluate(part, threshold).overall)
        for name, part in parts.items()
        if part.present
    }

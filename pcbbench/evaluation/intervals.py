"""95% intervals for scores and their differences, over source images and over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
lazy from scipy.special import stdtrit  # slow to load, and most commands find their intervals stored

from pcbbench.evaluation.matches import Matches
from pcbbench.evaluation.metrics import Scores, weighted_scores

RESAMPLES = 1000
BLOCK = 5_000_000  # resamples times detections that are worked on at once
BIAS_FACTOR = 1.5  # AP takes the best precision ahead, so it is too high on few images; resampling shows part of that
TINY = 1e-20
FEWEST_SOURCES = 5  # with fewer, an interval is the whole range
OVERALL = ""  # in place of a class's name


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """Its longer side."""
        return max(self.value - self.low, self.high - self.value)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


class Estimates(Struct, frozen=True):
    """Fractions, by class and score."""

    intervals: dict[str, dict[str, Interval]]
    covers_seeds: bool  # if not, the noise from one seed to the next is left out, and the truth is less sure


class Resampled(NamedTuple):
    """A run's scores. Runs on the same images get the same draws, which pairs them."""

    names: list[str]  # the classes present, then OVERALL
    sources: np.ndarray  # (names,): how many source images have such a defect
    observed: np.ndarray  # (names, Scores)
    draws: np.ndarray  # (RESAMPLES, names, Scores)


Term = tuple[float, Sequence[Resampled]]  # a coefficient, and a model's seeds


def resample(matches: Matches, threshold: float, resamples: int = RESAMPLES) -> Resampled:
    """Draw source images with replacement; the copies of one come together."""
    count = matches.sources.max() + 1
    picks = np.random.RandomState(0).randint(count, size=(resamples, count))  # the one stream that numpy keeps fixed
    weights = np.array([np.bincount(row, minlength=count) for row in (np.arange(count), *picks)])
    blocks = np.array_split(weights, 1 + resamples * len(matches.score) // BLOCK)
    scores = np.concatenate([weighted_scores(matches, threshold, block) for block in blocks if len(block)])
    has = matches.defects[:, matches.present] > 0
    sources = [len(set(matches.sources[column])) for column in (*has.T, has.any(axis=1))]
    return Resampled([*matches.classes[matches.present].tolist(), OVERALL], np.array(sources), scores[0], scores[1:])


def estimate(terms: Sequence[Term]) -> Estimates:
    """The sum of each coefficient times its model's mean over seeds; or one model's mean, with the coefficient 1.

    The variance is that over the draws, plus that of the means over seeds. Resampling three seeds would understate it.
    """
    first = terms[0][1][0]
    value = np.sum([weight * np.mean([run.observed for run in runs], axis=0) for weight, runs in terms], axis=0)
    draws = sum(weight * np.mean([run.draws for run in runs], axis=0) for weight, runs in terms)
    sources = np.maximum(first.sources, 2)[:, None]
    parts = [(np.nanvar(draws, axis=0) * sources / (sources - 1), sources - 1)]  # variances, and degrees of freedom
    for weight, runs in terms:
        if len(runs) > 1:
            parts.append(
                (weight**2 * np.var([run.observed for run in runs], axis=0, ddof=1) / len(runs), len(runs) - 1)
            )
    variance = np.sum([part for part, _ in parts], axis=0) + TINY
    freedom = variance**2 / (sum(part**2 / degrees for part, degrees in parts) + TINY**2 / (sources - 1))
    quantile = stdtrit(freedom, 0.975)  # Student's, after Satterthwaite
    if len(terms) == 1:
        low, high = _wilson(value, variance, quantile, sources)
        low -= BIAS_FACTOR * np.maximum(np.nanmean(draws, axis=0) - value, 0)
    else:
        low, high = value - quantile * np.sqrt(variance), value + quantile * np.sqrt(variance)
    unknown = np.where(first.sources[:, None] < FEWEST_SOURCES, np.inf, 0)
    lowest, highest = [sum(side(weight, 0) for weight, _ in terms) for side in (min, max)]
    ends = np.dstack([value, low - unknown, high + unknown]).clip(lowest, highest).round(9).tolist()
    intervals = {
        name: {score: Interval(*cell) for score, cell in zip(Scores.__struct_fields__, row, strict=True)}
        for name, row in zip(first.names, ends, strict=True)
    }
    return Estimates(intervals, all(len(runs) > 1 for _, runs in terms))


def _wilson(share: np.ndarray, variance: np.ndarray, quantile: np.ndarray, sources: np.ndarray) -> list[np.ndarray]:
    """As for a share of so many trials as would give this variance. It leans away from 0 and 1, as the truth does.

    A perfect score has no variance, so there each source image is a trial.
    """
    spread = share * (1 - share)
    pull = quantile**2 * np.where(spread > TINY, variance / np.maximum(spread, TINY), 1 / sources)
    reach = np.sqrt(np.maximum(pull * spread, 0) + pull**2 / 4)
    return [(share + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1)]

"""Intervals against simulated detectors, whose true scores are those on a vast test set."""

from dataclasses import replace

import numpy as np
import pytest
from simulation import simulated_images, simulated_run

from pcbbench.evaluation.intervals import OVERALL, estimate, resample
from pcbbench.evaluation.metrics import weighted_scores

SKILL = 1.5


def true_scores(rng, seed_spread):
    """The mean over seeds, by Gauss-Hermite quadrature."""
    images, (nodes, weights) = (
        simulated_images(rng, 60_000),
        np.polynomial.hermite_e.hermegauss(3 if seed_spread else 1),
    )
    runs = (simulated_run(rng, images, SKILL + seed_spread * node) for node in nodes)
    return np.average([weighted_scores(run, 0.5, np.ones((1, 60_000), int))[0, -1] for run in runs], 0, weights)


def rates(trials, originals, copies, seeds, seed_spread, resamples):
    """For each score: how often the interval covers the truth, and how often equal models are called different."""
    rng = np.random.default_rng(0)
    truth, covered, different = true_scores(rng, seed_spread), [], []
    for _ in range(trials):
        images = simulated_images(rng, originals, copies)
        skills = SKILL + rng.normal(0, seed_spread, (2, seeds))
        a, b = ([resample(simulated_run(rng, images, skill), 0.5, resamples) for skill in row] for row in skills)
        own, gap = (estimate(terms).intervals[OVERALL].values() for terms in ([(1, a)], [(1, a), (-1, b)]))
        covered.append([each.low <= value <= each.high for each, value in zip(own, truth, strict=True)])
        different.append([each.excludes_zero for each in gap])
    return np.mean(covered, axis=0), np.mean(different, axis=0)


def test_it_covers_the_truth_in_a_short_simulation():
    covered, different = rates(200, originals=100, copies=2, seeds=1, seed_spread=0, resamples=50)
    assert 0.93 <= covered.mean() <= 0.97 and different.mean() <= 0.07


@pytest.mark.slow
@pytest.mark.parametrize("case", [(100, 2, 1, 0), (500, 1, 1, 0)], ids=["copies", "large"])
def test_it_covers_the_truth_for_every_score(case):
    covered, different = rates(2000, *case, resamples=100)
    assert covered.min() >= 0.93 and covered.max() <= 0.97 and different.max() <= 0.07, (covered, different)


@pytest.mark.slow
@pytest.mark.parametrize("seed_spread", [0.08, 0.3])
def test_three_seeds_cover_the_truth_more_roughly(seed_spread):
    covered, different = rates(1500, 100, 1, 3, seed_spread, resamples=100)
    assert covered.min() >= 0.92 and covered.max() <= 0.99 and different.max() <= 0.07, (covered, different)


def interval(*runs):
    return estimate([(1, [resample(run, 0.5, 200) for run in runs])]).intervals[OVERALL]["map50"]


def test_copies_of_an_image_add_no_certainty():
    one, six = (simulated_run(rng := np.random.default_rng(0), simulated_images(rng, 50, n)) for n in (1, 6))
    assert interval(six) == pytest.approx(interval(one))


def test_seeds_that_differ_widen_it():
    images = simulated_images(rng := np.random.default_rng(0), 200)
    alike, apart = ([simulated_run(rng, images, SKILL + spread * step) for step in (-1, 0, 1)] for spread in (0, 0.5))
    assert interval(*apart).margin > 2 * interval(*alike).margin


def test_a_perfect_score_on_few_images_is_not_certain():
    def perfect(originals):
        run = simulated_run(rng := np.random.default_rng(0), simulated_images(rng, originals), skill=9)
        return interval(replace(run, score=run.hit[:, 0].astype(float)))

    assert perfect(3) == (1, 0, 1)
    assert 0.7 < perfect(16).low < 0.85 and perfect(500).low > 0.99

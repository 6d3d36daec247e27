"""Detectors whose true scores are known, on test sets of any size."""

import numpy as np

from pcbbench.data.facts import Facts, Leak
from pcbbench.evaluation.matches import IOUS, NO_FAULT, SIZES, Matches
from pcbbench.evaluation.metrics import evaluate
from pcbbench.papers.paper import load_paper
from pcbbench.reporting.evidence import Evidence, Outcome
from pcbbench.runs.setting import Setting
from pcbbench.runs.store import RunFolder

CLASSES = ("spur", "short", "open")


def simulated_images(rng, originals, copies=1, classes=3):
    """The defects' source images and classes, and how hard each is. Those of one image are alike."""
    source = np.repeat(np.arange(originals), 1 + rng.poisson(3, originals))
    hardness = rng.normal(0, 0.6, originals)[source] + rng.normal(0, 0.6, len(source))
    return originals, copies, source, rng.integers(classes, size=len(source)), hardness


def simulated_run(rng, images, skill=1.5, classes=CLASSES, truth="simulated"):
    """Every copy of an image gets the same detections."""
    originals, copies, source, label, hardness = images
    logit = skill - hardness + rng.normal(0, 0.6, len(source))
    found, false = logit > -0.5, rng.poisson(2 * originals)
    overlap = np.append(rng.uniform(0.55, 1, found.sum()), np.zeros(false))
    calls = {
        "image": np.append(source[found], rng.integers(originals, size=false)),
        "label": np.append(label[found], rng.integers(len(classes), size=false)),
        "score": 1 / (1 + np.exp(-np.append(logit[found], rng.normal(-0.5, 1, false)))),
        "hit": overlap[:, None] >= IOUS,
        "loose_hit": overlap > 0,
        "fault": np.where(overlap > 0, NO_FAULT, 3),
        "size": np.ones(len(overlap), int),
    }
    calls = {name: np.concatenate([values] * copies) for name, values in calls.items()}
    calls["image"] += np.repeat(np.arange(copies) * originals, len(overlap))
    defects = np.zeros((originals, len(classes), len(SIZES)), int)
    np.add.at(defects, (source, label, 1), 1)
    names = np.tile(np.arange(originals).astype(str), copies)
    return Matches(np.array(truth), np.array(classes), names, np.concatenate([defects] * copies), **calls)


def stored_outcome(folder, *skills, originals=40, classes=CLASSES, seed=0):
    """A model with one seed of each skill, as the store would have it. All models get the same images."""
    images, outcome = simulated_images(np.random.default_rng(0), originals, classes=len(classes)), Outcome()
    for number, skill in enumerate(skills):
        run = RunFolder(folder / f"{skills}-{originals}-{seed}-{number}")
        matches = simulated_run(np.random.default_rng([seed, number]), images, skill, classes)
        matches.save(run.matches("test"))
        outcome.folders.append(run)
        outcome.evaluations.append(evaluate(matches, 0.5))
    return outcome


def evidence_of(
    outcomes, paper="aeb", profile="quick", dataset="hripcb", split="by-board", images=693, classes=CLASSES
):
    counts = {part: {"images": 4158, "originals": 693, "boxes": 1} for part in ("train", "val", "test", "all")}
    facts = Facts(f"{images} of 693", images < 693, None, classes, counts, Leak(0.25, 0.5), "simulated")
    return Evidence(Setting(profile, 1, dataset, split, paper), load_paper(paper), "", facts, outcomes)

import random

import numpy as np
import pytest
from msgspec.structs import astuple
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from pcbbench.data.augment import Change
from pcbbench.data.dataset import Box
from pcbbench.data.splits import Sample
from pcbbench.evaluation.coco import ground_truth, match
from pcbbench.evaluation.conventions import as_ultralytics, at_loose_iou
from pcbbench.evaluation.diagnosis import by_size, lost_ap
from pcbbench.evaluation.intervals import resample
from pcbbench.evaluation.matches import FAULTS, Matches
from pcbbench.evaluation.metrics import best_threshold, evaluate, weighted_scores
from pcbbench.files import write_json

CLASSES = ("a", "b", "c", "absent")


def sample(name, *boxes):
    return Sample(name, name, "board", "", 200, 200, boxes, Change())


def detection(image, label, bbox, score):
    return {"image_id": image + 1, "category_id": label + 1, "bbox": list(bbox), "score": score}


def random_case(seed):
    """With tied scores, duplicates, wrong classes, empty images, and more calls in one image than COCO keeps."""
    rng = random.Random(seed)

    def box():
        x, y = rng.uniform(0, 150), rng.uniform(0, 150)
        return Box(rng.randrange(3), x, y, x + rng.uniform(5, 50), y + rng.uniform(5, 50))

    samples = [sample(str(n), *(box() for _ in range(rng.randrange(6)))) for n in range(12)]
    detections = []
    for image, item in enumerate(samples):
        for label, x1, y1, x2, y2 in [*item.boxes * rng.randrange(3), *(box() for _ in range(2 if image else 400))]:
            bbox = [value + rng.gauss(0, 1.5) for value in (x1, y1, x2 - x1 + 3, y2 - y1 + 3)]
            label = label if rng.random() < 0.9 else rng.randrange(4)
            detections.append(detection(image, label, bbox, round(rng.random(), 1 + seed % 3)))
    return samples, detections


@pytest.mark.parametrize("seed", range(12))
def test_average_precision_equals_pycocotools(seed, tmp_path):
    samples, detections = random_case(seed)
    write_json(tmp_path / "labels.json", ground_truth(samples, CLASSES))
    write_json(tmp_path / "predictions.json", detections)
    truth = COCO(str(tmp_path / "labels.json"))
    reference = COCOeval(truth, truth.loadRes(str(tmp_path / "predictions.json")), "bbox")
    reference.evaluate()
    reference.accumulate()
    reference.summarize()

    match(samples, CLASSES, detections).save(tmp_path / "matches.npz")
    ours = evaluate(Matches.load(tmp_path / "matches.npz"), 0.5)

    assert resample(Matches.load(tmp_path / "matches.npz"), 0.5, 2).observed[-1, [3, 2]] == pytest.approx(
        reference.stats[:2], abs=1e-9
    )
    assert 0 < ours.overall.map50_95 < ours.overall.map50 < 1
    assert [ours.overall.map50_95, ours.overall.map50] == pytest.approx(reference.stats[:2], abs=1e-9)
    per_class = reference.eval["precision"][0, :, :3, 0, -1].mean(axis=0)
    assert [scores.map50 for scores in ours.per_class.values()] == pytest.approx(per_class, abs=1e-9)


def test_precision_and_recall_are_class_means_at_the_threshold():
    samples = [sample("x", Box(0, 0, 0, 10, 10), Box(0, 20, 20, 30, 30), Box(1, 50, 50, 60, 60))]
    calls = [
        detection(0, 0, (0, 0, 10, 10), 0.9),
        detection(0, 1, (50, 50, 10, 10), 0.8),
        detection(0, 1, (90, 90, 10, 10), 0.7),
        detection(0, 1, (110, 90, 10, 10), 0.5),
        detection(0, 0, (20, 20, 10, 10), 0.1),
    ]
    scores = evaluate(match(samples, CLASSES, calls), 0.5).overall
    precision, recall = (1 + 1 / 3) / 2, (1 / 2 + 1) / 2
    assert (scores.precision, scores.recall) == pytest.approx((precision, recall))
    assert scores.f1 == pytest.approx(2 * precision * recall / (precision + recall))


@pytest.mark.parametrize("seed", range(3))
def test_no_threshold_beats_the_best(seed):
    samples, detections = random_case(seed)
    matches = match(samples, CLASSES, detections)
    best = evaluate(matches, best_threshold(matches)).overall.f1
    assert all(evaluate(matches, threshold).overall.f1 <= best + 1e-12 for threshold in np.linspace(0, 1, 21))


def test_no_detections_score_zero():
    matches = match([sample("x", Box(0, 0, 0, 10, 10))], CLASSES, [])
    scores = evaluate(matches, best_threshold(matches)).overall
    assert (scores.precision, scores.recall, scores.f1, scores.map50, scores.map50_95) == (0, 0, 0, 0, 0)
    assert not resample(matches, 0.5).draws.any() and lost_ap(matches)["miss"] == 1
    assert as_ultralytics(matches)[0] == as_ultralytics(matches, older=True)[0] == scores


@pytest.mark.parametrize("seed", range(4))
def test_a_weight_counts_an_image_so_many_times(seed):
    samples, detections = random_case(seed)
    detections = [call | {"score": random.Random(number).random()} for number, call in enumerate(detections)]
    weights = np.random.default_rng(seed).integers(4, size=len(samples))
    order = sorted(range(len(samples)), key=lambda image: samples[image].name)
    picks = np.repeat(order, weights)
    repeated = [
        call | {"image_id": new}
        for new, old in enumerate(picks, 1)
        for call in detections
        if call["image_id"] == old + 1
    ]
    expected = evaluate(match([samples[image] for image in picks], CLASSES, repeated), 0.5).overall
    ours = weighted_scores(match(samples, CLASSES, detections), 0.5, weights[None])[0, -1]
    assert ours == pytest.approx(astuple(expected), abs=1e-9)


@pytest.mark.parametrize("seed", [2, 5, 8])
def test_the_method_of_ultralytics_gives_what_ultralytics_gives(seed):
    from ultralytics.utils.metrics import ap_per_class

    samples, detections = random_case(seed)
    matches = match(
        samples, CLASSES, [call | {"score": random.Random(n).random()} for n, call in enumerate(detections)]
    )
    truth = np.array([box.label for each in samples for box in each.boxes])
    precision, recall, _, ap = ap_per_class(matches.hit, matches.score, matches.label, truth)[2:6]
    expected = [precision.mean(), recall.mean(), ap[:, 0].mean(), ap.mean()]
    assert astuple(as_ultralytics(matches)[0])[:4] == pytest.approx(expected, abs=1e-9)


def test_older_ultralytics_credits_recall_that_was_never_reached():
    matches = match(
        [sample("x", Box(0, 0, 0, 10, 10), Box(0, 50, 50, 60, 60))], CLASSES, [detection(0, 0, (0, 0, 10, 10), 0.9)]
    )
    assert as_ultralytics(matches)[0].map50 == pytest.approx(51 / 101)
    assert as_ultralytics(matches, older=True)[0].map50_95 == pytest.approx(0.5 + 0.5 / 2)


def test_each_false_call_has_its_fault_and_costs_its_share():
    samples = [sample("x", Box(0, 0, 0, 10, 10), Box(0, 50, 50, 60, 60), Box(0, 100, 100, 130, 130))]
    calls = [(0, (0, 0, 10, 10)), (0, (0, 0, 10, 9)), (0, (54, 50, 10, 10)), (0, (150, 0, 9, 9)), (0, (50, 50, 10, 10))]
    calls.append((1, (0, 0, 10, 10)))
    matches = match(samples, CLASSES, [detection(0, *call, 1 - n / 10) for n, call in enumerate(calls)])
    names = [FAULTS[fault] if fault >= 0 else "hit" for fault in matches.fault]
    assert names == ["hit", "duplicate", "location", "background", "hit", "class"]
    each = 33 / 101 / 5  # from recall 0.34 to 0.66, one call in five is of each fault
    expected = {"class": 0, "location": each, "duplicate": each, "background": each, "miss": 34 / 101}
    assert lost_ap(matches) == pytest.approx(expected)
    sizes = {name: (part.defects, part.recall) for name, part in by_size(matches, 0).items()}
    assert sizes == {"32 to 64 px": (2, 1), "64 px and more": (1, 0)}
    assert at_loose_iou(matches, 0.75).recall == 2 / 3 > evaluate(matches, 0.75).overall.recall


@pytest.mark.parametrize("seed", range(4))
def test_the_lost_parts_add_up(seed):
    samples, detections = random_case(seed)
    matches = match(samples, CLASSES, detections)
    assert sum(lost_ap(matches).values()) == pytest.approx(1 - evaluate(matches, 0).overall.map50)


def test_a_duplicate_that_fits_better_is_no_second_hit_of_its_own_size():
    """At a high IoU it hits the large defect, though by its own size it belongs with the small one."""
    samples = [sample("x", Box(0, 0, 0, 10.2, 10.2), Box(0, 50, 50, 58, 58))]
    calls = [(0, 0, 8, 8), (50, 50, 8, 8), (0, 0, 9.9, 9.9)]
    matches = match(samples, CLASSES, [detection(0, 0, box, 1 - n / 10) for n, box in enumerate(calls)])
    sizes = {name: (part.defects, part.recall, part.map50) for name, part in by_size(matches, 0).items()}
    assert sizes == {"16 to 32 px": (1, 1, 1), "32 to 64 px": (1, 1, 1)}

"""What the figures compute, on tiny inputs and untrained models."""

import itertools

import numpy as np
import pytest
import torch
from torch import nn

from pcbbench.data.augment import Change
from pcbbench.data.dataset import Box
from pcbbench.data.prepared import Split
from pcbbench.data.render import FILL
from pcbbench.data.splits import Sample, SplitSpec
from pcbbench.evaluation.coco import match
from pcbbench.evaluation.confusion import confusion_matrix, pairings
from pcbbench.inference.activations import feature_map, heat_map, through_pyramid
from pcbbench.inference.branch_weights import branch_weights
from pcbbench.inference.receptive_field import receptive_field
from pcbbench.models.registry import find_model
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.figures import write_figures
from pcbbench.progress import silent
from pcbbench.reporting.exhibits import lone_defects, one_per_class
from pcbbench.reporting.plots.labels import label_points
from pcbbench.reporting.plots.receptive_field import enclosed_shares
from pcbbench.reporting.plots.style import COLUMN, canvas
from pcbbench.runs.setting import Setting
from pcbbench.workspace import Workspace

CLASSES = ("spur", "short", "open")


def sample(*boxes):
    return Sample("a", "a", "01", "", 200, 100, boxes, Change())


def detection(label, x1, y1, x2, y2, score=0.9):
    return {"image_id": 1, "category_id": label + 1, "bbox": [x1, y1, x2 - x1, y2 - y1], "score": score}


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)


def untrained(name):
    torch.manual_seed(0)
    return find_model(name).build(len(CLASSES)).fuse()


@pytest.fixture(scope="module")
def aeb():
    return untrained("yolo-aeb")


def test_confusion_counts_each_kind_of_outcome():
    hit, mistaken, faint = Box(0, 0, 0, 10, 10), Box(1, 20, 0, 30, 10), Box(2, 40, 0, 50, 10)
    detections = [
        detection(*hit, score=0.5),  # at the threshold
        detection(*hit),  # twice
        detection(2, *mistaken[1:]),
        detection(*faint, score=0.49),
        detection(1, 45, 0, 55, 10),  # IoU 1/3
    ]
    counts = confusion_matrix(pairings([sample(hit, mistaken, faint)], detections, 0.5), len(CLASSES))
    assert counts.tolist() == [[1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [1, 1, 0, 0]]


def test_without_detections_every_defect_is_missed():
    counts = confusion_matrix(pairings([sample(Box(1, 0, 0, 9, 9)), sample()], [], 0.5), len(CLASSES))
    assert counts[1, -1] == counts.sum() == 1


def test_the_diagonal_has_the_evaluators_hits():
    random = np.random.default_rng(0)

    def box():
        x, y = random.uniform(0, 25, 2).tolist()  # crowded, so that classes compete for defects
        return Box(int(random.integers(len(CLASSES))), x, y, x + 20, y + 20)

    samples = [sample(*(box() for _ in range(20)))]
    detections = [detection(*box(), score=random.random()) for _ in range(40)]
    counts = confusion_matrix(pairings(samples, detections, 0.3), len(CLASSES))
    matches = match(samples, CLASSES, detections)
    kept = matches.score >= 0.3
    assert counts.diagonal()[:-1].tolist() == np.bincount(matches.label[kept & matches.hit[:, 0]]).tolist()
    assert counts.sum(axis=0)[:-1].tolist() == np.bincount(matches.label[kept]).tolist()
    assert counts.sum(axis=1)[:-1].tolist() == matches.defects[0].tolist()


def test_a_dilated_kernels_receptive_field_is_its_nine_taps():
    conv = nn.Conv2d(3, 1, 3, padding=4, dilation=4)
    nn.init.ones_(conv.weight)
    field = receptive_field(conv, noise(2, 16, 16))
    expected = np.zeros((16, 16))
    expected[4::4, 4::4] = 1 / 9
    np.testing.assert_allclose(field, expected)
    np.testing.assert_allclose(enclosed_shares(field)[[0, 3, 4, -1]], [1 / 9, 1 / 9, 1, 1])


class Brightness(nn.Module):
    """A head with one level, whose logit of class c is colour c."""

    def forward(self, levels):
        return None, {"scores": 40 * levels[0].flatten(2) - 30}


class ColourDetector(nn.Module):
    def __init__(self):
        super().__init__()
        self.graph = nn.ModuleDict({"model": nn.Sequential(Brightness())})

    def forward(self, images):
        return self.graph.model([nn.functional.avg_pool2d(images, 8)])


def test_heat_lies_on_what_raises_the_asked_class():
    pixels = np.zeros((40, 70, 3), np.uint8)
    pixels[8:16, 48:56, 2] = pixels[24:32, 8:16, 1] = 255  # red, and green
    for label, place in enumerate((np.s_[8:16, 48:56], np.s_[24:32, 8:16])):
        heat, score = heat_map(ColourDetector(), pixels, label)
        assert heat[place].sum() > heat.sum() / 2
        assert score > 0.99
    heat, score = heat_map(ColourDetector(), pixels, 2)
    assert heat.max() < 0.01
    assert score < 0.01


@pytest.mark.parametrize("name", ["yolov10n", "yolov8n"])
def test_gradients_pass_both_kinds_of_head(name):
    heat, _ = heat_map(untrained(name), noise(40, 70), 0)
    assert heat.shape == (40, 70)
    assert 0 <= heat.min() < heat.max()


@pytest.mark.parametrize(("place", "stride"), [("attention", 32), ("pyramid", 32), ("neck", 8)])
def test_a_feature_map_has_its_places_stride(aeb, place, stride):
    values = feature_map(aeb, noise(40, 70), place)
    assert values.shape == (40, 70)
    assert np.flatnonzero(np.diff(values[0]))[0] + 1 == stride


def test_each_ambas_branch_weights_sum_to_one(aeb):
    weights = branch_weights(through_pyramid(aeb), noise(2, 64, 64))
    assert weights.shape == (2, 5, 3)
    assert weights.min() > 0
    np.testing.assert_allclose(weights.sum(axis=2), 1, rtol=1e-6)


def test_crops_are_centred_on_defects_that_stand_alone():
    image = sample(Box(0, 0, 40, 20, 60), Box(0, 100, 40, 110, 50), Box(1, 112, 40, 122, 50))
    split = Split("", SplitSpec("generated", "by-board", 0.2, ()), CLASSES, {"test": [image]})
    pixels = {image: noise(50, 100)}  # at half the original's size
    crops = lone_defects(split, pixels, side=16, most=5)
    assert {name: len(found) for name, found in crops.items()} == {"spur": 1}
    assert (crops["spur"][0, :, :3] == FILL).all()
    np.testing.assert_array_equal(crops["spur"][0, :, 3:], pixels[image][17:33, :13])
    assert [exhibit.name for exhibit in one_per_class(split, pixels)] == ["spur", "short"]


def test_names_of_25_coinciding_points_do_not_collide():
    figure = canvas("", "", COLUMN, 3.5)
    panel = figure.add_subplot(xlim=(-1, 1), ylim=(-1, 1))
    label_points(figure, panel, np.zeros((25, 2)), [f"yolov10n-easpp-{index}" for index in range(25)], ["black"] * 25)
    boxes = [text.get_window_extent() for text in panel.texts]
    assert len(boxes) == 25
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    assert all(panel.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_figures_without_current_runs_are_removed(tmp_path):
    experiment = Experiment(Workspace(tmp_path), Setting("demo", 1, "generated", "by-board", "aeb"))
    folder = experiment.results / "figures"
    folder.mkdir(parents=True)
    for name in ("losses.png", "losses.pdf", "notes.txt"):
        (folder / name).touch()
    write_figures(experiment, silent)
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]

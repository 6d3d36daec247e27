"""Generated boards: reproducible, and with defects that are physically what their names say."""

import itertools
import random
from collections import Counter

import cv2
import msgspec
import numpy as np
import pytest

from pcbbench.data.boards import generate as generation
from pcbbench.data.boards.defects import CLASSES, add_defects
from pcbbench.data.boards.generate import BOARDS, generate
from pcbbench.data.boards.layout import Material, draw_layout
from pcbbench.data.dataset import dataset_index, load_dataset, save_dataset
from pcbbench.data.sources import hripcb
from pcbbench.files import sha256
from pcbbench.workspace import Workspace


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("boards"))


@pytest.fixture(scope="module")
def dataset(workspace):
    return generate(workspace)


@pytest.fixture(scope="module", params=BOARDS)
def layout(request):
    return draw_layout(random.Random(request.param))


@pytest.fixture
def few_boards(monkeypatch):
    monkeypatch.setattr(generation, "BOARDS", BOARDS[:3])
    monkeypatch.setattr(generation, "IMAGES_PER_BOARD", 2)


def region(box):
    return np.s_[int(box.y1) : int(box.y2), int(box.x1) : int(box.x2)]


def conductors(materials):
    copper = np.isin(materials, [Material.TRACE, Material.PAD])
    count, labels = cv2.connectedComponents(copper.astype(np.uint8))
    return count - 1, labels


def test_twelve_boards_have_balanced_hripcb_classes(dataset):
    assert dataset.classes == hripcb.CLASSES
    assert Counter(image.board for image in dataset.images) == dict.fromkeys(BOARDS, 20)
    assert Counter(box.label for image in dataset.images for box in image.boxes) == dict.fromkeys(range(6), 240)
    assert Counter(dataset.held_out_boards.get(board) for board in BOARDS) == {None: 9, "val": 1, "test": 2}
    assert dataset.coverage == "240 of 240"


def test_the_index_describes_the_files(workspace, dataset):
    folder = workspace.dataset("generated")
    assert load_dataset(workspace, "generated") == dataset
    assert all(sha256((folder / image.file).read_bytes()) == image.sha256 for image in dataset.images)
    assert len({(folder / image.template).read_bytes() for image in dataset.images}) == 12


def test_boxes_are_small_inside_and_apart(dataset):
    for image in dataset.images:
        for box in image.boxes:
            assert 16 <= box.x2 - box.x1 <= 30 and 16 <= box.y2 - box.y1 <= 30
            assert min(box.x1, box.y1) >= 0 and box.x2 <= image.width and box.y2 <= image.height
        for a, b in itertools.combinations(image.boxes, 2):
            assert a.x2 <= b.x1 or b.x2 <= a.x1 or a.y2 <= b.y1 or b.y2 <= a.y1


def test_images_visibly_differ_from_their_template_in_every_box_and_nowhere_else(workspace, dataset):
    def brightness(file):
        grey = cv2.imread(str(workspace.dataset("generated") / file), cv2.IMREAD_GRAYSCALE)
        return np.log(grey.clip(30).astype(np.float32))  # lighting multiplies, so only ratios count

    for image in dataset.images[::3]:
        differs = abs(brightness(image.file) - brightness(image.template)) > np.log(1.7)
        assert differs.shape == (image.height, image.width) == (320, 320)
        for box in image.boxes:
            assert differs[region(box)].sum() >= 15, (image.name, box)
            differs[region(box)] = False
        assert not differs.any(), image.name


def test_traces_bend_by_45_degrees_and_never_touch(layout):
    _, labels = conductors(layout.materials)
    assert len({labels[y, x] for x, y in (trace[1] for trace in layout.traces)}) == len(layout.traces) >= 5
    for trace in layout.traces:
        dx, dy = np.diff(trace, axis=0).T
        bends = np.diff(np.degrees(np.arctan2(dy, dx))).round() % 360
        assert set(bends) <= {0, 45, 315}
        assert all(layout.materials[y, x] in (Material.PAD, Material.HOLE) for x, y in trace[[0, -1]])


EFFECTS = {  # the material before and after, and the change in the number of separate conductors
    "missing_hole": (Material.HOLE, Material.PAD, 0),
    "mouse_bite": (Material.TRACE, Material.BARE, 0),
    "open_circuit": (Material.TRACE, Material.BARE, 1),
    "short": (Material.BARE, Material.TRACE, -1),
    "spur": (Material.BARE, Material.TRACE, 0),
    "spurious_copper": (Material.BARE, Material.TRACE, 1),
}


def test_each_defect_has_its_electrical_effect(layout):
    intact, _ = conductors(layout.materials)
    for seed in range(5):
        materials, boxes = add_defects(layout, random.Random(seed))
        for box in boxes:
            alone = layout.materials.copy()
            alone[region(box)] = materials[region(box)]
            changed = alone != layout.materials
            effect = (*set(layout.materials[changed]), *set(alone[changed]), conductors(alone)[0] - intact)
            assert effect == EFFECTS[CLASSES[box.label]], (seed, box)
            materials[changed] = layout.materials[changed]
        assert np.array_equal(materials, layout.materials), "a defect reaches outside its box"


@pytest.mark.parametrize("threads", [1, 3])
def test_bytes_do_not_depend_on_threads_or_other_images(dataset, few_boards, threads, tmp_path, monkeypatch):
    monkeypatch.setattr("pcbbench.progress.cores", lambda: threads)
    images = generate(Workspace(tmp_path)).images
    assert len(images) == 6 and set(images) <= set(dataset.images)


def test_boards_are_drawn_again_only_when_the_code_has_changed(few_boards, tmp_path):
    workspace, drawn = Workspace(tmp_path), []
    first = generate(workspace)
    written = dataset_index(workspace, "generated").stat().st_mtime_ns
    assert generate(workspace, lambda *step: drawn.append(step)) == first
    assert not drawn and dataset_index(workspace, "generated").stat().st_mtime_ns == written

    save_dataset(workspace, msgspec.structs.replace(first, generator="older code", images=()))
    assert generate(workspace, lambda *step: drawn.append(step)) == first
    assert drawn[-1] == ("drawing boards", 3, 3)

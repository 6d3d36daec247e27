"""The papers' expansions: boxes follow their defects in the rendered pixels, and the bytes are reproducible."""

import cv2
import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcbbench.data.augment import Change, draw_copies, move_boxes
from pcbbench.data.contact_sheet import GAP, TILE, write_contact_sheet
from pcbbench.data.dataset import Box, Dataset, Image
from pcbbench.data.drawing import COLOURS
from pcbbench.data.prepared import Pixels, prepare
from pcbbench.data.render import FILL, render
from pcbbench.data.sizing import Sizing
from pcbbench.data.splits import SplitSpec
from pcbbench.errors import PcbbenchError
from pcbbench.files import sha256, write_bytes
from pcbbench.workspace import Workspace

AEB = ("shift", "mirror", "noise", "rotate")
GTADH = ("brightness", "occlusion", "noise", "rotate", "crop", "shift", "mirror")
SPEC = SplitSpec("tiny", "by-image", 0.2, GTADH, Sizing(64))

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
either_paper = pytest.mark.parametrize("operations", [AEB, GTADH], ids=["aeb", "gtadh"])


@st.composite
def images(draw):
    """Images with one defect, anywhere up to the very edge."""
    width, height = draw(st.integers(200, 400)), draw(st.integers(200, 400))
    box_width, box_height = draw(st.integers(20, 60)), draw(st.integers(20, 60))
    x, y = draw(st.integers(0, width - box_width)), draw(st.integers(0, height - box_height))
    name = draw(st.text("abc012_", min_size=1))
    return Image(name, "", "", width, height, (Box(3, x, y, x + box_width, y + box_height),), "board")


def red_defects_on_black(image):
    pixels = np.zeros((image.height, image.width, 3), np.uint8)
    for box in image.boxes:
        pixels[box.y1 : box.y2, box.x1 : box.x2, 2] = 190
    return pixels


def redness(pixels):
    """How much of each pixel is defect. The grey of borders and patches counts for nothing."""
    return (pixels[..., 2].astype(float) - pixels[..., 0]) / 190


@either_paper
@seeded
@given(image=images(), long_side=st.sampled_from([100, 256, 420]))  # oversampled, plain and enlarged
def test_boxes_cover_their_defects_tightly(operations, image, long_side):
    copies = draw_copies(image, operations)
    versions = render(red_defects_on_black(image), [change for change, _ in copies], long_side)
    for (change, boxes), pixels in zip(copies, versions, strict=True):
        assert max(pixels.shape) == long_side
        scale = np.array([pixels.shape[1] / image.width, pixels.shape[0] / image.height])
        defect = redness(pixels) / change.gain > 0.5
        _, x1, y1, x2, y2 = image.boxes[0]
        area = (x2 - x1) * (y2 - y1) * scale.prod() * abs(np.linalg.det(np.reshape(change.matrix, (2, 3))[:, :2]))
        if not boxes:
            assert defect.sum() < 0.65 * area, "a defect that is mostly in view has lost its box"
            continue
        x, y, width, height = cv2.boundingRect(defect.astype(np.uint8))
        slack = (np.array([x, y, x + width, y + height]) - np.tile(scale, 2) * boxes[0][1:]) * (1, 1, -1, -1)
        assert boxes[0].label == 3 and defect.sum() > 0.35 * area
        assert slack.min() > -1.5, "the defect sticks out of its box"
        if x > 0 and y > 0 and x + width < pixels.shape[1] and y + height < pixels.shape[0]:
            assert slack.max() < 3, "the box is loose"  # a turned corner is too thin to fill its last pixels


@pytest.mark.parametrize("long_side", [100, 300])
def test_pixels_and_boxes_agree_to_a_fraction_of_a_pixel(long_side):
    image = Image("centred", "", "", 300, 240, (Box(0, 120, 90, 160, 130),), "board")
    for change, (box,) in draw_copies(image, ("mirror", "rotate", "crop", "shift")):
        (pixels,) = render(red_defects_on_black(image), [change], long_side)
        moments = cv2.moments(redness(pixels))
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
        assert centre == pytest.approx(np.add(box[1:3], box[3:]) / 2 * long_side / 300, abs=0.1)


@either_paper
@seeded
@given(image=images())
def test_five_copies_differ_and_keep_to_the_papers_ranges(operations, image):
    copies = draw_copies(image, operations)
    assert len({change for change, _ in copies}) == 5 and copies == draw_copies(image, operations)
    size = np.array([image.width, image.height])
    for change, boxes in copies:
        matrix = np.reshape(change.matrix, (2, 3))
        assert abs(matrix[0, 1] / matrix[0, 0]) <= np.tan(np.radians(15.001))
        assert change.noise in (0, 0.01)
        assert all(0 <= box.x1 < box.x2 <= image.width and 0 <= box.y1 < box.y2 <= image.height for box in boxes)
        for x1, y1, x2, y2 in change.patches:
            assert all(x2 <= box.x1 or box.x2 <= x1 or y2 <= box.y1 or box.y2 <= y1 for box in boxes)
        if operations == AEB:
            assert (abs(matrix @ [*size / 2, 1] - size / 2) <= 0.1001 * size).all()
            assert abs(np.linalg.det(matrix[:, :2])) == pytest.approx(1, abs=1e-5)
            assert change.gain == 1 and not change.patches


def test_a_box_is_clipped_while_half_is_in_view_and_then_dropped():
    boxes = np.array([[0, 10, 0, 30, 10], [1, 9, 0, 29, 10]])
    assert move_boxes(boxes, np.array([[1, 0, -20], [0, 1, 0]]), 100, 100).tolist() == [[0, 0, 0, 10, 10]]


def test_an_image_without_defects_has_copies_without_boxes():
    assert [boxes for _, boxes in draw_copies(Image("clean", "", "", 90, 60, (), "board"), GTADH)] == [()] * 5


@pytest.mark.parametrize("channels", [1, 3])
def test_noise_brightness_and_patches_have_their_stated_size_and_spare_the_original(channels):
    original = np.full((200, 200, channels), 100, np.uint8)
    changes = [Change(patches=((10, 20, 30, 50),)), Change(noise=0.01), Change(gain=1.3), Change()]
    covered, noisy, bright, plain = render(original, changes, 200)
    assert (covered[20:50, 10:30] == FILL).all() and (covered == FILL).sum() == 30 * 20 * channels
    assert (noisy.mean(), noisy.std()) == pytest.approx((100, 2.55), abs=0.05)
    assert (bright == 130).all() and (plain == 100).all()


def store_dataset(workspace):
    images = []
    for number in range(6):
        pixels = np.random.default_rng(number).integers(0, 50, (100, 150, 3), np.uint8)
        content, file = cv2.imencode(".png", pixels)[1].tobytes(), f"{number}.png"
        write_bytes(workspace.dataset("tiny") / file, content)
        images.append(Image(str(number), file, sha256(content), 150, 100, (Box(1, 60, 40, 90, 60),), "board"))
    return Dataset("tiny", ("open", "short"), tuple(images), len(images))


def test_bytes_depend_on_neither_order_nor_workers_nor_earlier_work(tmp_path, monkeypatch):
    def prepared(name, workers, step, earlier=None):
        monkeypatch.setattr("pcbbench.progress.cores", lambda: workers)
        workspace = Workspace(tmp_path / name)
        dataset = store_dataset(workspace)
        dataset = msgspec.structs.replace(dataset, images=dataset.images[::step])
        if earlier:
            prepare(workspace, dataset, earlier)
        split = prepare(workspace, dataset, SPEC)
        return split, {path.name: path.read_bytes() for path in workspace.pixels.rglob("*.npy")}

    split, files = prepared("plain", workers=1, step=1)
    assert len(set(files.values())) == 4 * 6 + 2
    assert prepared("reversed", workers=4, step=-1) == (split, files)
    assert prepared("resumed", 2, 1, earlier=msgspec.structs.replace(SPEC, most_per_part=7)) == (split, files)


@pytest.mark.parametrize(("generator", "fix"), [("", "pcbbench fetch tiny"), ("drawing code", "delete .*tiny")])
def test_a_changed_original_is_named_with_the_fix(tmp_path, generator, fix):
    workspace = Workspace(tmp_path)
    dataset = msgspec.structs.replace(store_dataset(workspace), generator=generator)
    (workspace.dataset("tiny") / "2.png").write_bytes(b"edited")
    with pytest.raises(PcbbenchError, match=rf"2\.png is missing or was changed.*{fix}"):
        prepare(workspace, dataset, SPEC)


@pytest.mark.parametrize(("operations", "columns", "tiles"), [(AEB, 6, 18), ((), 4, 4)], ids=["expanded", "plain"])
def test_the_contact_sheet_shows_a_box_on_every_sample(tmp_path, operations, columns, tiles):
    workspace = Workspace(tmp_path)
    split = prepare(workspace, store_dataset(workspace), msgspec.structs.replace(SPEC, operations=operations))
    write_contact_sheet(split, Pixels(workspace, SPEC.sizing), tmp_path / "results" / "sheet.png")
    sheet = cv2.imread(str(tmp_path / "results" / "sheet.png"))
    _, _, marks, _ = cv2.connectedComponentsWithStats(cv2.inRange(sheet, COLOURS[1], COLOURS[1]))
    assert sheet.shape[1] == GAP + columns * (TILE + GAP)
    assert (marks[1:, cv2.CC_STAT_WIDTH] > 30 * TILE / 150).sum() == tiles

import pytest
import torch
from ultralytics.utils.ops import xywh2xyxy

from pcbbench.models.blocks.sheet import OnSheets
from pcbbench.models.detector import Batch
from pcbbench.models.rtdetr import build, sheet_labels

STRIDE = 8


@pytest.mark.parametrize(
    "count, height, width, sheets",
    [(48, 64, 64, 1), (16, 128, 128, 1), (8, 224, 224, 2), (101, 64, 64, 2), (3, 64, 672, 1), (2, 640, 640, 2)],
)
def test_each_box_follows_its_features_and_keeps_its_size(count, height, width, sheets):
    features = torch.zeros(count, 1, height // STRIDE, width // STRIDE)
    features[:, 0, 1:3, 2:5] = torch.arange(1, count + 1)[:, None, None]
    targets = torch.tensor([[image, image, 16, 8, 40, 24.0] for image in reversed(range(count))])
    laid = OnSheets(STRIDE).train()(features)
    labels = sheet_labels(Batch(torch.zeros(count, 3, height, width), targets))
    assert len(laid) == len(labels["gt_groups"]) == sheets and laid.sum() == features.sum()
    assert labels["batch_idx"].tolist() == [sheet for sheet, n in enumerate(labels["gt_groups"]) for _ in range(n)]
    cells = (xywh2xyxy(labels["bboxes"]) * torch.tensor([laid.shape[3], laid.shape[2]] * 2)).round().int().tolist()
    for sheet, image, (x1, y1, x2, y2) in zip(labels["batch_idx"], labels["cls"], cells, strict=True):
        assert torch.equal(laid[sheet, 0, y1:y2, x1:x2], torch.full((2, 3), image + 1.0))


def test_outside_training_each_image_has_a_sheet_of_its_own():
    features = torch.rand(3, 2, 8, 100)
    laid = OnSheets(STRIDE).eval()(features)
    assert laid.shape == (3, 2, 80, 100) and torch.equal(laid[:, :, :8], features) and not laid[:, :, 8:].any()


def test_the_blank_part_of_a_sheet_gives_no_query_and_no_detection():
    torch.manual_seed(0)
    model, images = build(6).fuse(), torch.rand(1, 3, 160, 320)
    with torch.no_grad():
        centres = model(images)[0, :, :2] * 640  # untrained, a box stays on its cell
        [found] = model.predict(images[..., :64, :64])
    is_rim = (centres > 639).all(dim=1)  # the library gives the outermost cells no place
    assert (is_rim | (centres < torch.tensor([320, 160])).all(dim=1)).all()
    assert len(found) and (found[:, :2] < 64).all()

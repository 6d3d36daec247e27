"""Our loss against ultralytics' own."""

import pytest
import torch
from ultralytics.cfg import DEFAULT_CFG
from ultralytics.utils.loss import E2EDetectLoss, v8DetectionLoss

from pcbbench.models.detector import Batch
from pcbbench.models.registry import find_model
from pcbbench.models.yolo26 import ultralytics_labels


def crowded_batch(count, seed):
    """Boxes of 3 to 60 px that overlap often; the last image has none."""
    torch.manual_seed(seed)
    corners = torch.rand(count, 2) * 60
    boxes = torch.cat([corners, corners + 3 + torch.rand(count, 2) ** 2 * 57], dim=1)
    owners = torch.randint(2, (count, 1)).sort(dim=0).values
    return Batch(torch.rand(3, 3, 128, 160), torch.cat([owners, torch.randint(6, (count, 1)), boxes], dim=1))


def gradient(model, loss):
    return torch.cat([part.flatten() for part in torch.autograd.grad(loss, list(model.graph.model[0].parameters()))])


@pytest.mark.parametrize("name, stock", [("yolov8n", v8DetectionLoss), ("yolov10n", E2EDetectLoss)])
def test_its_terms_and_gradients_are_those_of_ultralytics_with_or_without_padding(name, stock):
    torch.manual_seed(0)
    model = find_model(name).build(6).train()
    model.expect_small_boxes()
    model.graph.args = DEFAULT_CFG
    for seed, count in enumerate([0, 1, 6, 30, 30]):
        batch = crowded_batch(count, seed)
        theirs = stock(model.graph)(model.graph(batch.images), ultralytics_labels(batch))[0] / len(batch.images)
        expected = gradient(model, theirs.sum())
        for targets in (batch.targets, torch.cat([batch.targets, torch.zeros(9, 6)])):
            ours = torch.stack(list(model.loss(Batch(batch.images, targets)).values()))
            torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-6)
            assert (gradient(model, ours.sum()) - expected).norm() < 1e-3 * expected.norm()

import numpy as np
import pytest
import torch
from torch import nn
from ultralytics.utils.nms import non_max_suppression

from pcbbench.errors import PcbbenchError
from pcbbench.inference.export import BytesToBoxes, export_onnx, require_same_boxes
from pcbbench.inference.runtime import Runtime
from pcbbench.models.detector import LOWEST_SCORE, Batch, as_input
from pcbbench.models.registry import MODELS
from pcbbench.models.yolo import MOST_CANDIDATES, NMS_IOU, suppress_overlaps
from pcbbench.training.detect import deployed

QUICK = ("yolov8n", "yolo-gtadh")


@pytest.mark.parametrize("name", [pytest.param(n, marks=[] if n in QUICK else pytest.mark.slow) for n in MODELS])
def test_an_export_finds_what_pytorch_finds_in_another_image(name, tmp_path, monkeypatch):
    monkeypatch.setattr("pcbbench.models.yolo.LOWEST_SCORE", 0)  # an untrained model is sure of nothing
    monkeypatch.setattr("pcbbench.inference.export.CONFIDENT", 0)
    torch.manual_seed(0)
    images = torch.randint(256, (2, 96, 128, 3), dtype=torch.uint8)
    model = MODELS[name].build(6).train()
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0  # with its initial statistics, a deep network's output ignores its input
    with torch.no_grad():
        model.loss(Batch(as_input(images), torch.tensor([[0, 1, 8, 8, 30, 28.0]])))
        for key, buffer in model.named_buffers():
            if key.endswith("running_var"):
                buffer *= 1.1  # a deep untrained network would amplify rounding past the tolerance
        model = deployed(model, torch.device("cpu"))
        expected = BytesToBoxes(model)(images[1:]).numpy()
    export_onnx(model, "abcdef", images[:1].numpy(), tmp_path / "model.onnx")
    found = Runtime(tmp_path / "model.onnx")(images[1:].numpy())
    assert len(found) > 5
    require_same_boxes(expected, found)


def test_an_export_with_nms_can_find_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("pcbbench.models.yolo.LOWEST_SCORE", 0.5)
    image = np.zeros((1, 64, 64, 3), np.uint8)
    export_onnx(deployed(MODELS["yolov8n"].build(6), torch.device("cpu")), "abcdef", image, tmp_path / "model.onnx")
    assert Runtime(tmp_path / "model.onnx")(image).shape == (0, 6)


@pytest.mark.parametrize("change", [[1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0.01, 0], [0, 0, 0, 0, 0, 1]])
def test_the_check_notices_a_changed_or_missing_box(change):
    boxes = np.array([[1, 2, 30, 40, 0.9, 3]])
    for other in (boxes + change, boxes[:0]):
        with pytest.raises(PcbbenchError, match="disagree"):
            require_same_boxes(boxes, other)


def test_only_a_box_that_nms_may_drop_is_excused():
    kept = np.array([[0, 0, 100, 100, 0.9, 3]])
    require_same_boxes(kept, np.vstack([kept, [0, 0, 100, 70, 0.5, 3]]))
    with pytest.raises(PcbbenchError, match="disagree"):
        require_same_boxes(kept, np.vstack([kept, [0, 0, 100, 20, 0.5, 3]]))


@pytest.mark.parametrize("seed", range(3))
def test_our_nms_equals_that_of_ultralytics(seed):
    generator = torch.Generator().manual_seed(seed)
    rows = torch.rand(400, 10, generator=generator)
    rows = torch.cat([rows[:, :4] * 20 + 40, rows[:, 4:] ** 20], dim=1)
    [theirs] = non_max_suppression(rows.T[None].clone(), LOWEST_SCORE, NMS_IOU, multi_label=True)
    torch.testing.assert_close(suppress_overlaps(rows), theirs)


def test_nms_takes_only_the_strongest_of_too_many_candidates():
    rows = torch.zeros(MOST_CANDIDATES + 1, 5) + torch.tensor([50, 50, 20, 20, 0.5])
    rows[0] = torch.tensor([200, 200, 20, 20, 0.4])
    assert suppress_overlaps(rows)[:, 4].tolist() == [0.5]
    assert suppress_overlaps(rows[:-1])[:, 4].tolist() == pytest.approx([0.5, 0.4])

"""Every model in the registry."""

import copy
from pathlib import Path

import pytest
import torch
from torch import nn

from pcbbench.inference.flops import count_gflops
from pcbbench.inference.size import model_size
from pcbbench.models.detector import Batch
from pcbbench.models.registry import MODELS, find_model
from pcbbench.training.detect import deployed, place

CPU = torch.device("cpu")
# At 640 px and 80 classes, from each model's own README.
PUBLISHED_GFLOPS = {
    **{"yolov5n": 7.7, "yolov5s": 24.0, "yolov8n": 8.7, "yolov8s": 28.6, "yolov10n": 6.7, "yolov10s": 21.6},
    **{"yolo11n": 6.5, "yolo11s": 21.5, "yolov7": 104.7},
}


def ranked_scores(detections):
    return detections[:, 4].sort(descending=True).values[:20]


@pytest.mark.parametrize("name", MODELS)
def test_it_trains_and_predicts_the_same_when_fused_and_reloaded(name, tmp_path, monkeypatch):
    monkeypatch.setattr("pcbbench.models.yolo.LOWEST_SCORE", 0)  # an untrained model is sure of nothing
    torch.manual_seed(0)
    model = place(find_model(name).build(6), CPU).train()
    untrained = copy.deepcopy(model)
    images = torch.rand(2, 3, 64, 96).contiguous(memory_format=torch.channels_last)
    boxes = torch.tensor([[0, 1, 8, 8, 30, 28], [0, 4, 50, 20, 90, 60], [1, 5, 2, 2, 94, 62.0]])
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0  # with its initial statistics, a deep network's output ignores its input
    loss = sum(model.loss(Batch(images, boxes)).values())
    loss.backward()
    assert loss.isfinite() and loss > 0
    assert [key for key, weight in model.named_parameters() if weight.requires_grad and weight.grad is None] == []

    torch.save(model.state_dict(), tmp_path / "weights.pt")
    untrained.load_state_dict(torch.load(tmp_path / "weights.pt", weights_only=True))
    with torch.no_grad():
        plain, reloaded, fused = (
            each.predict(images) for each in (model.eval(), untrained.eval(), deployed(model, CPU))
        )
    assert len(plain) == 2 and len(plain[0]) > 0 and plain[0].shape[1] == 6
    assert torch.equal(plain[0], reloaded[0])
    assert torch.allclose(ranked_scores(plain[0]), ranked_scores(fused[0]), rtol=0.01)


@pytest.mark.parametrize("name, count", [("yolov8s", 11_137_922), ("yolov10n", 2_709_380)])
def test_stock_parameter_counts(name, count):
    assert sum(weight.numel() for weight in find_model(name).build(6).parameters()) == count


@pytest.mark.parametrize("name", ["yolov10n", "yolov8n", "yolo-bfrv", "yolov8s-gtadh"])
def test_a_small_defect_is_a_target_from_the_first_step(name):
    batch = Batch(torch.rand(2, 3, 64, 64), torch.tensor([[0, 1, 20, 20, 34, 34.0]]))
    model = find_model(name).build(6).train()
    assert model.loss(batch)["box"] < 0.01, "the stock start all but ignores it"
    model.expect_small_boxes()
    assert model.loss(batch)["box"] > 0.1


def test_the_manual_lists_every_model_and_choice():
    manual = (Path(__file__).parent.parent / "docs" / "models.md").read_text()
    for model in MODELS.values():
        assert f"| `{model.id}` | {model.fidelity} |" in manual
        assert [choice for choice in model.choices if choice not in manual] == []


def test_attention_is_counted_like_its_matrix_products():
    class Attention(nn.Module):
        def forward(self, x):
            return nn.functional.scaled_dot_product_attention(x, x, x)

    assert count_gflops(Attention(), torch.rand(1, 2, 50, 16)) * 1e9 == pytest.approx(2 * 2 * (2 * 50 * 50 * 16))


def test_a_transformer_layer_is_counted_by_its_parts():
    tokens, width, hidden = 10, 8, 16
    layer = nn.TransformerEncoderLayer(width, 2, hidden, batch_first=True).eval()
    multiply_adds = tokens * width * (4 * width + 2 * tokens + 2 * hidden)
    assert count_gflops(layer, torch.rand(1, tokens, width)) * 1e9 == pytest.approx(2 * multiply_adds)


def test_common_light_layers_are_free():
    layers = [
        *(nn.BatchNorm2d(4), nn.InstanceNorm2d(4), nn.GroupNorm(2, 4), nn.LayerNorm(8), nn.RMSNorm(8), nn.Dropout()),
        *(nn.PReLU(), nn.Mish(), nn.ELU(), nn.Hardswish(), nn.Hardsigmoid(), nn.ReLU6(True), nn.LogSoftmax(1)),
        *(nn.Mish(inplace=True), nn.RReLU(), nn.LocalResponseNorm(3), nn.MaxPool3d(1), nn.ReplicationPad3d(0)),
        *(nn.PixelShuffle(2), nn.PixelUnshuffle(2), nn.ChannelShuffle(2), nn.ReflectionPad2d(1), nn.ZeroPad2d(1)),
        *(nn.Upsample(scale_factor=2, mode=mode) for mode in ("nearest", "bilinear", "bicubic")),
        *(nn.MaxPool2d(2), nn.AdaptiveMaxPool2d(9), nn.AdaptiveAvgPool2d(4), nn.GLU(1), nn.Unfold(2), nn.Flatten()),
    ]
    network = nn.Sequential(nn.Conv2d(3, 4, 1), *layers).eval()
    assert count_gflops(network, torch.rand(1, 3, 8, 8)) * 1e9 == pytest.approx(2 * 3 * 4 * 8 * 8)


def test_an_uncounted_operator_is_an_error():
    class Spectral(nn.Module):
        def forward(self, x):
            return torch.fft.rfft2(x)

    with pytest.raises(NotImplementedError, match="fft_r2c"):
        count_gflops(Spectral(), torch.rand(1, 3, 8, 8))


@pytest.mark.slow
@pytest.mark.parametrize("name, published", PUBLISHED_GFLOPS.items())
def test_flops_match_the_published_ones(name, published):
    assert model_size(find_model(name), 80).gflops == pytest.approx(published, rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_the_registrys_rough_flops_are_near_the_counted_ones(name):
    assert model_size(MODELS[name], 6).gflops == pytest.approx(MODELS[name].gflops, rel=0.1)

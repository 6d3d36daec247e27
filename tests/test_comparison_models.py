"""The papers' comparison models: their blocks and losses do what their sources say, and their sizes stay put."""

import copy
import importlib
import math

import pytest
import torch
from torch import nn
from torchvision.models.swin_transformer import ShiftedWindowAttention

from pcbbench.models import bfrv, dee, mobilevit, yolov7
from pcbbench.models.blocks import yolov8
from pcbbench.models.blocks.anchor_head import AnchorHead, ImplicitConv
from pcbbench.models.blocks.ema import EMA
from pcbbench.models.blocks.hybrid_attention import FittedWindows, HybridAttention
from pcbbench.models.blocks.ota import candidates, match, ota_loss, transport
from pcbbench.models.detector import Batch
from pcbbench.models.yolo import Yolo, stock_graph

TARGETS = torch.tensor([[0, 1, 10, 12, 30, 34], [0, 4, 50, 20, 90, 60], [1, 2, 40, 8, 56, 26.0]])


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


@pytest.mark.parametrize(
    ("family", "options", "parameters"),
    [
        ("yolov7", {"tiny": True}, 6_028_518),  # these two are the source's layer tables, added up
        ("yolov7", {"tiny": False}, 37_223_526),
        ("eam", {}, 11_137_922 + 10 * 16**2 + 4 * 16),  # YOLOv8s, and one EMA with groups of 16
        ("swin", {}, 34_702_812),  # 66.2 MiB in fp16, where the GTADH paper prints 66.7
        ("hat", {}, 18_544_920),
        ("bfrv", {}, 3_119_135),
        ("dee", {}, 40_177_538),
        ("mobilevit", {}, 2_914_494),
    ],
)
def test_parameter_count(family, options, parameters):
    assert count(importlib.import_module(f"pcbbench.models.{family}").build(6, **options)) == parameters


def test_our_yolov8_neck_and_head_are_the_stock_ones_whatever_was_built_before():
    stock = stock_graph("yolov8n", 6)
    stock_graph("yolo11n", 6)  # leaves `Detect` building depthwise class branches
    widths = yolov8.WIDTHS["n"]
    neck, head = yolov8.neck(widths, widths), yolov8.Head(6, ch=widths)
    for ours, theirs in zip([*neck.parameters(), *head.parameters()], stock.model[9:].parameters(), strict=True):
        assert ours.shape == theirs.shape
        ours.data = theirs.data
    for norm in (*neck.modules(), *head.modules()):
        if isinstance(norm, nn.BatchNorm2d):
            norm.eps = stock.model[0].bn.eps

    images = torch.rand(2, 3, 64, 96)
    levels = neck([stock.model[:depth](images) for depth in (5, 7, 9)])
    torch.testing.assert_close(head(levels)["scores"], stock(images)["scores"])


def test_ema_gates_each_group_by_one_map_of_its_own():
    ema, x = EMA(64), torch.rand(2, 64, 3, 5) + 1
    gates = ema(x) / x
    assert ((gates > 0) & (gates < 1)).all()
    torch.testing.assert_close(gates[:, 0::2], gates[:, 1::2])
    torch.testing.assert_close(ema(x.roll(2, dims=1)), ema(x).roll(2, dims=1))


@pytest.mark.parametrize(("shifted", "reach"), [(False, range(16)), (True, range(8, 24))])
def test_hybrid_attention_stays_within_its_window(shifted, reach):
    block, x = HybridAttention(32, shifted), torch.randn(1, 32, 2, 32, requires_grad=True)
    block.convolution.requires_grad_(False)[2].weight.zero_()  # its channel attention sees the whole map
    block(x)[0, 0, 0, 12].backward()
    assert (x.grad.abs().sum((0, 1, 2)) > 1e-12).nonzero().flatten().tolist() == list(reach)


@pytest.mark.parametrize(("shape", "window"), [((20, 20), 16), ((3, 3), 3)])
def test_a_window_shrinks_to_a_small_map_and_keeps_the_bias_of_each_offset(shape, window):
    fitted, stock = FittedWindows(32, [16] * 2, [8] * 2, 2), ShiftedWindowAttention(32, [window] * 2, [8] * 2, 2)
    offsets = slice(16 - window, 15 + window)
    table = nn.init.normal_(fitted.relative_position_bias_table).view(31, 31, 2)
    stock.relative_position_bias_table.data = table[offsets, offsets].flatten(0, 1)
    stock.qkv, stock.proj = fitted.qkv, fitted.proj
    x = torch.randn(2, *shape, 32)
    assert torch.allclose(fitted(x), stock(x), atol=1e-6)


def test_eiou_matches_its_equation():
    box, truth = torch.tensor([[0.0, 0, 4, 2]]), torch.tensor([[1.0, 0, 3, 6]])
    assert dee.eiou_loss(box, truth).item() == pytest.approx(1 - 4 / 16 + 2**2 / 52 + 2**2 / 4**2 + 4**2 / 6**2)
    assert dee.eiou_loss(truth, truth).item() == pytest.approx(0, abs=1e-6)


def test_varifocal_weighs_positives_by_their_target_and_negatives_by_their_score():
    losses = bfrv.varifocal_loss(torch.zeros(2), torch.tensor([0.8, 0.0]))
    assert losses.tolist() == pytest.approx([0.8 * math.log(2), 0.75 * 0.5**2 * math.log(2)])


@pytest.mark.parametrize(("family", "term"), [(dee, "box"), (bfrv, "class")])
def test_a_model_s_own_loss_replaces_one_term_of_the_stock_loss(family, term):
    model, batch = family.build(6, scale="n"), Batch(torch.rand(2, 3, 64, 96), TARGETS)
    own, stock = model.loss(batch), Yolo(model.graph).loss(batch)
    assert [name for name in own if not torch.isclose(own[name], stock[name])] == [term]


@pytest.mark.parametrize("family", [bfrv, mobilevit])
def test_fusing_folds_every_batch_norm_of_a_timm_backbone(family):
    model, images = family.build(6), torch.rand(4, 3, 64, 96)
    for norm in model.modules():
        if isinstance(norm, nn.BatchNorm2d):
            norm.momentum = 1  # with its initial statistics, an untrained network hardly depends on its input
    with torch.no_grad():
        model.graph(images)
        fused = copy.deepcopy(model).fuse()
        torch.testing.assert_close(fused(images), model.eval()(images), atol=0.05, rtol=0)
    assert not any(isinstance(module, nn.BatchNorm2d) for module in fused.modules())


def test_implicit_knowledge_folds_into_the_convolution():
    implicit, x = ImplicitConv(4, 3), torch.randn(2, 4, 2, 2)
    before = implicit(x)
    torch.testing.assert_close(implicit.folded()(x), before)


@pytest.fixture
def head():
    return AnchorHead(6, [1] * 3, yolov7.TINY_ANCHORS)


@pytest.fixture
def levels(head):
    """What a head that outputs only zeros predicts for two images of 64 × 96."""
    return [head.decode(torch.zeros(2, 33, 8 >> level, 12 >> level), level) for level in range(3)]


def test_a_zero_output_decodes_to_the_anchor_in_the_middle_of_its_cell(levels):
    assert levels[1][0, 1, 4, 2, :4].tolist() == [4.5 * 16, 1.5 * 16, 59, 119]


def test_candidates_are_the_anchors_of_a_fitting_size_in_the_three_nearest_cells(head, levels):
    box = torch.tensor([[39.0, 19, 45, 25]])  # 6 × 6, in the lower left of row 2, column 5
    places, fitting = candidates(box, [level.shape[1:3] for level in levels], head.anchors)
    found = levels[0][0].flatten(0, 2)[places[fitting], :4].tolist()
    assert sorted(found) == [[36, 20, 10, 13], [44, 20, 10, 13], [44, 28, 10, 13]]


def test_boxes_are_matched_within_their_own_image(head, levels):
    places, owners = match(levels, TARGETS, head.anchors)
    assert owners.unique(dim=0).tolist() == TARGETS.tolist()
    assert places[owners[:, 0] == 1].tolist() == match(levels, TARGETS[2:], head.anchors)[0].tolist()


def predictions(*boxes):
    return torch.tensor([[*box, 0.0, 0, 0] for box in boxes])


def test_a_box_takes_as_many_predictions_as_its_overlaps_add_up_to():
    pool = predictions(*((5, 5, 10, height) for height in (3, 9, 5, 8)))
    picked, _ = transport(pool, torch.tensor([[0, 0, 0, 0, 10, 10.0]]))
    assert picked.tolist() == [1, 3]


def test_the_class_decides_between_equal_overlaps():
    pool = predictions((5, 5, 10, 4), (5, 5, 10, 4))
    pool[0, 5], pool[1, 6] = 2, 2
    assert [transport(pool, torch.tensor([[0, label, 0, 0, 10, 10.0]]))[0].item() for label in (0, 1)] == [0, 1]


def test_a_contested_prediction_goes_to_the_box_it_fits_best():
    picked, owners = transport(predictions((5, 5, 10, 10)), torch.tensor([[0, 0, 0, 0, 10, 5], [0, 0, 0, 0, 10, 9.0]]))
    assert (picked.tolist(), owners.tolist()) == ([0], [1])


@pytest.mark.parametrize("targets", [TARGETS[:0], torch.tensor([[0, 0, 8, 8, 9, 9.0]])], ids=["none", "below anchors"])
def test_without_a_match_only_objectness_counts(head, levels, targets):
    terms = ota_loss(levels, targets, head.anchors, yolov7.TINY_GAINS)
    objectness = math.log(2) * (4 + 1 + 0.4) * 64 * 96 / 640**2
    assert [term.item() for term in terms.values()] == pytest.approx([0, objectness, 0])

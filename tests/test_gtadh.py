"""The GTADH paper's blocks, by behaviour, and its models' sizes."""

import pytest
import torch
from torchvision.ops import deform_conv2d
from ultralytics.nn.modules import Detect

from pcbbench.models import faster_rcnn, gtadh
from pcbbench.models.blocks.deformable import deform_conv
from pcbbench.models.blocks.fdm import FDM, FFPN
from pcbbench.models.blocks.irmb import IRMB, WindowAttention
from pcbbench.models.blocks.task_head import TaskDecomposition, TaskHead
from pcbbench.models.detector import Batch


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def count(module):
    return sum(weight.numel() for weight in module.parameters())


def deform_operands(height, width):
    """Input, offsets that often point outside it, mask and weight."""
    sides = (height, width)
    return torch.randn(2, 4, *sides), 3 * torch.randn(2, 18, *sides), torch.rand(2, 9, *sides), torch.randn(5, 4, 3, 3)


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_deformable_convolution_and_its_gradients_equal_torchvisions(layout):
    operands = [tensor.to(memory_format=layout).requires_grad_() for tensor in deform_operands(6, 9)]
    x, offsets, mask, weight = operands
    results = deform_conv(*operands), deform_conv2d(x, offsets, weight, padding=1, mask=mask)
    ours, theirs = ((y, *torch.autograd.grad(y.sin().sum(), operands)) for y in results)
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)


def test_deformable_convolution_samples_precisely_under_autocast():
    operands = [tensor.bfloat16() for tensor in deform_operands(4, 320)]
    exact = deform_conv(*(tensor.float() for tensor in operands))
    with torch.autocast("cpu", torch.bfloat16):
        rounded = deform_conv(*operands)
    assert (rounded - exact).norm() < 0.01 * exact.norm()


@pytest.mark.parametrize(("height", "width", "row_step", "column_step"), [(14, 21, 2, 3), (16, 9, 3, 2), (4, 6, 1, 1)])
def test_attention_windows_are_strided(height, width, row_step, column_step):
    x = torch.randn(2, 32, height, width, requires_grad=True)
    WindowAttention(32)(x)[1, :, 3, 5].sum().backward()
    group = torch.zeros(2, height, width, dtype=torch.bool)
    group[1, 3 % row_step :: row_step, 5 % column_step :: column_step] = True
    assert torch.equal(x.grad.any(dim=1), group)


def test_attention_matches_its_equation():
    attention, x = WindowAttention(32), torch.randn(1, 32, 14, 14)
    query, key, value = attention.project(x)[0, :, ::2, 1::2].reshape(3, 2, 16, 49)
    expected = torch.nn.functional.silu(value) @ (query.mT @ key / 4).softmax(dim=-1).mT
    torch.testing.assert_close(attention(x)[0, :, ::2, 1::2], expected.reshape(32, 7, 7))


def test_irmb_adds_to_its_input():
    block, x = IRMB(16), torch.randn(1, 16, 5, 8)
    for weight in block.project.parameters():
        torch.nn.init.zeros_(weight)
    assert torch.equal(block(x), x)


def test_fdm_gathers_at_the_middle_size():
    levels = torch.randn(1, 8, 8, 12), torch.randn(1, 16, 4, 6), torch.randn(1, 32, 2, 3)
    assert FDM(8, 16, 32)(*levels).shape == (1, 24, 4, 6)


def test_every_output_of_ffpn_draws_on_every_level():
    levels = [torch.randn(1, 8 << level, 8 >> level, 12 >> level, requires_grad=True) for level in range(3)]
    for level, output in zip(levels, FFPN((8, 16, 32), 24)(levels), strict=True):
        assert output.shape == (1, 24, *level.shape[2:])
        assert all(gradient.any() for gradient in torch.autograd.grad(output.sum(), levels, retain_graph=True))


@pytest.mark.parametrize(("logits", "used"), [((99, -99), [True, False]), ((-99, 99), [False, True])])
def test_task_decomposition_weighs_whole_layers(logits, used):
    block, stack = TaskDecomposition(32), torch.randn(1, 32, 3, 3, requires_grad=True)
    block.attention[2].bias.data = torch.tensor(logits, dtype=torch.float32)
    block(stack).sum().backward()
    assert (stack.grad.reshape(2, -1).norm(dim=1) > 1e-9).tolist() == used


def test_levels_share_the_head_but_for_a_scale():
    head = TaskHead(6, 32)
    head.scales.data = torch.tensor([1.0, 2.0, 3.0])
    outputs = head([torch.randn(1, 32, 3, 4)] * 3)
    boxes, scores = outputs["boxes"].chunk(3, dim=2), outputs["scores"].chunk(3, dim=2)
    torch.testing.assert_close(boxes[2], 3 * boxes[0])
    torch.testing.assert_close(scores[2], scores[0])


@pytest.mark.parametrize(
    ("head", "neck", "irmb", "parameters"),
    [
        (False, False, False, 11_137_922),  # YOLOv8s
        (False, False, True, 9_639_362),
        (True, False, False, 8_887_289),
        (False, True, False, 5_545_730),
        (True, True, False, 5_015_417),
        (True, True, True, 4_431_801),  # in fp16, the paper's 8.9 MB
    ],
)
def test_parameter_counts(head, neck, irmb, parameters):
    assert count(gtadh.build(6, head, neck, irmb)) == parameters


@pytest.mark.parametrize("legacy", [True, False])
def test_module_sizes_whichever_model_was_built_last(monkeypatch, legacy):
    monkeypatch.setattr(Detect, "legacy", legacy)
    sizes = gtadh.module_sizes(6)
    assert (sizes["head"], sizes["gtadh-head"]) == (2_118_370, 753_241)
    assert [sizes[f"c2f-{64 << stage}"] for stage in range(4)] == [29_056, 197_632, 788_480, 1_838_080]
    assert [sizes[f"c2f-irmb-{64 << stage}"] for stage in range(4)] == [15_040, 84_224, 332_288, 923_136]


def test_the_full_model_trains_every_weight_and_predicts_from_stride_4():
    model, images = gtadh.build(6), torch.rand(1, 3, 64, 96)
    sum(model.loss(Batch(images, torch.tensor([[0, 2, 20.0, 10, 60, 40]]))).values()).backward()
    assert all(weight.grad.any() for weight in model.parameters() if weight.requires_grad)
    assert model.eval()(images).shape == (1, 4 + 6, 16 * 24 + 8 * 12 + 4 * 6)


def test_faster_rcnn_has_the_size_that_the_paper_prints():
    with torch.device("meta"):
        parameters = count(faster_rcnn.build(6))
    assert parameters == 28_321_936
    assert round(4 * parameters / 2**20) == 108  # MiB in fp32

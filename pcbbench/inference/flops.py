"""Counting a network's operations. An operator neither counted nor known to be light is an error."""

import math
from typing import Any

import torch
import torchvision  # noqa: F401  # it registers its operators
from torch import Size, Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import FlopCounterMode

from pcbbench.errors import PcbbenchError

BILINEAR = 4  # multiply-adds for one sample
# A few operations for each element, which published counts leave out too: by tag, or by a word of the name.
LIGHT_TAGS = {torch.Tag.pointwise, torch.Tag.reduction, torch.Tag.inplace_view}
LIGHT_WORDS = """
arange cat col2im copy cumsum divide embedding empty eye fill flip full gather glu hardswish im2col index linspace
nms nonzero norm ones pad1d pad2d pad pool2d prelu rand randn repeat roll scalar scatter select shuffle sigmoid softmax
sort stack topk tril triu unshuffle upsample view zero zeros
"""


def count_gflops(model: nn.Module, images: Tensor) -> float:
    """Two per multiply-add."""
    with torch.no_grad(), _Heavy() as heavy, FlopCounterMode(display=False, custom_mapping=FORMULAS) as counter:
        model(images)
    if uncounted := sorted(map(str, heavy.operators - counter.flop_registry.keys())):
        raise PcbbenchError(f"cannot count the FLOPs of {', '.join(uncounted)}; add a formula to {__name__}")
    return counter.get_total_flops() / 1e9


class _Heavy(TorchDispatchMode):
    """Collects the operators that are not light. torch's counter takes one that it does not know as free."""

    def __init__(self) -> None:
        super().__init__()
        self.operators: set[object] = set()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        words = {*func.overloadpacket.__name__.split("_")}
        if not (func.is_view or LIGHT_TAGS.intersection(func.tags) or words.intersection(LIGHT_WORDS.split())):
            self.operators.add(func.overloadpacket)
        return func(*args, **kwargs or {})


def _attention(query: Size, key: Size, value: Size, *_: object, **__: object) -> int:
    return 2 * math.prod(query[:-1]) * key[-2] * (query[-1] + value[-1])


def _multi_head_attention(query: Size, key: Size, *_: object, **__: object) -> int:
    (batch, queries, width), keys = query, key[1]
    return 2 * batch * (2 * (queries + keys) * width**2 + 2 * queries * keys * width)


def _sampling(*_: object, out_shape: Size) -> int:
    return 2 * math.prod(out_shape) * BILINEAR


def _roi_align(*arguments: Any, out_shape: Size) -> int:
    samples_per_side = max(arguments[5], 1)
    return _sampling(out_shape=out_shape) * samples_per_side**2


def _deformable_convolution(images: Size, weight: Size, *_: object, out_shape: Size) -> int:
    batch, channels, *sides = out_shape
    return 2 * batch * math.prod(sides) * math.prod(weight[1:]) * (channels + BILINEAR)


FORMULAS = {
    torch.ops.aten._scaled_dot_product_flash_attention_for_cpu: _attention,
    torch.ops.aten._native_multi_head_attention: _multi_head_attention,
    torch.ops.aten.grid_sampler_2d: _sampling,
    torch.ops.torchvision.roi_align: _roi_align,
    torch.ops.torchvision.deform_conv2d: _deformable_convolution,
}

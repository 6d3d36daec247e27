"""Counting a network's operations. An operator neither counted nor known to be light is an error."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
import torchvision  # noqa: F401  # it registers its operators
from torch import Size, Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import FlopCounterMode

BILINEAR = 4  # multiply-adds for one sample
# A few operations for each element, which published counts leave out too: by tag, or by a word of the name.
LIGHT_TAGS = {torch.Tag.pointwise, torch.Tag.reduction, torch.Tag.inplace_view}
LIGHT_WORDS = """
affine arange cat col2im copy cumprod cumsum divide embedding empty eye fill flip full gather glu hardswish im2col
index kthvalue linspace median nms nonzero norm ones pad pad1d pad2d pad3d pool2d pool3d prelu rand randn repeat roll
rot90 rrelu scalar scatter select shuffle sigmoid softmax sort split stack topk tril triu unpool2d unshuffle upsample
view zero zeros
"""


def count_gflops(model: nn.Module, images: Tensor) -> float:
    """Two per multiply-add."""
    counter = FlopCounterMode(display=False, custom_mapping=FORMULAS)
    with torch.no_grad(), _unfused_transformers(), _Heavy() as heavy, counter:
        model(images)
    if uncounted := sorted(map(str, heavy.operators - counter.flop_registry.keys())):
        raise NotImplementedError(
            f"cannot count the FLOPs of {', '.join(uncounted)}; "
            "give its formula to torch.utils.flop_counter.register_flop_formula"
        )
    return counter.get_total_flops() / 1e9


@contextmanager
def _unfused_transformers() -> Iterator[None]:
    """torch would run a whole layer as one operator."""
    was_fused = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        yield
    finally:
        torch.backends.mha.set_fastpath_enabled(was_fused)


class _Heavy(TorchDispatchMode):
    """Collects the operators that are not light. torch's counter takes one that it does not know as free."""

    def __init__(self) -> None:
        super().__init__()
        self.operators: set[object] = set()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not _is_light(func):
            self.operators.add(func.overloadpacket)
        return func(*args, **kwargs or {})


@cache
def _is_light(operator: Any) -> bool:
    name = operator.overloadpacket.__name__
    twin = getattr(torch.ops.aten, name.rstrip("_"), operator.overloadpacket)  # in-place ones often lack their tags
    tags = {*operator.tags, *(tag for overload in twin.overloads() for tag in getattr(twin, overload).tags)}
    return bool(operator.is_view or tags & LIGHT_TAGS or {*name.split("_")} & {*LIGHT_WORDS.split()})


def _vector_product(left: Size, *_: object, **__: object) -> int:
    return 2 * math.prod(left)


def _attention(query: Size, key: Size, value: Size, *_: object, **__: object) -> int:
    return 2 * math.prod(query[:-1]) * key[-2] * (query[-1] + value[-1])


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
    **dict.fromkeys((torch.ops.aten.mv, torch.ops.aten.dot, torch.ops.aten.vdot), _vector_product),
    torch.ops.aten.grid_sampler_2d: _sampling,
    torch.ops.torchvision.roi_align: _roi_align,
    torch.ops.torchvision.deform_conv2d: _deformable_convolution,
}

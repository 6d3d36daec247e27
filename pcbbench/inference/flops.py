"""Counting a network's operations with fvcore. An operator neither counted nor known to be light is an error."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from fvcore.nn import FlopCountAnalysis
from fvcore.nn.jit_handles import get_shape
from torch import Tensor, nn

from pcbbench.errors import PcbbenchError

Values = Sequence[Any]  # of a traced graph

BILINEAR = 4  # multiply-adds for one sample
# A few operations for each element, which published counts leave out too. `CallFunction` is torchvision's NMS.
LIGHT = """
abs add amax argmax avg_pool2d clamp clamp_min clone copy cos cumsum div exp expand_as fill flip floor floor_divide
gather gelu hardswish hardtanh leaky_relu log log2 log_sigmoid lt max max_pool2d mean meshgrid min mul ne neg nms pad
pow prod reciprocal relu remainder repeat roll round rsub sigmoid silu sin softmax sort sqrt sub sum topk
unflatten where all _shape_as_tensor CallFunction
"""


def count_gflops(model: nn.Module, images: Tensor) -> float:
    """Two per multiply-add."""
    analysis = FlopCountAnalysis(model, images).set_op_handle(**HANDLERS)
    analysis.unsupported_ops_warnings(False).uncalled_modules_warnings(False).tracer_warnings("none")
    with torch.no_grad():
        multiply_adds = analysis.total()
    uncounted = [name for name in analysis.unsupported_ops() if name.split("::")[1].rstrip("_") not in LIGHT.split()]
    if uncounted:
        raise PcbbenchError(f"cannot count the FLOPs of {', '.join(uncounted)}; add a handler to {__name__}")
    return 2 * float(multiply_adds) / 1e9


def _attention(inputs: Values, outputs: Values) -> int:
    query, key, value = map(get_shape, inputs[:3])
    return math.prod(query[:-1]) * key[-2] * (query[-1] + value[-1])


def _multi_head_attention(inputs: Values, outputs: Values) -> int:
    (batch, queries, width), keys = get_shape(inputs[0]), get_shape(inputs[1])[1]
    return batch * (2 * (queries + keys) * width**2 + 2 * queries * keys * width)


def _batched_product(inputs: Values, outputs: Values) -> int:
    return math.prod(get_shape(outputs[0])) * get_shape(inputs[1])[-1]


def _sampling(inputs: Values, outputs: Values) -> int:
    return math.prod(get_shape(outputs[0])) * BILINEAR


def _roi_align(inputs: Values, outputs: Values) -> int:
    samples_per_side = max(inputs[5].toIValue(), 1)
    return _sampling(inputs, outputs) * samples_per_side**2


def _deformable_convolution(inputs: Values, outputs: Values) -> int:
    (batch, channels, *sides), (_, *kernel) = get_shape(outputs[0]), get_shape(inputs[1])
    return batch * math.prod(sides) * math.prod(kernel) * (channels + BILINEAR)


HANDLERS = {
    "aten::scaled_dot_product_attention": _attention,
    "aten::_native_multi_head_attention": _multi_head_attention,
    "aten::baddbmm": _batched_product,
    "aten::grid_sampler": _sampling,
    "torchvision::roi_align": _roi_align,
    "torchvision::deform_conv2d": _deformable_convolution,
}

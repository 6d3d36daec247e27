"""Computing in bf16 wherever that is faster than fp32."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import conv2d, scaled_dot_product_attention
from torch.overrides import TorchFunctionMode


@contextmanager
def mixed_precision(device: torch.device, dtype: torch.dtype) -> Iterator[None]:
    is_mixed = dtype == torch.bfloat16
    exceptions = _SlowKernelsInFp32() if is_mixed and device.type == "cpu" else nullcontext()
    with torch.autocast(device.type, torch.bfloat16, enabled=is_mixed), exceptions:
        yield


class _SlowKernelsInFp32(TorchFunctionMode):
    """On a CPU, depthwise convolutions and attention take up to 20 times as long to learn in bf16."""

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        is_depthwise = function is conv2d and len(args) > 1 and args[1].shape[1] == 1
        if not ((is_depthwise or function is scaled_dot_product_attention) and torch.is_autocast_enabled("cpu")):
            return function(*args, **kwargs)
        with torch.autocast("cpu", enabled=False):
            return function(*map(_widened, args), **{name: _widened(each) for name, each in kwargs.items()}).bfloat16()


def _widened(value: object) -> object:
    return value.float() if isinstance(value, Tensor) and value.is_floating_point() else value

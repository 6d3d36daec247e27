"""Choosing a device, and its fastest safe precision."""

import torch

from pcbbench.errors import PcbbenchError


def gpus() -> tuple[str, ...]:
    return tuple(f"cuda:{index}" for index in range(torch.cuda.device_count()))


def find_device(name: str) -> torch.device:
    """`name` is auto, cpu, cuda or cuda:N."""
    available = ["cpu", *gpus()]
    chosen = {"auto": "cuda:0" if len(available) > 1 else "cpu", "cuda": "cuda:0"}.get(name, name)
    if chosen not in available:
        raise PcbbenchError(f"this machine has no device {name!r}; choose --device from {', '.join(available)}")
    torch.backends.cudnn.allow_tf32 = False  # on by default; what we call fp32 must be fp32
    if chosen != "cpu":
        torch.cuda.set_device(chosen)  # where streams and recordings are made
    return torch.device(chosen)


def training_dtype(device: torch.device) -> torch.dtype:
    """bf16 only where the hardware has it: emulated, it is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32

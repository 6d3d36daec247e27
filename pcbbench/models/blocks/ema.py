"""Efficient multi-scale attention (Ouyang et al., 2023)."""

import torch
from torch import Tensor, nn

GROUPS = 32


class EMA(nn.Module):
    """Gates each group of channels by one spatial map. The groups share their weights."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.width = channels // GROUPS
        self.strips = nn.Conv2d(self.width, self.width, 1)
        self.norm = nn.GroupNorm(self.width, self.width)
        self.local = nn.Conv2d(self.width, self.width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        groups = x.reshape(-1, self.width, *x.shape[2:])
        rows, columns = (self.strips(groups.mean(axis, keepdim=True)).sigmoid() for axis in (3, 2))
        wide, local = self.norm(groups * rows * columns), self.local(groups)
        gate = (_blend(wide, by=local) + _blend(local, by=wide)).sigmoid()
        return (groups * gate).reshape(x.shape)


def _blend(x: Tensor, by: Tensor) -> Tensor:
    """The channels of `x` as one map, weighted by the softmax of the other branch's channel means."""
    return torch.einsum("bc,bchw->bhw", by.mean((2, 3)).softmax(dim=1), x)[:, None]

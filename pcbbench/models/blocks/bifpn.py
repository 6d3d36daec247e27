"""The bidirectional feature pyramid over three levels: YOLO-AEB section 3.2.3, equations 10 and 11."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, max_pool2d
from ultralytics.nn.modules import Conv

EPSILON = 1e-4


class Fusion(nn.Module):
    """Conv(Σ wᵢxᵢ / (Σ wᵢ + ε)), with learned weights that a ReLU keeps from going negative."""

    def __init__(self, inputs: int, channels: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(inputs))
        self.conv = Conv(channels, channels, 3)

    def forward(self, *inputs: Tensor) -> Tensor:
        weights = self.weights.relu()
        shares = (weights / (weights.sum() + EPSILON)).unbind()
        first, *others = (x * share for x, share in zip(inputs, shares, strict=True))
        return self.conv(sum(others, first))


class BiFPNLayer(nn.Module):
    """One pass down and one up. Only the middle level has an intermediate node, and a skip around it."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.between, self.fine, self.middle, self.coarse = (Fusion(inputs, channels) for inputs in (2, 2, 3, 2))

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        fine, middle, coarse = levels
        between = self.between(middle, interpolate(coarse, scale_factor=2))
        fine = self.fine(fine, interpolate(between, scale_factor=2))
        middle = self.middle(middle, between, max_pool2d(fine, 2))
        return [fine, middle, self.coarse(coarse, max_pool2d(middle, 2))]


class BiFPN(nn.Module):
    """Takes three levels, fine to coarse, and returns them at one width."""

    def __init__(self, inputs: Sequence[int], channels: int, repeats: int = 3) -> None:
        super().__init__()
        self.projections = nn.ModuleList(Conv(width, channels, 1) for width in inputs)
        self.layers = nn.Sequential(*(BiFPNLayer(channels) for _ in range(repeats)))

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        return self.layers([project(x) for project, x in zip(self.projections, levels, strict=True)])

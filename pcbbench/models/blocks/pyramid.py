"""Wiring for a pyramid of three levels, which travels as a list from fine to coarse."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn


class Stages(nn.ModuleList):
    """Runs its modules one after another. Each one's output is a level."""

    def forward(self, x: Tensor) -> list[Tensor]:
        return list(accumulate(self, lambda level, stage: stage(level), initial=x))[1:]


class PerLevel(nn.ModuleList):
    """Runs one module on each level."""

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        return [module(level) for module, level in zip(self, levels, strict=True)]


class Join(nn.Module):
    """Resamples a neighbour to a level's size, and passes the two through `block`."""

    def __init__(self, resample: nn.Module, block: nn.Module) -> None:
        super().__init__()
        self.resample, self.block = resample, block

    def forward(self, neighbour: Tensor, level: Tensor) -> Tensor:
        return self.block(torch.cat([self.resample(neighbour), level], dim=1))


class PAN(nn.Module):
    """Path aggregation (Liu et al., 2018): from coarse to fine, and back."""

    def __init__(self, between: Join, fine: Join, middle: Join, coarse: Join) -> None:
        super().__init__()
        self.between, self.fine, self.middle, self.coarse = between, fine, middle, coarse

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        fine, middle, coarse = levels
        between = self.between(coarse, middle)
        fine = self.fine(between, fine)
        middle = self.middle(fine, between)
        return [fine, middle, self.coarse(middle, coarse)]

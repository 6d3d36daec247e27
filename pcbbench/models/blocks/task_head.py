"""The GTADH head: one set of weights for all levels, whose two tasks draw on the same two layers of features."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from pcbbench.models.blocks.deformable import DeformableConv
from pcbbench.models.blocks.yolov8 import Head

GROUPS = 16
REDUCTION = 16
PRIOR = 5 / 40**2  # objects per cell: five in an image of 640 px, at stride 16


class ConvGN(nn.Sequential):
    """GroupNorm keeps no running statistics, so levels with different ones can share it."""

    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
        self.norm = nn.GroupNorm(GROUPS, outputs)
        self.activation = nn.SiLU()


class TaskDecomposition(nn.Module):
    """TOOD's layer attention (Feng et al., 2021): weighs two stacked layers for each image, and halves the width."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        squeeze, score = nn.Linear(channels, channels // REDUCTION), nn.Linear(channels // REDUCTION, 2)
        self.attention = nn.Sequential(squeeze, nn.ReLU(), score, nn.Sigmoid())
        self.reduce = ConvGN(channels, channels // 2, 1)
        for layer, deviation in ((squeeze, 0.001), (score, 0.001), (self.reduce.conv, 0.01)):
            nn.init.normal_(layer.weight, std=deviation)
        nn.init.zeros_(score.bias)

    def forward(self, stack: Tensor) -> Tensor:
        weights = self.attention(stack.mean((2, 3)))[:, :, None].expand(-1, -1, stack.shape[1] // 2)
        return self.reduce(stack * weights.flatten(1)[..., None, None])


class BoxBranch(nn.Module):
    """Aligns its features with the object by a deformable convolution."""

    def __init__(self, channels: int, outputs: int) -> None:
        super().__init__()
        self.decompose = TaskDecomposition(channels)
        self.align = DeformableConv(channels // 2, guide_channels=channels)
        self.norm = nn.GroupNorm(GROUPS, channels // 2)
        self.logits = nn.Conv2d(channels // 2, outputs, 1)

    def forward(self, stack: Tensor) -> Tensor:
        return self.logits(self.norm(self.align(self.decompose(stack), guide=stack)))


class ClassBranch(nn.Module):
    """Gates its features cell by cell."""

    def __init__(self, channels: int, classes: int) -> None:
        super().__init__()
        hidden = channels // 4
        self.decompose = TaskDecomposition(channels)
        self.gate = nn.Sequential(nn.Conv2d(channels, hidden, 1), nn.ReLU(), nn.Conv2d(hidden, 1, 3, padding=1))
        self.logits = nn.Conv2d(channels // 2, classes, 1)

    def forward(self, stack: Tensor) -> Tensor:
        return self.logits(self.decompose(stack) * self.gate(stack).sigmoid())


class TaskHead(Head):
    """Takes levels that are all `channels` wide. Its boxes are decoded, assigned and scored as YOLOv8's."""

    def __init__(self, classes: int, channels: int, levels: int = 3) -> None:
        super().__init__(classes, ch=[channels] * levels)
        self.first, self.second = ConvGN(channels, channels // 2, 3), ConvGN(channels // 2, channels // 2, 3)
        # Under the names by which ultralytics knows the two branches.
        self.cv2, self.cv3 = BoxBranch(channels, 4 * self.reg_max), ClassBranch(channels, classes)
        self.scales = nn.Parameter(torch.ones(levels))  # of the box logits: all that the levels do not share

    def forward_head(self, levels: Sequence[Tensor], box_head: nn.Module, cls_head: nn.Module) -> dict[str, Any]:
        boxes, scores = [], []
        for level, scale in zip(levels, self.scales.unbind(), strict=True):
            first = self.first(level)
            stack = torch.cat([first, self.second(first)], dim=1)
            boxes.append(box_head(stack).flatten(2) * scale)
            scores.append(cls_head(stack).flatten(2))
        return {"boxes": torch.cat(boxes, dim=2), "scores": torch.cat(scores, dim=2), "feats": levels}

    def bias_init(self) -> None:
        for branch, bias in ((self.cv2, 1.0), (self.cv3, math.log(PRIOR / self.nc))):
            nn.init.constant_(branch.get_parameter("logits.bias"), bias)

"""Adaptive multi-branch attention: YOLO-AEB section 3.2.1, equations 1 to 5."""

import torch
from torch import Tensor, nn

Weights = tuple[float, float, float]  # α, β, γ: of the channel, width and context branches

REDUCTION = 16
KERNEL = 7
HEIGHT, WIDTH = 2, 3  # axes of a feature map


def _hidden(channels: int) -> int:
    return max(channels // REDUCTION, 8)


class ChannelGate(nn.Module):
    """Equation 2 for i = 1. Returns (batch, channels, 1, 1)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = _hidden(channels)
        self.mlp = nn.Sequential(nn.Linear(2 * channels, hidden), nn.ReLU(), nn.Linear(hidden, channels))

    def forward(self, x: Tensor) -> Tensor:
        pooled = torch.cat([x.mean((HEIGHT, WIDTH)), x.amax((HEIGHT, WIDTH))], dim=1)
        return self.mlp(pooled).sigmoid()[..., None, None]


class PlaneGate(nn.Module):
    """Equation 2 for i = 2, 3: pools `axis` away, and gates the plane of channels and the other axis.

    Equations 1 and 3 move that axis to the front and back again. Pooling it where it is gives the same without copies.
    """

    def __init__(self, axis: int) -> None:
        super().__init__()
        self.axis = axis
        self.conv = nn.Conv2d(2, 1, KERNEL, padding=KERNEL // 2)  # one kernel for each pooling, summed

    def forward(self, x: Tensor) -> Tensor:
        pooled = torch.stack([x.mean(self.axis), x.amax(self.axis)], dim=1)
        return self.conv(pooled).sigmoid().squeeze(1).unsqueeze(self.axis)


class ARA(nn.Module):
    """Equations 4 and 5: each image's branch weights, (batch, 3).

    The paper prints a sigmoid, yet asks that they sum to 1, so the sigmoids are divided by their sum.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = _hidden(channels)
        self.mlp = nn.Sequential(nn.Linear(3 * channels, hidden), nn.ReLU(), nn.Linear(hidden, 3))

    def forward(self, branches: list[Tensor]) -> Tensor:
        summary = torch.cat([branch.mean((HEIGHT, WIDTH)) for branch in branches], dim=1)
        return nn.functional.logsigmoid(self.mlp(summary)).softmax(dim=1)


class AMBA(nn.Module):
    """Three gated views of the input, mixed by ARA or by `fixed` weights. A branch of weight 0 is not built."""

    def __init__(self, channels: int, fixed: Weights | None = None) -> None:
        super().__init__()
        gates = [ChannelGate(channels), PlaneGate(HEIGHT), PlaneGate(WIDTH)]
        self.gates = nn.ModuleList(gate for gate, weight in zip(gates, fixed or (1, 1, 1), strict=True) if weight)
        self.fixed = [weight for weight in fixed or () if weight]
        self.ara = None if fixed else ARA(channels)

    def forward(self, x: Tensor) -> Tensor:
        branches = [x * gate(x) for gate in self.gates]
        weights = self.ara(branches)[..., None, None, None].unbind(1) if self.ara else self.fixed
        first, *others = (branch * weight for branch, weight in zip(branches, weights, strict=True))
        return sum(others, first)

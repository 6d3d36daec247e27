"""The blocks of YOLOv7's backbone and neck (Wang et al., 2023)."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from ultralytics.nn.modules import Conv

MakeConv = Callable[[int, int, int], nn.Module]  # from inputs, outputs and kernel size


class ELAN(nn.Module):
    """Efficient layer aggregation: merges two projections with every `keep`-th output of a chain of convolutions."""

    def __init__(
        self, inputs: int, width: int, chain: Sequence[int], outputs: int, keep: int = 1, conv: MakeConv = Conv
    ) -> None:
        super().__init__()
        self.kept = slice(keep - 1, None, keep)
        self.bypass, self.entry = conv(inputs, width, 1), conv(inputs, width, 1)
        self.chain = nn.ModuleList(conv(a, b, 3) for a, b in zip([width, *chain], chain, strict=False))
        self.merge = conv(2 * width + sum(chain[self.kept]), outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        links = [self.entry(x)]
        for conv in self.chain:
            links.append(conv(links[-1]))
        return self.merge(torch.cat([self.bypass(x), links[0], *links[1:][self.kept]], dim=1))


class Downsample(nn.Module):
    """Halves the sides by pooling and, beside that, by a strided convolution. Each gives half of the outputs."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        half = outputs // 2
        self.pooled = nn.Sequential(nn.MaxPool2d(2), Conv(inputs, half, 1))
        self.strided = nn.Sequential(Conv(inputs, half, 1), Conv(half, half, 3, 2))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([self.pooled(x), self.strided(x)], dim=1)


class SPPCSPC(nn.Module):
    """Pyramid pooling beside a bypass. `before` and `after` are the kernel sizes of further convolutions around it."""

    def __init__(
        self, inputs: int, width: int, before: Sequence[int] = (), after: Sequence[int] = (), conv: MakeConv = Conv
    ) -> None:
        super().__init__()
        self.bypass = conv(inputs, width, 1)
        self.before = nn.Sequential(conv(inputs, width, 1), *(conv(width, width, size) for size in before))
        self.pool = nn.MaxPool2d(5, stride=1, padding=2)
        self.after = nn.Sequential(conv(4 * width, width, 1), *(conv(width, width, size) for size in after))
        self.merge = conv(2 * width, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        pooled = [self.before(x)]
        for _ in range(3):  # in a chain, these equal pools of 5, 9 and 13
            pooled.append(self.pool(pooled[-1]))
        return self.merge(torch.cat([self.after(torch.cat(pooled, dim=1)), self.bypass(x)], dim=1))

"""Efficient atrous spatial pyramid pooling: YOLO-AEB section 3.2.2, equations 6 to 9."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from ultralytics.nn.modules import Conv

from pcbbench.models.blocks.amba import AMBA

DILATIONS = (2, 4, 6)
ECA_KERNEL = 5  # what its own rule gives for 256 and 512 channels


class ECA(nn.Module):
    """Efficient channel attention (Wang et al., 2020), which ASPF has where EASPP has AMBA."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv = nn.Conv1d(1, 1, ECA_KERNEL, padding=ECA_KERNEL // 2, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.conv(x.mean((2, 3))[:, None]).sigmoid()[:, 0, :, None, None]


class EASPP(nn.Module):
    def __init__(self, channels: int, attention: Callable[[int], nn.Module] = AMBA) -> None:
        super().__init__()
        self.base = Conv(channels, channels, 3)
        dilated = (nn.Sequential(Conv(channels, channels, 1), Conv(channels, channels, 3, d=d)) for d in DILATIONS)
        self.branches = nn.ModuleList(nn.Sequential(path, attention(channels)) for path in (nn.Identity(), *dilated))
        self.merge = Conv(len(self.branches) * channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        base = self.base(x)
        return self.merge(torch.cat([branch(base) for branch in self.branches], dim=1))

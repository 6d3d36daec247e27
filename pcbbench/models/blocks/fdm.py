"""The GTADH paper's neck, FFPN: twice, an FDM gathers three levels into the middle one, which is spread back out."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate
from ultralytics.nn.modules import ADown, C2f, Conv

KERNELS = (5, 7, 9, 11)


class FDM(nn.Module):
    """Takes three levels, fine to coarse. Returns one of the middle level's size, at 1.5 times its width."""

    def __init__(self, fine: int, middle: int, coarse: int) -> None:
        super().__init__()
        share = middle // 2
        self.width = width = 3 * share
        enlarge = nn.Sequential(Conv(coarse, share, 1), nn.Upsample(scale_factor=2))  # they commute: this is cheaper
        self.resizers = nn.ModuleList([ADown(fine, share), Conv(middle, share, 1), enlarge])
        self.depthwise = nn.ModuleList(nn.Conv2d(width, width, k, padding=k // 2, groups=width) for k in KERNELS)
        self.mix = Conv(width, width, 1)

    def forward(self, *levels: Tensor) -> Tensor:
        x = torch.cat([resize(level) for resize, level in zip(self.resizers, levels, strict=True)], dim=1)
        return x + self.mix(sum((conv(x) for conv in self.depthwise), x))


class FFPN(nn.Module):
    """Takes and returns three levels, fine to coarse, at `widths`: all `channels` wide if that is given."""

    def __init__(self, inputs: Sequence[int], channels: int | None = None) -> None:
        super().__init__()
        fine, middle, coarse = inputs
        self.first = FDM(fine, middle, coarse)
        self.first_down = Conv(self.first.width, middle, 3, 2)
        self.first_fine = C2f(self.first.width + fine, middle)
        self.first_coarse = C2f(middle + coarse, coarse)

        self.second = FDM(middle, self.first.width, coarse)
        self.widths = [channels] * 3 if channels else [middle, self.second.width, coarse]
        self.second_down = Conv(self.second.width, middle, 3, 2)
        self.fine = C2f(self.first.width + self.second.width + middle, self.widths[0])
        self.middle = Conv(self.second.width, channels, 1) if channels else nn.Identity()
        self.coarse = C2f(2 * middle + coarse, self.widths[2])

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        fine, middle, coarse = levels
        middle = self.first(fine, middle, coarse)
        up, down = interpolate(middle, scale_factor=2), self.first_down(middle)
        fine = self.first_fine(torch.cat([up, fine], dim=1))
        coarse = self.first_coarse(torch.cat([down, coarse], dim=1))

        middle = self.second(fine, middle, coarse)
        fine = self.fine(torch.cat([up, interpolate(middle, scale_factor=2), fine], dim=1))
        coarse = self.coarse(torch.cat([down, self.second_down(middle), coarse], dim=1))
        return [fine, self.middle(middle), coarse]

"""Modulated deformable convolution (DCNv2: Zhu et al., 2019), as one bilinear sampling and one matrix product.

It equals torchvision's, which has no bf16 and trains three times slower on a CPU.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import grid_sample

KERNEL = 3
TAPS = KERNEL**2


def deform_conv(x: Tensor, offsets: Tensor, mask: Tensor, weight: Tensor) -> Tensor:
    """3 x 3, keeping the size. For each tap, `offsets` has two channels, dy and dx in cells, and `mask` has one."""
    batch, channels, height, width = x.shape
    samples = grid_sample(x.float().contiguous(), _sampling_grid(offsets), align_corners=False).to(x.dtype)
    columns = samples.reshape(batch, channels, TAPS, -1) * mask.to(x.dtype).contiguous().reshape(batch, 1, TAPS, -1)
    kernel = weight.flatten(1).t().expand(batch, -1, -1)
    cells = torch.bmm(columns.flatten(1, 2).transpose(1, 2), kernel)  # this way round, the result is channels-last
    return cells.reshape(batch, height, width, -1).permute(0, 3, 1, 2)


def _sampling_grid(offsets: Tensor) -> Tensor:
    """(batch, taps * height, width, 2): x and y in -1..1. In fp32, since bf16 cannot tell 128 from 128.5."""
    height, width = offsets.shape[2:]
    taps, rows, columns = (torch.arange(count, device=offsets.device) for count in (TAPS, height, width))
    taps = taps[:, None, None]
    y = offsets[:, 0::2].float() + (rows[:, None] + taps // KERNEL - KERNEL // 2)
    x = offsets[:, 1::2].float() + (columns + taps % KERNEL - KERNEL // 2)
    return torch.stack([(2 * x + 1) / width - 1, (2 * y + 1) / height - 1], dim=-1).flatten(1, 2)


class DeformableConv(nn.Module):
    """Convolves one feature map, at offsets and with a mask that it reads from another, the guide."""

    def __init__(self, channels: int, guide_channels: int) -> None:
        super().__init__()
        self.steer = nn.Conv2d(guide_channels, 3 * TAPS, KERNEL, padding=KERNEL // 2)
        bound = (channels * TAPS) ** -0.5  # as a plain convolution starts
        self.weight = nn.Parameter(torch.empty(channels, channels, KERNEL, KERNEL).uniform_(-bound, bound))

    def forward(self, x: Tensor, guide: Tensor) -> Tensor:
        offsets, mask = self.steer(guide).split([2 * TAPS, TAPS], dim=1)
        return deform_conv(x, offsets, mask.sigmoid(), self.weight)

"""The inverted residual mobile block (iRMB: Zhang et al., 2023), and the C2f that has it for a bottleneck."""

from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention, silu
from ultralytics.nn.modules import C2f, Conv

WINDOW = 7
HEAD_WIDTH = 16


class WindowAttention(nn.Module):
    """Attention within groups of 7 x 7 cells. A group is no tile: its cells are spread evenly over the whole map."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.heads = channels // HEAD_WIDTH
        self.project = nn.Conv2d(channels, 3 * channels, 1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        batch, channels, height, width = x.shape
        # The projection has no bias, so padding after it gives the same for less work. Padding is not masked.
        cells = pad(self.project(x).permute(0, 2, 3, 1), (0, 0, 0, -width % WINDOW, 0, -height % WINDOW))
        down, across = cells.shape[1] // WINDOW, cells.shape[2] // WINDOW  # the groups, and the steps within one
        groups = cells.reshape(batch, WINDOW, down, WINDOW, across, -1).permute(0, 2, 4, 1, 3, 5)
        query, key, value = groups.reshape(-1, WINDOW**2, 3, self.heads, HEAD_WIDTH).transpose(1, 3).unbind(2)
        mixed = scaled_dot_product_attention(query, key, silu(value))  # (groups, heads, 49, 16)
        groups = mixed.transpose(1, 2).reshape(batch, down, across, WINDOW, WINDOW, channels)
        cells = groups.permute(0, 3, 1, 4, 2, 5).reshape(batch, WINDOW * down, WINDOW * across, channels)
        return cells[:, :height, :width].contiguous().permute(0, 3, 1, 2)


class IRMB(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(channels)
        self.attention = WindowAttention(channels)
        self.local = Conv(channels, channels, 3, g=channels)
        self.project = nn.Conv2d(channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        attended = self.attention(self.norm(x))
        return x + self.project(attended + self.local(attended))


class C2fIRMB(C2f):
    def __init__(self, channels: int, repeats: int) -> None:
        super().__init__(channels, channels, repeats)
        self.m = nn.ModuleList(IRMB(self.c) for _ in range(repeats))

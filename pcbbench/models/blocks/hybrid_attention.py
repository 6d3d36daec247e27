"""The block of the Hybrid Attention Transformer (Chen et al., 2023), with that network's settings."""

from torch import Tensor, nn
from torchvision.models.swin_transformer import ShiftedWindowAttention, shifted_window_attention
from torchvision.ops import SqueezeExcitation

WINDOW = 16
HEAD_WIDTH = 32
MLP_RATIO = 2
COMPRESSION, SQUEEZE = 3, 30  # of the convolution branch, and of its channel attention
CONVOLUTION_WEIGHT = 0.01


class FittedWindows(ShiftedWindowAttention):
    """A window shrinks to a smaller map. Padded instead, a crop's 4 cells would attend to 252 blank ones."""

    def forward(self, x: Tensor) -> Tensor:
        rows, columns = (min(int(side), WINDOW) for side in x.shape[1:3])
        pairs = self.get_relative_position_bias().view(self.num_heads, WINDOW, WINDOW, WINDOW, WINDOW)
        bias = pairs[:, :rows, :columns, :rows, :columns].reshape(1, self.num_heads, rows * columns, rows * columns)
        return shifted_window_attention(
            x,
            self.qkv.weight,
            self.proj.weight,
            bias,
            [rows, columns],
            self.num_heads,
            self.shift_size,
            qkv_bias=self.qkv.bias,
            proj_bias=self.proj.bias,
            training=self.training,
        )


class HybridAttention(nn.Module):
    """Adds window attention and a convolution branch to its input, then applies an MLP."""

    def __init__(self, channels: int, shifted: bool) -> None:
        super().__init__()
        shift = WINDOW // 2 if shifted else 0
        self.norm = nn.LayerNorm(channels)
        self.windows = FittedWindows(channels, [WINDOW] * 2, [shift] * 2, channels // HEAD_WIDTH)
        self.convolution = nn.Sequential(
            nn.Conv2d(channels, channels // COMPRESSION, 3, padding=1),
            nn.GELU(),
            nn.Conv2d(channels // COMPRESSION, channels, 3, padding=1),
            SqueezeExcitation(channels, channels // SQUEEZE),
        )
        hidden = MLP_RATIO * channels
        self.mlp = nn.Sequential(
            nn.LayerNorm(channels), nn.Linear(channels, hidden), nn.GELU(), nn.Linear(hidden, channels)
        )

    def forward(self, x: Tensor) -> Tensor:
        tokens = x.permute(0, 2, 3, 1)
        normed = self.norm(tokens)
        convolved = self.convolution(normed.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        tokens = tokens + self.windows(normed) + CONVOLUTION_WEIGHT * convolved
        return (tokens + self.mlp(tokens)).permute(0, 3, 1, 2)

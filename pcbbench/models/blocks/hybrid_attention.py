"""The block of the Hybrid Attention Transformer (Chen et al., 2023), with that network's settings."""

from torch import Tensor, nn
from torchvision.models.swin_transformer import ShiftedWindowAttention
from torchvision.ops import SqueezeExcitation

WINDOW = 16
HEAD_WIDTH = 32
MLP_RATIO = 2
COMPRESSION, SQUEEZE = 3, 30  # of the convolution branch, and of its channel attention
CONVOLUTION_WEIGHT = 0.01


class HybridAttention(nn.Module):
    """Adds window attention and a convolution branch to its input, then applies an MLP."""

    def __init__(self, channels: int, shifted: bool) -> None:
        super().__init__()
        shift = WINDOW // 2 if shifted else 0
        self.norm = nn.LayerNorm(channels)
        self.windows = ShiftedWindowAttention(channels, [WINDOW] * 2, [shift] * 2, channels // HEAD_WIDTH)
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

"""YOLOv7's head: anchor boxes, objectness and implicit knowledge."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

Anchors = Sequence[Sequence[tuple[int, int]]]  # for each level, widths and heights in pixels

STRIDES = (8, 16, 32)
NOMINAL_SIDE = 640  # the image that the priors and the loss gains were set for
OBJECTNESS = 4  # its place in a prediction: after the box, and before the classes
IMPLICIT_SPREAD = 0.02


class ImplicitConv(nn.Module):
    """A 1×1 convolution between a learned shift and a learned factor for each channel."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.shift = nn.Parameter(IMPLICIT_SPREAD * torch.randn(inputs))
        self.conv = nn.Conv2d(inputs, outputs, 1)
        self.factor = nn.Parameter(1 + IMPLICIT_SPREAD * torch.randn(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return self.conv(x + self.shift[:, None, None]) * self.factor[:, None, None]

    @torch.no_grad()
    def folded(self) -> nn.Conv2d:
        """Its own convolution, changed in place to do all three steps."""
        self.conv.bias = nn.Parameter(self(self.shift.new_zeros(1, len(self.shift), 1, 1)).flatten())
        self.conv.weight.mul_(self.factor[:, None, None, None])
        return self.conv


class AnchorHead(nn.Module):
    """In training it returns each level's predictions, (batch, rows, columns, anchors, 5 + classes).

    A prediction is a centre and size in pixels, then the logits of objectness and of the classes. Otherwise it returns
    (batch, 4 + classes, predictions) with finished scores, and those levels, as ultralytics' heads do.
    """

    anchors: Tensor

    def __init__(self, classes: int, inputs: Sequence[int], anchors: Anchors) -> None:
        super().__init__()
        self.classes = classes
        self.register_buffer("anchors", torch.tensor(anchors, dtype=torch.float32), persistent=False)
        self.convs = nn.ModuleList(ImplicitConv(width, len(anchors[0]) * (5 + classes)) for width in inputs)

    def forward(self, features: Sequence[Tensor]) -> list[Tensor] | tuple[Tensor, list[Tensor]]:
        levels = [self.decode(conv(features[level]), level) for level, conv in enumerate(self.convs)]
        if self.training:
            return levels
        boxes, objectness, classes = flatten(levels).split([4, 1, self.classes], dim=2)
        return torch.cat([boxes, objectness.sigmoid() * classes.sigmoid()], dim=2).transpose(1, 2), levels

    def decode(self, raw: Tensor, level: int) -> Tensor:
        raw = raw.float().permute(0, 2, 3, 1).unflatten(3, (-1, 5 + self.classes))  # bf16 is too coarse for pixels
        rows, columns = (torch.arange(side, device=raw.device) for side in raw.shape[1:3])
        cells = torch.stack(torch.meshgrid(columns, rows, indexing="xy"), dim=2)[:, :, None]
        offsets, sizes = (2 * raw[..., :OBJECTNESS].sigmoid()).chunk(2, dim=4)
        centres = (cells + offsets - 0.5) * STRIDES[level]
        return torch.cat([centres, sizes**2 * self.anchors[level], raw[..., OBJECTNESS:]], dim=4)

    @torch.no_grad()
    def bias_init(self) -> None:
        """Start from the source's priors: about eight objects in an image, and no favoured class."""
        for implicit, stride in zip(self.convs, STRIDES, strict=True):
            bias = implicit.get_parameter("conv.bias").view(-1, 5 + self.classes)
            bias[:, OBJECTNESS] += math.log(8 / (NOMINAL_SIDE / stride) ** 2)
            bias[:, OBJECTNESS + 1 :] += math.log(0.6 / (self.classes - 0.99))

    def fuse(self) -> None:
        self.convs = nn.ModuleList(conv.folded() if isinstance(conv, ImplicitConv) else conv for conv in self.convs)


def flatten(levels: Sequence[Tensor]) -> Tensor:
    """(batch, predictions, 5 + classes), by level, row, column and anchor."""
    return torch.cat([level.flatten(1, 3) for level in levels], dim=1)

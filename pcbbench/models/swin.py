"""YOLOv8's neck and head on a Swin-T backbone (Liu et al., 2021)."""

from torch import nn
from torchvision.models import SwinTransformer
from torchvision.ops import Permute

from pcbbench.models.blocks.pyramid import PerLevel, Stages
from pcbbench.models.blocks.yolov8 import WIDTHS, Head, neck
from pcbbench.models.chain import chain
from pcbbench.models.yolo import Yolo

SWIN_WIDTHS = (192, 384, 768)  # at strides 8, 16 and 32


def build(classes: int, scale: str = "s") -> Yolo:
    """`scale` is that of the neck and head."""
    swin = SwinTransformer([4, 4], 96, [2, 2, 6, 2], [3, 6, 12, 24], [7, 7], stochastic_depth_prob=0).features
    graph = chain(
        Stages([swin[:4], swin[4:6], swin[6:]]),  # each ends in transformer blocks, with the channels last
        PerLevel(nn.Sequential(nn.LayerNorm(width), Permute([0, 3, 1, 2])) for width in SWIN_WIDTHS),
        neck(SWIN_WIDTHS, WIDTHS[scale]),
        Head(classes, ch=WIDTHS[scale]),
    )
    return Yolo(graph)

"""YOLO-BFRV (Liu et al., 2024): YOLOv8 with BiFPN, FasterNet, a re-parameterised head and the varifocal loss."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from ultralytics.nn.modules import RepConv

from pcbbench.models.blocks.aligned_loss import AlignedLoss
from pcbbench.models.blocks.bifpn import BiFPN
from pcbbench.models.blocks.yolov8 import WIDTHS, Head, pool_coarsest
from pcbbench.models.chain import chain
from pcbbench.models.timm_yolo import TimmYolo, timm_backbone

ALPHA, GAMMA = 0.75, 2


def varifocal_loss(logits: Tensor, scores: Tensor) -> Tensor:
    """Zhang et al., 2021, for each element: a positive counts by its target score, a negative by how wrong it is."""
    weights = torch.where(scores > 0, scores, ALPHA * logits.sigmoid() ** GAMMA)
    return weights * binary_cross_entropy_with_logits(logits, scores, reduction="none")


class RepHead(Head):
    """Each 3×3 convolution trains with a 1×1 beside it, which fusing merges in."""

    def __init__(self, classes: int, inputs: Sequence[int]) -> None:
        super().__init__(classes, ch=inputs)
        for branch in (*self.cv2, *self.cv3):
            for index, plain in enumerate(branch[:-1]):
                branch[index] = RepConv(plain.conv.in_channels, plain.conv.out_channels)


class YoloBFRV(TimmYolo):
    criterion = AlignedLoss(class_loss=varifocal_loss)


def build(classes: int, scale: str = "n") -> YoloBFRV:
    width, _, pooled = WIDTHS[scale]
    backbone, (fine, middle, coarse) = timm_backbone("fasternet_t0")
    graph = chain(
        backbone,
        pool_coarsest(coarse, pooled),
        BiFPN([fine, middle, pooled], width, repeats=1),
        RepHead(classes, [width] * 3),
    )
    return YoloBFRV(graph)

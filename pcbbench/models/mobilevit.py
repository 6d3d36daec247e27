"""MobileViT-YOLO: a MobileViT backbone, with CBAM on its outputs, under YOLOv8's neck and head."""

from timm.layers.cbam import CbamModule

from pcbbench.models.blocks.pyramid import PerLevel
from pcbbench.models.blocks.yolov8 import WIDTHS, Head, neck
from pcbbench.models.chain import chain
from pcbbench.models.timm_yolo import TimmYolo, timm_backbone

BACKBONES = {"n": "mobilevit_xxs", "s": "mobilevit_s"}
CBAM_MULTIPLE = 8  # of its hidden width, which would otherwise be as few as three ReLUs, all of which can die


def build(classes: int, scale: str = "n") -> TimmYolo:
    backbone, widths = timm_backbone(BACKBONES[scale], zero_init_last=False)  # no residual branch starts switched off
    # timm's CBAM is the published one; that of ultralytics has neither the MLP nor its max pooling.
    attention = PerLevel(CbamModule(width, rd_divisor=CBAM_MULTIPLE) for width in widths)
    return TimmYolo(chain(backbone, attention, neck(widths, WIDTHS[scale]), Head(classes, ch=WIDTHS[scale])))

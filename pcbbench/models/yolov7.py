"""YOLOv7 and YOLOv7-tiny (Wang et al., 2023), with their anchor head and loss."""

from functools import partial
from typing import Self

import torch
from torch import Tensor, nn
from ultralytics.nn.modules import Conv, RepConv

from pcbbench.models.blocks.anchor_head import AnchorHead
from pcbbench.models.blocks.elan import ELAN, SPPCSPC, Downsample
from pcbbench.models.blocks.ota import Gains, ota_loss
from pcbbench.models.blocks.pyramid import PAN, Join, PerLevel, Stages
from pcbbench.models.chain import chain
from pcbbench.models.detector import Batch
from pcbbench.models.yolo import Yolo

FULL_ANCHORS = (((12, 16), (19, 36), (40, 28)), ((36, 75), (76, 55), (72, 146)), ((142, 110), (192, 243), (459, 401)))
TINY_ANCHORS = (((10, 13), (16, 30), (33, 23)), ((30, 61), (62, 45), (59, 119)), ((116, 90), (156, 198), (373, 326)))
FULL_GAINS = Gains(box=0.05, objectness=0.7, classes=0.3)
TINY_GAINS = Gains(box=0.05, objectness=1.0, classes=0.5)


class YoloV7(Yolo):
    replayable = False

    def __init__(self, layers: list[nn.Module], gains: Gains) -> None:
        super().__init__(chain(*layers))
        self.gains = gains

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        levels = self.graph(batch.images)
        with torch.autocast(batch.images.device.type, enabled=False):
            return ota_loss(levels, batch.targets, self.graph.model[-1].anchors, self.gains)

    def fuse(self) -> Self:
        self.graph.model[-1].fuse()
        return super().fuse()


def build(classes: int, tiny: bool = True) -> YoloV7:
    return YoloV7(_tiny(classes), TINY_GAINS) if tiny else YoloV7(_full(classes), FULL_GAINS)


def _full(classes: int) -> list[nn.Module]:
    def stage(inputs: int, width: int, outputs: int) -> nn.Module:
        return nn.Sequential(Downsample(inputs, inputs), ELAN(inputs, width, [width] * 4, outputs, keep=2))

    def node(width: int) -> nn.Module:
        return ELAN(2 * width, width, [width // 2] * 4, width)

    widths = (256, 512, 1024)
    stem = (Conv(3, 32, 3), Conv(32, 64, 3, 2), Conv(64, 64, 3), Conv(64, 128, 3, 2))
    fine = nn.Sequential(*stem, ELAN(128, 64, [64] * 4, 256, keep=2), stage(256, 128, 512))
    ups = (Join(_upsampled(Conv(2 * width, width)), node(width)) for width in (256, 128))
    downs = (Join(Downsample(width // 2, width), node(width)) for width in (256, 512))
    return [
        Stages([fine, stage(512, 256, 1024), stage(1024, 256, 1024)]),
        PerLevel([Conv(512, 128), Conv(1024, 256), SPPCSPC(1024, 512, before=(3, 1), after=(3,))]),
        PAN(*ups, *downs),
        PerLevel(RepConv(width // 2, width) for width in widths),
        AnchorHead(classes, widths, FULL_ANCHORS),
    ]


def _tiny(classes: int) -> list[nn.Module]:
    conv = partial(Conv, act=nn.LeakyReLU(0.1))

    def node(inputs: int, outputs: int) -> nn.Module:
        return ELAN(inputs, outputs // 2, [outputs // 2] * 2, outputs, conv=conv)

    def stage(width: int) -> nn.Module:
        return nn.Sequential(nn.MaxPool2d(2), node(width // 2, width))

    widths = (128, 256, 512)
    fine = nn.Sequential(conv(3, 32, 3, 2), conv(32, 64, 3, 2), node(64, 64), stage(128))
    ups = (Join(_upsampled(conv(2 * width, width)), node(2 * width, width)) for width in (128, 64))
    downs = (Join(conv(width // 2, width, 3, 2), node(2 * width, width)) for width in (128, 256))
    return [
        Stages([fine, stage(256), stage(512)]),
        PerLevel([conv(128, 64), conv(256, 128), SPPCSPC(512, 256, conv=conv)]),
        PAN(*ups, *downs),
        PerLevel(conv(width // 2, width, 3) for width in widths),
        AnchorHead(classes, widths, TINY_ANCHORS),
    ]


def _upsampled(module: nn.Module) -> nn.Module:
    return nn.Sequential(module, nn.Upsample(scale_factor=2))

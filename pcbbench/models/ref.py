"""Detectors that see the image, its template and their difference, as `data.template` stacks them."""

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, max_pool2d
from ultralytics.nn.modules import SPPF, C2f, Concat, Conv
from ultralytics.nn.tasks import BaseModel

from pcbbench.models.blocks.yolov8 import Head
from pcbbench.models.yolo import Layer, Yolo, rewire

STRIDE = 8
CHANGE = 0.15  # of the range of brightness: a smaller difference is noise


class LeanHead(Head):
    """One level, with one 3 x 3 convolution in each branch."""

    def __init__(self, classes: int, inputs: int, kernel: int = 3) -> None:
        super().__init__(classes, ch=[inputs])
        self.cv2, self.cv3 = (
            nn.ModuleList([nn.Sequential(Conv(inputs, width, kernel), nn.Identity(), nn.Conv2d(width, outputs, 1))])
            for width, outputs in ((64, 4 * self.reg_max), (32, classes))
        )


class Blobs(nn.Module):
    """Nothing is learnt. For each cell: its shares that got brighter and darker, and its means in both images."""

    def forward(self, images: Tensor) -> Tensor:
        template, image = images[:, 1:2], images[:, 2:]
        changed = (torch.cat([image - template, template - image], dim=1) > CHANGE).to(images.dtype)
        eroded = -max_pool2d(-changed, 3, 1, 1)  # opening removes the slivers along edges
        return avg_pool2d(torch.cat([max_pool2d(eroded, 3, 1, 1), template, image], dim=1), STRIDE)


def build(classes: int, learnt_features: bool = True) -> Yolo:
    return Yolo(rewire(BaseModel(), (_network if learnt_features else _classical)(classes), strides=(STRIDE,)))


def _classical(classes: int) -> list[Layer]:
    return [(-1, Blobs()), ([-1], LeanHead(classes, 4, kernel=5))]


def _network(classes: int) -> list[Layer]:
    return [
        (-1, nn.Sequential(Conv(3, 16, 3, 2), Conv(16, 32, 3, 2), Conv(32, 48, 3, 2), C2f(48, 48, 1, True))),
        (-1, nn.Sequential(Conv(48, 96, 3, 2), C2f(96, 96, 2, True), SPPF(96, 48), nn.Upsample(scale_factor=2))),
        ([0, 1], Concat()),
        (-1, C2f(96, 48, 1)),
        ([-1], LeanHead(classes, 48)),
    ]

"""YOLOv8-DEE (Yi et al., 2024): YOLOv8 with depthwise separable convolutions, EMA and the EIoU loss."""

import torch
from torch import Tensor, nn
from ultralytics.nn.modules import Conv, DWConv
from ultralytics.utils.metrics import bbox_iou

from pcbbench.models.blocks.aligned_loss import AlignedLoss
from pcbbench.models.blocks.ema import EMA
from pcbbench.models.yolo import Yolo, layers_of, rewire, stock_graph

STRIDED_LAYERS = (1, 3, 5, 7)  # of the backbone, after its stem
EPSILON = 1e-7


def eiou_loss(boxes: Tensor, truth: Tensor) -> Tensor:
    """Efficient IoU (Zhang et al., 2022) of paired corners, (boxes, 1): DIoU's loss, and a penalty for each side."""
    hull = torch.maximum(boxes[:, 2:], truth[:, 2:]) - torch.minimum(boxes[:, :2], truth[:, :2])
    excess = (boxes[:, 2:] - boxes[:, :2]) - (truth[:, 2:] - truth[:, :2])
    sides = (excess**2 / (hull**2 + EPSILON)).sum(dim=1, keepdim=True)
    return 1 - bbox_iou(boxes, truth, xywh=False, DIoU=True) + sides


class YoloDEE(Yolo):
    criterion = AlignedLoss(box_loss=eiou_loss)


def build(classes: int, scale: str = "l") -> YoloDEE:
    graph = stock_graph(f"yolov8{scale}", classes)
    layers = layers_of(graph)
    for index in STRIDED_LAYERS:
        inputs, outputs = graph.model[index].conv.in_channels, graph.model[index].conv.out_channels
        layers[index] = (-1, nn.Sequential(DWConv(inputs, inputs, 3, 2), Conv(inputs, outputs, 1)))
    for index in graph.model[-1].f:  # the neck's outputs
        block = graph.model[index]
        layers[index] = (-1, nn.Sequential(block, EMA(block.cv2.conv.out_channels)))
    return YoloDEE(rewire(graph, layers))

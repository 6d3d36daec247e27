"""EAM-YOLOv8s, read as a misspelling: YOLOv8 with EMA after SPPF."""

from torch import nn

from pcbbench.models.blocks.ema import EMA
from pcbbench.models.yolo import Yolo, layers_of, rewire, stock_graph

SPPF_LAYER = 9


def build(classes: int, scale: str = "s") -> Yolo:
    graph = stock_graph(f"yolov8{scale}", classes)
    layers, sppf = layers_of(graph), graph.model[SPPF_LAYER]
    layers[SPPF_LAYER] = (-1, nn.Sequential(sppf, EMA(sppf.cv2.conv.out_channels)))
    return Yolo(rewire(graph, layers))

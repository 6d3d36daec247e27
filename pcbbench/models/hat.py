"""HAT-YOLOv8: YOLOv8 with a pair of hybrid attention blocks after SPPF."""

from torch import nn

from pcbbench.models.blocks.hybrid_attention import HybridAttention
from pcbbench.models.yolo import Yolo, layers_of, rewire, stock_graph

SPPF_LAYER = 9


def build(classes: int, scale: str = "s") -> Yolo:
    graph = stock_graph(f"yolov8{scale}", classes)
    layers, sppf = layers_of(graph), graph.model[SPPF_LAYER]
    pair = (HybridAttention(sppf.cv2.conv.out_channels, shifted) for shifted in (False, True))
    layers[SPPF_LAYER] = (-1, nn.Sequential(sppf, *pair))
    return Yolo(rewire(graph, layers))

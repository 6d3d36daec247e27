"""YOLO-AEB: YOLOv10 with AMBA, EASPP and BiFPN."""

from torch import nn
from ultralytics.nn.modules import v10Detect

from pcbbench.models.blocks.amba import AMBA
from pcbbench.models.blocks.bifpn import BiFPN
from pcbbench.models.blocks.easpp import EASPP
from pcbbench.models.yolo import Yolo, layers_of, rewire, stock_graph

SPPF_LAYER = 9
LEVEL_LAYERS = [4, 6, 10]  # where the backbone gives strides 8, 16 and 32


def build(classes: int) -> Yolo:
    graph = stock_graph("yolov10n", classes)
    widths = [graph.model[index].cv2.conv.out_channels for index in LEVEL_LAYERS]
    layers = layers_of(graph)[: LEVEL_LAYERS[-1] + 1]
    layers[SPPF_LAYER] = (-1, nn.Sequential(AMBA(widths[-1]), EASPP(widths[-1])))
    layers += [(LEVEL_LAYERS, BiFPN(widths, widths[0])), (-1, v10Detect(classes, [widths[0]] * 3))]
    return Yolo(rewire(graph, layers))

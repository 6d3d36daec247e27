"""YOLO-AEB: YOLOv10 with AMBA, EASPP and BiFPN, each of which can be left out."""

from functools import partial

from torch import nn
from ultralytics.nn.modules import v10Detect

from pcbbench.models.blocks.amba import AMBA, Weights
from pcbbench.models.blocks.bifpn import BiFPN
from pcbbench.models.blocks.easpp import EASPP, ECA
from pcbbench.models.yolo import Yolo, layers_of, rewire, stock_graph

SPPF_LAYER = 9
LEVEL_LAYERS = [4, 6, 10]  # where the backbone gives strides 8, 16 and 32


def build(
    classes: int,
    scale: str = "n",
    amba: bool = True,
    easpp: bool = True,
    bifpn: bool = True,
    fixed: Weights | None = None,
    eca: bool = False,
) -> Yolo:
    """`fixed` weights replace ARA in every AMBA. `eca` turns EASPP into ASPF."""
    graph = stock_graph(f"yolov10{scale}", classes)
    widths = [graph.model[index].cv2.conv.out_channels for index in LEVEL_LAYERS]
    layers = layers_of(graph)
    attention = partial(AMBA, fixed=fixed)
    pyramid = EASPP(widths[-1], ECA if eca else attention) if easpp else graph.model[SPPF_LAYER]
    layers[SPPF_LAYER] = (-1, nn.Sequential(attention(widths[-1]) if amba else nn.Identity(), pyramid))
    if bifpn:
        del layers[LEVEL_LAYERS[-1] + 1 :]
        layers += [(LEVEL_LAYERS, BiFPN(widths, widths[0])), (-1, v10Detect(classes, [widths[0]] * 3))]
    return Yolo(rewire(graph, layers))

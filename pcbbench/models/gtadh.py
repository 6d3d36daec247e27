"""YOLOv8s with the GTADH head, the FFPN neck and C2f-iRMB, each of which can be left out."""

from torch import nn
from ultralytics.nn.modules import SPPF, C2f, Conv

from pcbbench.models.blocks.fdm import FFPN
from pcbbench.models.blocks.irmb import C2fIRMB
from pcbbench.models.blocks.task_head import TaskHead
from pcbbench.models.blocks.yolov8 import WIDTHS, Head
from pcbbench.models.yolo import Layer, Yolo, layers_of, rewire, stock_graph

STAGES = {2: (64, 1), 4: (128, 2), 6: (256, 2), 8: (512, 1)}  # the backbone's C2f layers: width and repeats
SPPF_LAYER = 9
LAST_STAGE = 7  # its first layer
HEAD_WIDTH = 256  # GTADH shares its weights, so every level must reach it at one width


def build(classes: int, head: bool = True, neck: bool = True, irmb: bool = True) -> Yolo:
    """FFPN works on P2 to P4, so `neck` also removes the backbone's last stage."""
    graph = stock_graph("yolov8s", classes)
    layers = layers_of(graph)
    if irmb:
        for index, (width, repeats) in STAGES.items():
            layers[index] = (-1, C2fIRMB(width, repeats))
    if neck:
        pooling = SPPF(256, 256)
        pooling.cv1.act = graph.model[SPPF_LAYER].cv1.act  # YOLOv8's has an activation that the class leaves out
        pyramid = FFPN((64, 128, 256), HEAD_WIDTH if head else None)
        detect = TaskHead(classes, HEAD_WIDTH) if head else Head(classes, ch=pyramid.widths)
        layers[LAST_STAGE:] = [(-1, pooling), ([2, 4, -1], pyramid), (-1, detect)]
    elif head:
        _even_out_pan(layers)
        layers[-1] = (layers[-1][0], TaskHead(classes, HEAD_WIDTH))
    return Yolo(rewire(graph, layers, strides=(4, 8, 16) if neck else (8, 16, 32)))


def module_sizes(classes: int) -> dict[str, int]:
    """Parameters of the stock modules and of their replacements: the paper's Tables 3 and 4."""
    modules: dict[str, nn.Module] = {"head": Head(classes, ch=WIDTHS["s"]), "gtadh-head": TaskHead(classes, HEAD_WIDTH)}
    for width, repeats in STAGES.values():
        modules |= {f"c2f-{width}": C2f(width, width, repeats), f"c2f-irmb-{width}": C2fIRMB(width, repeats)}
    return {name: sum(weight.numel() for weight in module.parameters()) for name, module in modules.items()}


def _even_out_pan(layers: list[Layer]) -> None:
    """Give the stock neck's P3 and P5 the width that its P4 has."""
    p3, p4, p5 = WIDTHS["s"]
    layers[15] = (-1, C2f(p4 + p3, HEAD_WIDTH))
    layers[16] = (-1, Conv(HEAD_WIDTH, p3, 3, 2))
    layers[21] = (-1, C2f(p4 + p5, HEAD_WIDTH))

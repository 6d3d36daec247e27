"""What a model file may import. docs/own-model.md describes it, and it is kept stable."""

from collections.abc import Callable

from torch import nn

from pcbbench.errors import PcbbenchError
from pcbbench.models.blocks.amba import AMBA
from pcbbench.models.blocks.bifpn import BiFPN
from pcbbench.models.blocks.easpp import EASPP
from pcbbench.models.blocks.irmb import IRMB, C2fIRMB
from pcbbench.models.detector import Batch, Detector
from pcbbench.models.yolo import Yolo, layers_of, rewire, stock_graph

__all__ = ["AMBA", "EASPP", "IRMB", "Batch", "BiFPN", "C2fIRMB", "Detector", "stock", "swap"]


def stock(name: str, classes: int) -> Yolo:
    """An untrained YOLO as ultralytics ships it, from v5 to 12: `yolov8n`, `yolo11s` and so on."""
    return Yolo(stock_graph(name, classes))


def swap(model: Yolo, layer: int, replace: Callable[[nn.Module], nn.Module]) -> Yolo:
    """The model with `replace(old)` for its layer of this index, which must keep that layer's shapes."""
    layers = layers_of(model.graph)
    if not 0 <= layer < len(layers) - 1:
        raise PcbbenchError(f"swap() takes a layer from 0 to {len(layers) - 2}, not {layer}")
    inputs, old = layers[layer]
    layers[layer] = (inputs, replace(old))
    return Yolo(rewire(model.graph, layers, model.strides))

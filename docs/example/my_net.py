"""YOLOv8n with AMBA after its pyramid block."""

from torch import nn

from pcbbench.api import AMBA, Detector, stock, swap


def build(classes: int) -> Detector:
    return swap(stock("yolov8n", classes), 9, lambda sppf: nn.Sequential(sppf, AMBA(256)))

"""YOLO detectors: any ultralytics graph that ends in a `Detect` head."""

import math
import re
from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torchvision.ops import nms
from ultralytics.nn.modules import Detect
from ultralytics.nn.tasks import DetectionModel
from ultralytics.utils.torch_utils import initialize_weights

from pcbbench.models.blocks.aligned_loss import AlignedLoss, grid_of
from pcbbench.models.detector import LOWEST_SCORE, MOST_DETECTIONS, Batch, Detector

CELLS_PER_BOX = {"one2many": 10, "one2one": 1}  # that learn it, by head
NMS_IOU = 0.7
MOST_CANDIDATES = 3000  # NMS takes quadratic time, and under a varifocal loss every class of every cell is one
CLASS_OFFSET = 7680  # px; it keeps boxes of different classes from overlapping
FIRST_REACH = 1.5  # cells from a box's centre to its edges

Layer = tuple[int | list[int], nn.Module]  # the layers that feed it (-1 is the one before), and the module


class Yolo(Detector):
    """With a one-to-one head it predicts without NMS, and trains both heads with equal weights, as YOLOv10 does."""

    replayable = True
    criterion = AlignedLoss()

    def __init__(self, graph: DetectionModel) -> None:
        super().__init__()
        self.graph = graph
        graph.end2end = hasattr(graph.model[-1], "one2one_cv2")
        self.strides = graph.stride.tolist()

    def forward(self, images: Tensor) -> Tensor:
        return self.graph(images)[0]

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        outputs = self.graph(batch.images)
        heads = [(outputs[name], count) for name, count in CELLS_PER_BOX.items() if name in outputs]
        heads = heads or [(outputs, CELLS_PER_BOX["one2many"])]
        with torch.autocast(batch.images.device.type, enabled=False):  # bf16 coordinates above 512 step by 4 px
            grid = grid_of(heads[0][0]["feats"], self.strides)
            losses = [self.criterion(head, grid, batch.targets, count) for head, count in heads]
        return {name: torch.stack([terms[name] for terms in losses]).sum() for name in losses[0]}

    def predict(self, images: Tensor) -> list[Tensor]:
        if self.graph.end2end:
            return [rows[rows[:, 4] > LOWEST_SCORE] for rows in self(images)]
        return [suppress_overlaps(rows.T) for rows in self(images)]

    def expect_small_boxes(self) -> None:
        """Stock heads first guess boxes 15 cells wide, and the loss weighs a defect by its IoU to the sixth power.

        That is next to nothing for one below 20 px, so a short run would learn it as background.
        """
        head = self.graph.model[-1]
        if isinstance(head, Detect):
            bins = torch.arange(head.reg_max) * math.log(FIRST_REACH / (1 + FIRST_REACH))  # geometric, with that mean
            for name, bias in head.named_parameters():
                if re.fullmatch(r"(one2one_)?cv2\.(\d\.2|logits)\.bias", name):
                    bias.data.copy_(bins.repeat(4))

    def fuse(self) -> Self:
        self.graph.eval().fuse(verbose=False)
        return self.eval()


def suppress_overlaps(rows: Tensor) -> Tensor:
    """Multi-label NMS of (predictions, 4 + classes). ultralytics' cannot be exported, and takes 30,000."""
    row, label = (rows[:, 4:] > LOWEST_SCORE).nonzero().unbind(1)
    centres, sizes, scores = rows[row, :2], rows[row, 2:4], rows[row, 4 + label]
    found = torch.cat([centres - sizes / 2, centres + sizes / 2, scores[:, None], label[:, None].float()], dim=1)
    found = found[scores.argsort(descending=True)[:MOST_CANDIDATES]]
    return found[nms(found[:, :4] + CLASS_OFFSET * found[:, 5:], found[:, 4], NMS_IOU)[:MOST_DETECTIONS]]


def build(classes: int, config: str) -> Yolo:
    """A model exactly as ultralytics ships it."""
    return Yolo(stock_graph(config, classes))


def stock_graph(config: str, classes: int) -> DetectionModel:
    Detect.legacy = False  # left over from the last model built, it would change YOLOv10's initial weights
    return DetectionModel(f"{config}.yaml", nc=classes, verbose=False)


def layers_of(graph: DetectionModel) -> list[Layer]:
    return [(layer.f, layer) for layer in graph.model]


def rewire(graph: DetectionModel, layers: Sequence[Layer], strides: Sequence[int] = (8, 16, 32)) -> DetectionModel:
    """Give `graph` these layers, of which the last is its head."""
    for index, (inputs, layer) in enumerate(layers):
        vars(layer).update(i=index, f=inputs)
    graph.model = nn.Sequential(*(layer for _, layer in layers))
    graph.save = sorted({index for inputs, _ in layers if isinstance(inputs, list) for index in inputs})
    graph.stride = graph.model[-1].stride = torch.tensor(strides, dtype=torch.float32)
    graph.model[-1].bias_init()
    initialize_weights(graph)  # sets BatchNorm's epsilon and momentum
    return graph

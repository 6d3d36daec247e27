"""YOLO26, with its library's loss: it regresses edges directly, which our own does not cover."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from ultralytics.cfg import DEFAULT_CFG
from ultralytics.utils.loss import E2ELoss
from ultralytics.utils.ops import xyxy2xywh

from pcbbench.models.detector import Batch
from pcbbench.models.yolo import Yolo, stock_graph

HEAD_WEIGHTS = {"one2many": 0.45, "one2one": 0.55}  # the means of those that the library shifts from epoch to epoch


class Yolo26(Yolo):
    replayable = False

    @cached_property
    def losses(self) -> Any:
        """Built on first use, since it binds to the model's device."""
        self.graph.args = DEFAULT_CFG
        return E2ELoss(self.graph)

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        outputs, labels, terms = self.graph(batch.images), ultralytics_labels(batch), []
        with torch.autocast(batch.images.device.type, enabled=False):
            for name, weight in HEAD_WEIGHTS.items():
                head = {key: outputs[name][key].float() for key in ("boxes", "scores")}
                head["feats"] = [level[:0].float() for level in outputs[name]["feats"]]
                terms.append(weight * getattr(self.losses, name).loss(head, labels)[0])
        return dict(zip(("box", "class", "l1"), torch.stack(terms).sum(0) / len(batch.images), strict=True))

    def expect_small_boxes(self) -> None:
        """It does already."""


def ultralytics_labels(batch: Batch) -> dict[str, Tensor]:
    height, width = batch.images.shape[2:]
    boxes = xyxy2xywh(batch.targets[:, 2:])
    boxes[:, 0::2] /= width
    boxes[:, 1::2] /= height
    return {"batch_idx": batch.targets[:, 0], "cls": batch.targets[:, 1], "bboxes": boxes}


def build(classes: int, scale: str = "n") -> Yolo26:
    return Yolo26(stock_graph(f"yolo26{scale}", classes))

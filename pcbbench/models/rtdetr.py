"""RT-DETR (Zhao et al., 2024) as ultralytics ships it, with its own loss."""

from typing import Any, Self

import torch
from torch import Tensor, nn
from ultralytics.models.utils.loss import RTDETRDetectionLoss
from ultralytics.nn.tasks import RTDETRDetectionModel
from ultralytics.utils.ops import xywh2xyxy, xyxy2xywh

from pcbbench.models.detector import LOWEST_SCORE, Batch, Detector
from pcbbench.models.folding import fold_norms

TERMS = {"box": "loss_bbox", "class": "loss_class", "giou": "loss_giou"}  # ours, and how the library's names begin


class InFp32(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.float()


class RTDETR(Detector):
    """It has 300 queries, or one for each cell of an image that has fewer cells."""

    def __init__(self, graph: RTDETRDetectionModel) -> None:
        super().__init__()
        self.graph = graph
        self.criterion = RTDETRDetectionLoss(nc=graph.model[-1].nc, use_vfl=True)
        # Anchors, and so all boxes, take these outputs' dtype. In bf16 they would step by 1/256 of the image.
        for projection in graph.model[-1].input_proj:
            projection.append(InFp32())

    def forward(self, images: Tensor) -> Tensor:
        """(batch, queries, 6): centre and size as shares of the image, score, class."""
        return self.graph(images)[0]

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        """Each term is summed over the encoder, the decoder's layers and the denoising queries."""
        labels = _labels(batch)
        self.graph.model[-1].shapes = []  # drops cached anchors: those made in inference mode cannot be trained on
        boxes, scores, first_boxes, first_scores, denoising = self.graph.predict(batch.images, batch=labels)
        noised = denoising["dn_num_split"][0] if denoising else 0  # these queries come first
        with torch.autocast(batch.images.device.type, enabled=False):
            scores = scores.float()  # (layers, batch, queries, classes)
            matched = [
                torch.cat([first[None].float(), later[:, :, noised:]])
                for first, later in ((first_boxes, boxes), (first_scores, scores))
            ]
            losses = self.criterion(matched, labels, boxes[:, :, :noised], scores[:, :, :noised], denoising)
        return {
            term: torch.stack([loss for name, loss in losses.items() if name.startswith(prefix)]).sum()
            for term, prefix in TERMS.items()
        }

    def predict(self, images: Tensor) -> list[Tensor]:
        height, width = images.shape[2:]
        found = self(images)
        boxes = xywh2xyxy(found[..., :4]) * found.new_tensor([width, height, width, height])
        return [rows[rows[:, 4] > LOWEST_SCORE] for rows in torch.cat([boxes, found[..., 4:]], dim=2)]

    def fuse(self) -> Self:
        self.graph.eval().fuse(verbose=False)
        fold_norms(self.graph.model[-1].input_proj)
        return self.eval()


def build(classes: int, config: str = "rtdetr-l") -> RTDETR:
    return RTDETR(RTDETRDetectionModel(f"{config}.yaml", nc=classes, verbose=False))


def ultralytics_labels(batch: Batch) -> dict[str, Tensor]:
    height, width = batch.images.shape[2:]
    boxes = xyxy2xywh(batch.targets[:, 2:])
    boxes[:, 0::2] /= width
    boxes[:, 1::2] /= height
    return {"batch_idx": batch.targets[:, 0], "cls": batch.targets[:, 1], "bboxes": boxes}


def _labels(batch: Batch) -> dict[str, Any]:
    """The library's loss takes boxes grouped by image, and the size of each group."""
    labels = ultralytics_labels(Batch(batch.images, batch.targets[batch.targets[:, 0].argsort(stable=True)]))
    owners = labels["batch_idx"].long()
    counts = owners.bincount(minlength=len(batch.images)).tolist()
    return {"batch_idx": owners, "cls": labels["cls"].long(), "bboxes": labels["bboxes"], "gt_groups": counts}

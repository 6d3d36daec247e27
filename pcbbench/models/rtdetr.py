"""RT-DETR (Zhao et al., 2024) as ultralytics ships it, with its own loss."""

from typing import Any, Self

import torch
from torch import Tensor
from ultralytics.models.utils.loss import RTDETRDetectionLoss
from ultralytics.nn.tasks import RTDETRDetectionModel
from ultralytics.utils.ops import xywh2xyxy, xyxy2xywh

from pcbbench.models.blocks.sheet import OnSheets, blank_cells, places, sheet_size
from pcbbench.models.detector import LOWEST_SCORE, Batch, Detector
from pcbbench.models.folding import fold_norms

TERMS = {"box": "loss_bbox", "class": "loss_class", "giou": "loss_giou"}  # ours, and how the library's names begin
STRIDES = (8, 16, 32)
LAST_RESORT = 1000  # more than any logit


class RTDETR(Detector):
    """Its backbone and encoder see each image alone, and its decoder sees them laid on sheets."""

    def __init__(self, graph: RTDETRDetectionModel) -> None:
        super().__init__()
        self.graph = graph
        self.criterion = RTDETRDetectionLoss(nc=graph.model[-1].nc, use_vfl=True)
        for projection, stride in zip(graph.model[-1].input_proj, STRIDES, strict=True):
            projection.append(OnSheets(stride))

    def forward(self, images: Tensor) -> Tensor:
        """(batch, queries, 6): centre and size as shares of the sheet, score, class."""
        blank = torch.cat([blank_cells(images, stride) for stride in STRIDES])[:, None]
        # Blank cells become queries only where the image has too few. They all tie, so their order is set here.
        handicap = blank * (LAST_RESORT + torch.arange(len(blank), device=blank.device)[:, None])
        with self.graph.model[-1].enc_score_head.register_forward_hook(lambda _, __, scores: scores - handicap):
            return self.graph(images)[0]

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        """Each term is summed over the encoder, the decoder's layers and the denoising queries."""
        labels = sheet_labels(batch)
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
        height, width = sheet_size(*images.shape[2:])
        found = self(images)
        boxes = xywh2xyxy(found[..., :4]) * found.new_tensor([width, height, width, height])
        kept = (found[..., 4] > LOWEST_SCORE) & (boxes[..., 0] < images.shape[3]) & (boxes[..., 1] < images.shape[2])
        return [rows[wanted] for rows, wanted in zip(torch.cat([boxes, found[..., 4:]], dim=2), kept, strict=True)]

    def fuse(self) -> Self:
        self.graph.eval().fuse(verbose=False)
        fold_norms(self.graph.model[-1].input_proj)
        return self.eval()


def build(classes: int, config: str = "rtdetr-l") -> RTDETR:
    return RTDETR(RTDETRDetectionModel(f"{config}.yaml", nc=classes, verbose=False))


def sheet_labels(batch: Batch) -> dict[str, Any]:
    """The library's loss takes boxes grouped by sheet, and the size of each group."""
    count, _, height, width = batch.images.shape
    sheet, top, left = batch.targets.new_tensor(places(count, height, width)).T
    targets = batch.targets[batch.targets[:, 0].argsort(stable=True)]
    image = targets[:, 0].long()
    corners = targets[:, 2:] + torch.stack([left, top, left, top], dim=1)[image]
    sheet_height, sheet_width = sheet_size(height, width)
    boxes = xyxy2xywh(corners) / corners.new_tensor([sheet_width, sheet_height] * 2)
    owners = sheet[image].long()
    counts = owners.bincount(minlength=int(sheet.max()) + 1).tolist()
    return {"batch_idx": owners, "cls": targets[:, 1].long(), "bboxes": boxes, "gt_groups": counts}

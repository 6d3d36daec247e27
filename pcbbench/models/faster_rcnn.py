"""Faster R-CNN on ResNet-50 without a pyramid (He et al., 2016), from torchvision's parts and with its losses.

Proposals come from the stage at stride 16, and the last stage classifies each of them. Images are not resized.
"""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torchvision.models import resnet50
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.roi_heads import RoIHeads, fastrcnn_loss
from torchvision.models.detection.rpn import RegionProposalNetwork, RPNHead
from torchvision.ops import roi_align

from pcbbench.models.detector import LOWEST_SCORE, MOST_DETECTIONS, Batch, Detector
from pcbbench.models.folding import fold_norms

STRIDE = 16
FEATURE_WIDTH, PROPOSAL_WIDTH, REGION_WIDTH = 1024, 512, 2048
ASPECT_RATIOS = (0.5, 1.0, 2.0)
REGION_SIDE = 7  # cells; a defect spans fewer
MOST_REGIONS = 128  # sampled from each image in training
PIXELS_PER_REGION = 512  # a region costs as much as 60 x 60 px of image, so a small crop gets fewer

Targets = list[dict[str, Tensor]]  # each image's boxes and labels; label 0 is the background


class ProposalHead(RPNHead):
    """Narrower than its input. Its outputs are fp32, since boxes are decoded in their dtype."""

    def __init__(self, anchors: int) -> None:
        super().__init__(PROPOSAL_WIDTH, anchors)
        conv = nn.Conv2d(FEATURE_WIDTH, PROPOSAL_WIDTH, 3, padding=1)
        nn.init.normal_(conv.weight, std=0.01)
        nn.init.zeros_(conv.get_parameter("bias"))
        self.conv = nn.Sequential(conv, nn.ReLU())

    def forward(self, levels: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        (logits,), (deltas,) = super().forward(levels)
        return [logits.float()], [deltas.float()]


class FasterRCNN(Detector):
    def __init__(self, classes: int, anchors: Sequence[int]) -> None:
        super().__init__()
        *stages, last_stage, pooling, _ = resnet50(weights=None).children()
        self.backbone = nn.Sequential(*stages)
        self.proposer = RegionProposalNetwork(
            AnchorGenerator((tuple(anchors),), (ASPECT_RATIOS,)),
            ProposalHead(len(anchors) * len(ASPECT_RATIOS)),
            fg_iou_thresh=0.7,
            bg_iou_thresh=0.3,
            batch_size_per_image=256,
            positive_fraction=0.5,
            pre_nms_top_n={"training": 2000, "testing": 1000},
            post_nms_top_n={"training": 600, "testing": 300},
            nms_thresh=0.7,
        )
        self.regions = RoIHeads(
            box_roi_pool=None,
            box_head=nn.Sequential(last_stage, pooling),
            box_predictor=FastRCNNPredictor(REGION_WIDTH, classes + 1),
            fg_iou_thresh=0.5,
            bg_iou_thresh=0.5,
            batch_size_per_image=MOST_REGIONS,
            positive_fraction=0.25,
            bbox_reg_weights=None,
            score_thresh=LOWEST_SCORE,
            nms_thresh=0.5,
            detections_per_img=MOST_DETECTIONS,
        )

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Class logits and box deltas for all proposals, and each image's proposals."""
        features, proposals, _ = self._propose(images)
        return *self._classify(features, proposals), proposals

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        rows = (batch.targets[batch.targets[:, 0] == index] for index in range(len(batch.images)))
        targets = [{"boxes": own[:, 2:], "labels": own[:, 1].long() + 1} for own in rows]
        features, proposals, losses = self._propose(batch.images, targets)
        affordable = batch.images[0, 0].numel() // PIXELS_PER_REGION
        self.regions.fg_bg_sampler.batch_size_per_image = min(affordable, MOST_REGIONS)
        sampled, _, labels, deltas = self.regions.select_training_samples(proposals, targets)
        label, box = fastrcnn_loss(*self._classify(features, sampled), labels, deltas)
        return {"box": box, "class": label, "rpn_box": losses["loss_rpn_box_reg"], "object": losses["loss_objectness"]}

    def predict(self, images: Tensor) -> list[Tensor]:
        found = self.regions.postprocess_detections(*self(images), _sizes(images))
        return [
            torch.cat([boxes, scores[:, None], labels[:, None].float() - 1], dim=1)
            for boxes, scores, labels in zip(*found, strict=True)
        ]

    def fuse(self) -> Self:
        fold_norms(self.eval())
        return self

    def _propose(
        self, images: Tensor, targets: Targets | None = None
    ) -> tuple[Tensor, list[Tensor], dict[str, Tensor]]:
        features = self.backbone(images).float()  # anchors take its dtype
        return features, *self.proposer(ImageList(images, _sizes(images)), {"features": features}, targets)

    def _classify(self, features: Tensor, proposals: list[Tensor]) -> tuple[Tensor, Tensor]:
        regions = roi_align(features, proposals, REGION_SIDE, 1 / STRIDE)
        logits, deltas = self.regions.box_predictor(self.regions.box_head(regions))
        return logits.float(), deltas.float()


def build(classes: int, anchors: Sequence[int] = (16, 32, 64)) -> FasterRCNN:
    """`anchors` are sides in pixels. The usual 128, 256 and 512 are far larger than a defect."""
    return FasterRCNN(classes, anchors)


def _sizes(images: Tensor) -> list[torch.Size]:
    return [images.shape[2:]] * len(images)

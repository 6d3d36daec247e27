"""YOLOv7's loss: anchors propose candidates, and simplified optimal transport (Ge et al., 2021) picks among them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot
from torchvision.ops import box_convert, box_iou
from ultralytics.utils.metrics import bbox_iou

from pcbbench.models.blocks.anchor_head import NOMINAL_SIDE, OBJECTNESS, STRIDES, flatten

ANCHOR_RATIO = 4  # an anchor cannot grow further than this
BEST_OVERLAPS = 10  # a box takes as many predictions as this many of its best IoUs add up to
OVERLAP_COST = 3
BALANCE = (4.0, 1.0, 0.4)  # of objectness, by level
NOMINAL_CLASSES = 80
EPSILON = 1e-7


class Gains(NamedTuple):
    box: float
    objectness: float
    classes: float


def ota_loss(levels: Sequence[Tensor], targets: Tensor, anchors: Tensor, gains: Gains) -> dict[str, Tensor]:
    """`levels` are as `AnchorHead` gives them, `targets` as `Batch` has them. Each term sums the levels' means."""
    predictions = flatten(levels)
    classes = predictions.shape[2] - 5
    places, targets = match(levels, targets, anchors)
    images = targets[:, 0].long()
    chosen = predictions[images, places]

    overlap = bbox_iou(_corners(chosen), targets[:, 2:], xywh=False, CIoU=True)[:, 0]
    truth = one_hot(targets[:, 1].long(), classes).float()
    wrong_class = binary_cross_entropy_with_logits(chosen[:, OBJECTNESS + 1 :], truth, reduction="none").mean(dim=1)
    quality = torch.zeros_like(predictions[..., OBJECTNESS]).index_put_((images, places), overlap.detach().relu())
    objectness = binary_cross_entropy_with_logits(predictions[..., OBJECTNESS], quality, reduction="none")

    counts = [level.shape[1:4].numel() for level in levels]
    level_of = torch.bucketize(places, places.new_tensor(counts).cumsum(0), right=True)
    peers = torch.bincount(level_of)[level_of]  # for each positive, how many its level has
    balanced = sum(part.mean() * share for part, share in zip(objectness.split(counts, 1), BALANCE, strict=True))
    area = levels[0].shape[1:3].numel() * (STRIDES[0] / NOMINAL_SIDE) ** 2  # a cell weighs the same in any image
    return {
        "box": gains.box * ((1 - overlap) / peers).sum(),
        "objectness": gains.objectness * area * balanced,
        "class": gains.classes * classes / NOMINAL_CLASSES * (wrong_class / peers).sum(),
    }


@torch.no_grad()
def match(levels: Sequence[Tensor], targets: Tensor, anchors: Tensor) -> tuple[Tensor, Tensor]:
    """The places of the positive predictions within their images, and each one's row of `targets`."""
    places, fitting = candidates(targets[:, 2:], [level.shape[1:3] for level in levels], anchors)
    positives, owners = [], []
    for image, predictions in enumerate(flatten(levels)):
        own = targets[:, 0] == image
        pool, truth = places[own[:, None] & fitting].unique(), targets[own]
        picked, rows = transport(predictions[pool], truth)
        positives.append(pool[picked])
        owners.append(truth[rows])
    return torch.cat(positives), torch.cat(owners)


def candidates(boxes: Tensor, grids: Sequence[Sequence[int]], anchors: Tensor) -> tuple[Tensor, Tensor]:
    """For each box, the places of the anchors in its own and the two nearest cells, and whether each fits its size."""
    centres, sizes = box_convert(boxes, "xyxy", "cxcywh").chunk(2, dim=1)
    steps = boxes.new_tensor([[0, 0], [1, 0], [0, 1]])
    slots = torch.arange(anchors.shape[1], device=boxes.device)
    places, start = [], 0
    for (rows, columns), stride in zip(grids, STRIDES, strict=True):
        position = centres[:, None] / stride
        x, y = (position.floor() + steps * (position % 1 - 0.5).sign()).long().unbind(2)  # (boxes, cells)
        cells = y.clamp(0, rows - 1) * columns + x.clamp(0, columns - 1)
        places.append((start + cells[..., None]) * len(slots) + slots)
        start += rows * columns
    ratios = sizes[:, None, None, None] / anchors[:, None]  # (boxes, levels, 1, anchors, 2)
    fitting = torch.maximum(ratios, 1 / ratios).amax(dim=4) < ANCHOR_RATIO
    return torch.stack(places, dim=1).flatten(1), fitting.expand(-1, -1, len(steps), -1).flatten(1)


def transport(predictions: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Indices of paired predictions and targets. Each box takes its cheapest; a contested one goes to the cheapest."""
    if not len(predictions):
        nothing = predictions.new_empty(0, dtype=torch.long)
        return nothing, nothing
    overlaps = box_iou(targets[:, 2:], _corners(predictions))  # (targets, predictions)
    objectness, classes = predictions[:, OBJECTNESS, None].sigmoid(), predictions[:, OBJECTNESS + 1 :].sigmoid()
    scores = (objectness * classes).sqrt().clamp(EPSILON, 1 - EPSILON).T
    cross_entropy = -torch.log1p(-scores).sum(dim=0) - scores.logit()[targets[:, 1].long()]  # against one-hot classes
    cost = cross_entropy - OVERLAP_COST * (overlaps + EPSILON).log()

    quota = overlaps.topk(min(BEST_OVERLAPS, len(predictions))).values.sum(dim=1, keepdim=True).long().clamp(min=1)
    taken = cost.argsort(stable=True).argsort() < quota
    claims = taken.sum(dim=0)
    owners = torch.where(claims > 1, cost.argmin(dim=0), taken.long().argmax(dim=0))
    picked = claims.nonzero()[:, 0]
    return picked, owners[picked]


def _corners(predictions: Tensor) -> Tensor:
    return box_convert(predictions[:, :OBJECTNESS], "cxcywh", "xyxy")

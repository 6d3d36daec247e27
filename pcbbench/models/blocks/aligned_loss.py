"""YOLOv8's loss, with its task-aligned assignment (Feng et al., 2021).

It gives what ultralytics' gives. That one waits for the GPU a dozen times, and its shapes follow the data. Here they
follow the number of targets alone, so a whole step can be recorded once and replayed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, pad
from ultralytics.utils.loss import DFLoss
from ultralytics.utils.metrics import bbox_iou
from ultralytics.utils.tal import bbox2dist, dist2bbox

GAINS = {"box": 7.5, "class": 0.5, "dfl": 1.5}
SCORE_POWER, OVERLAP_POWER = 0.5, 6.0
EPSILON = 1e-9

ElementLoss = Callable[[Tensor, Tensor], Tensor]  # of predictions and their truth, without reduction


class Grid(NamedTuple):
    """The cells of all levels, in a row."""

    centres: Tensor  # (cells, 2) in cells of their own level
    strides: Tensor  # (cells, 1) px
    least_side: float  # px: a smaller box takes its candidates from a square of this side


def grid_of(levels: list[Tensor], strides: list[float]) -> Grid:
    cells = []
    for level, stride in zip(levels, strides, strict=True):
        rows, columns = (torch.arange(side, device=level.device) + 0.5 for side in level.shape[2:])
        cells.append(pad(torch.cartesian_prod(rows, columns).flip(1), (0, 1), value=stride))
    centres, cell_strides = torch.cat(cells).split([2, 1], dim=1)
    return Grid(centres, cell_strides, strides[:2][-1])


def ciou_loss(boxes: Tensor, truth: Tensor) -> Tensor:
    return 1 - bbox_iou(boxes, truth, xywh=False, CIoU=True)


def cross_entropy(logits: Tensor, scores: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, scores, reduction="none")


@dataclass(frozen=True)
class AlignedLoss:
    box_loss: ElementLoss = ciou_loss
    class_loss: ElementLoss = cross_entropy

    def __call__(self, head: dict[str, Any], grid: Grid, targets: Tensor, per_box: int) -> dict[str, Tensor]:
        """`targets` are as `Batch` has them; each is learnt by its `per_box` best cells. Call it outside autocast."""
        bins, logits = head["boxes"].transpose(1, 2), head["scores"].transpose(1, 2).float()  # (batch, cells, ...)
        targets = targets if len(targets) else targets.new_zeros(1, 6)
        with torch.no_grad():
            guesses = _corners(bins.float(), grid.centres) * grid.strides
            weights, owners = assign(logits.sigmoid(), guesses, grid, targets, per_box)
        labels = targets[:, 1].long()[owners]
        scores = torch.zeros_like(logits).scatter_(2, labels[..., None], weights[..., None])

        weight, places = weights.flatten().topk(min(len(targets) * per_box, weights.numel()), sorted=False)
        cells = places % weights.shape[1]
        chosen, centres = bins.flatten(0, 1).index_select(0, places).float(), grid.centres[cells]
        truth = targets[owners.flatten()[places], 2:] / grid.strides[cells]
        per_edge = chosen.shape[1] // 4
        terms = {
            "box": self.box_loss(_corners(chosen, centres), truth) * weight[:, None],
            "class": self.class_loss(logits, scores),
            "dfl": DFLoss(per_edge)(chosen.view(-1, per_edge), bbox2dist(centres, truth)) * weight[:, None],
        }
        total = weights.sum().clamp(min=1)
        return {name: GAINS[name] * term.sum() / total for name, term in terms.items()}


def assign(scores: Tensor, guesses: Tensor, grid: Grid, targets: Tensor, per_box: int) -> tuple[Tensor, Tensor]:
    """For each (image, cell): the score that it should give, 0 for background, and its row of `targets`."""
    images, labels, boxes = targets[:, 0].long(), targets[:, 1].long(), targets[:, None, 2:]
    sides = boxes[..., 2:] - boxes[..., :2]
    offsets = grid.centres * grid.strides - (boxes[..., :2] + boxes[..., 2:]) / 2
    inside = ((offsets.abs() < sides.clamp(min=grid.least_side) / 2) & (sides > 0)).all(2)  # (targets, cells)
    overlaps = bbox_iou(boxes, guesses[images], xywh=False, CIoU=True)[..., 0].clamp(min=0).where(inside, 0)
    alignment = scores[images, :, labels] ** SCORE_POWER * overlaps**OVERLAP_POWER

    def per_image(values: Tensor, reduction: str) -> Tensor:
        blank = values.new_zeros(scores.shape[:2])
        return blank.scatter_reduce_(0, images[:, None].expand_as(values), values, reduction)

    claimed = torch.zeros_like(overlaps).scatter_(1, alignment.topk(per_box).indices, 1.0) * inside
    contested = per_image(claimed, "sum")[images] > 1  # such a cell goes to the box that it overlaps most
    won = torch.where(contested, overlaps == per_image(overlaps, "amax")[images], claimed)
    alignment, overlaps = alignment * won, overlaps * won
    weights = alignment * overlaps.amax(1, keepdim=True) / (alignment.amax(1, keepdim=True) + EPSILON)
    rows = torch.arange(len(targets), device=targets.device)[:, None]
    return per_image(weights, "amax"), per_image(rows * (weights > 0), "amax")


def _corners(bins: Tensor, centres: Tensor) -> Tensor:
    """Each edge lies at the mean of its distribution over distances in cells."""
    shares = bins.unflatten(-1, (4, -1)).contiguous().softmax(-1)
    distances = torch.arange(shares.shape[-1], device=bins.device, dtype=bins.dtype)
    return dist2bbox(shares @ distances, centres, xywh=False)

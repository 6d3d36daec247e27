"""The interface behind which every model sits."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

LOWEST_SCORE = 0.001  # low enough to trace the whole precision-recall curve
MOST_DETECTIONS = 300  # per image


class Batch(NamedTuple):
    images: Tensor  # (batch, 3, height, width), RGB in 0..1
    targets: Tensor  # (boxes, 6): index in the batch, class, x1, y1, x2, y2 in pixels; in the order of the images


class Detector(nn.Module, ABC):
    """`forward(images)` is the network alone: what is timed, and whose operations are counted."""

    # Whether `loss` never reads from the GPU, and ignores targets that are all zeros. Its steps are then recorded.
    replayable = False
    is_pretrained = False

    @abstractmethod
    def loss(self, batch: Batch) -> dict[str, Tensor]:
        """Named terms, weighted and per image. It may be called under autocast."""

    @abstractmethod
    def predict(self, images: Tensor) -> list[Tensor]:
        """For each image, (detections, 6): x1, y1, x2, y2, score, class."""

    def expect_small_boxes(self) -> None:
        """Before training: start from guesses that suit small defects, where the family's own do not."""

    def fuse(self) -> Self:
        """Become the model as deployed, in place: normalisation folded in, and no training-only parts."""
        return self.eval()


def as_input(pixels: Tensor) -> Tensor:
    """(batch, height, width, 3) BGR bytes to what a detector takes. The memory layout stays channels-last."""
    return pixels.flip(3).permute(0, 3, 1, 2).to(torch.float32).div_(255)

"""What a recipe tells the loop. All of it is a function of the step, so a resumed run continues exactly."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pcbbench.data.prepared import Pixels, scaled_boxes
from pcbbench.data.splits import Sample
from pcbbench.models.detector import Detector

Example = tuple[np.ndarray, np.ndarray]  # BGR pixels (height, width, 3), and boxes (n, 5): class, x1, y1, x2, y2


class Regime(torch.utils.data.Dataset, ABC):
    """A dataset whose items are whole batches, one for each step."""

    shapes: list[tuple[int, int]]  # each step's batch size and image side
    updates: set[int]  # the steps that end with an update of the weights
    validations: set[int]  # the steps after which the weights are scored
    average: tuple[float, float]  # the weights' moving average: its decay, and the updates over which that ramps up

    def __init__(self, samples: Sequence[Sample], pixels: Pixels, seed: int) -> None:
        self.samples, self.pixels, self.seed = samples, pixels, seed

    def __len__(self) -> int:
        return len(self.shapes)

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        """BGR bytes (batch, height, width, 3), and targets as `Batch` has them."""
        images, boxes = zip(*(self.example(step, slot) for slot in range(self.shapes[step][0])), strict=True)
        targets = np.concatenate([np.insert(rows, 0, slot, axis=1) for slot, rows in enumerate(boxes)])
        return torch.from_numpy(np.stack(images)), torch.from_numpy(targets).float()

    def whole(self, index: int) -> Example:
        pixels = self.pixels[self.samples[index]]
        return pixels, scaled_boxes(self.samples[index], pixels)

    def adapt(self, model: Detector) -> None:
        """Suit a new model to the regime."""

    def prepare(self, model: Detector, step: int) -> None:
        """Set the model up for a step. It may change only with the step's shape, by which a GPU records steps."""

    @abstractmethod
    def example(self, step: int, slot: int) -> Example:
        """One image of a step's batch, seeded by its place alone."""

    @abstractmethod
    def optimizers(self, model: nn.Module, dtype: torch.dtype) -> list[torch.optim.Optimizer]: ...

    @abstractmethod
    def settings(self, step: int, kind: str) -> dict[str, float]:
        """The learning rate, and whatever else changes, for a parameter group of this kind."""

"""All that training changes, saved and restored as one file."""

import copy
import math
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from pcbbench.files import replacing
from pcbbench.models.detector import Detector


@dataclass
class Tally:
    """The plain values of a run in progress."""

    step: int = 0  # the next to take
    updates: int = 0
    seconds: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, float] = field(default_factory=dict)  # the row of history with the best validation score
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    unlogged_losses: dict[str, Tensor] = field(default_factory=dict)  # summed since the last row of history


class State:
    def __init__(self, model: Detector, optimizers: list[torch.optim.Optimizer]) -> None:
        self.model, self.optimizers, self.weights = model, optimizers, list(model.parameters())
        self.average = copy.deepcopy(model).requires_grad_(False).eval()
        self.tally = Tally()
        self._averaged, self._live = _float_tensors(self.average), _float_tensors(model)

    def update_average(self, decay: float, ramp: float) -> None:
        self.tally.updates += 1
        torch._foreach_lerp_(self._averaged, self._live, 1 - decay * (1 - math.exp(-self.tally.updates / ramp)))

    def save(self, path: Path) -> None:
        """Call it right after an update: gradients are not kept."""
        parts = [part.state_dict() for part in self._parts()]
        save_tensors({"parts": parts, "tally": vars(self.tally)}, path)

    def restore(self, path: Path) -> None:
        saved = torch.load(path, map_location=self._live[0].device, weights_only=True)
        for part, state in zip(self._parts(), saved["parts"], strict=True):
            part.load_state_dict(state)
        self.tally = Tally(**saved["tally"])

    def _parts(self) -> list[Detector | torch.optim.Optimizer]:
        return [self.model, self.average, *self.optimizers]


def save_tensors(content: object, path: Path) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        torch.save(content, file)


def _float_tensors(model: Detector) -> list[Tensor]:
    return [tensor for tensor in model.state_dict().values() if tensor.is_floating_point()]

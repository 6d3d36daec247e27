"""All that training changes, saved and restored as one file."""

import copy
import io
import math
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from pcbbench.files import earlier, replacing, write_bytes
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
        content = _serialised({"parts": parts, "tally": vars(self.tally)})
        with replacing(path) as temporary:
            temporary.write_bytes(content)
            if path.exists():
                path.replace(earlier(path))  # a power cut can leave the new one truncated

    def restore(self, path: Path) -> None:
        """From the latest checkpoint that is whole, if there is any."""
        saved = _load(path, self._live[0].device) or _load(earlier(path), self._live[0].device)
        if not saved:
            return
        for part, state in zip(self._parts(), saved["parts"], strict=True):
            part.load_state_dict(state)
        self.tally = Tally(**saved["tally"])

    def _parts(self) -> list[Detector | torch.optim.Optimizer]:
        return [self.model, self.average, *self.optimizers]


def save_tensors(content: object, path: Path) -> None:
    write_bytes(path, _serialised(content))


def _serialised(content: object) -> bytes:
    """In memory first, since torch hides a full disk behind an error of its own."""
    torch.save(content, buffer := io.BytesIO())
    return buffer.getvalue()


def _load(path: Path, device: torch.device) -> Any:
    try:
        with zipfile.ZipFile(path) as archive:
            is_whole = archive.testzip() is None
    except FileNotFoundError, zipfile.BadZipFile:
        is_whole = False
    if not is_whole:
        path.unlink(missing_ok=True)  # so that the next save does not keep it in place of a good one
    return torch.load(path, map_location=device, weights_only=True) if is_whole else None


def _float_tensors(model: Detector) -> list[Tensor]:
    return [tensor for tensor in model.state_dict().values() if tensor.is_floating_point()]

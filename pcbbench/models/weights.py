"""Starting weights from someone's checkpoint, of which no code runs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from pcbbench.errors import PcbbenchError
from pcbbench.models.detector import Detector
from pcbbench.models.model import Model

WRAPPERS = ("ema", "model", "state_dict")  # the keys under which trainers keep their weights
LEAST_SHARE = 0.25  # of a model's tensors that a file must have


class Inert:
    """It stands in for every class and function that a checkpoint names, and only keeps what it is given."""

    state: Any = None

    def __init__(self, *arguments: object) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        self.state = state


def starting_network(entry: Model, classes: int) -> Detector:
    """As training begins."""
    model = entry.build(classes)
    if entry.weights:
        _start_from(model, entry.weights)
        model.is_pretrained = True
    return model


def _start_from(model: Detector, path: Path) -> None:
    """Take the tensors whose names and shapes fit. The others, such as another number of classes, stay as they are."""
    theirs, ours = read_tensors(path), model.state_dict()
    named = {name: theirs.get(name, theirs.get(name.removeprefix("graph."))) for name in ours}
    fitting = {
        name: tensor for name, tensor in named.items() if tensor is not None and tensor.shape == ours[name].shape
    }
    weights = [name for name in ours if ours[name].ndim > 1]
    if (count := len(fitting.keys() & weights)) < LEAST_SHARE * len(weights):
        raise PcbbenchError(f"{path} fits only {count} of the model's {len(weights)} weights; it is of another model")
    model.load_state_dict(fitting, strict=False)


def read_tensors(path: Path) -> dict[str, Tensor]:
    """Of a state dict, or of the whole pickled model that ultralytics saves."""
    try:
        names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        with torch.serialization.safe_globals([(type("Inert", (Inert,), {}), name) for name in names]):
            content = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # zip, pickle and torch each raise their own
        raise PcbbenchError(f"{path} is not a PyTorch checkpoint that can be read safely") from error
    while isinstance(content, dict) and (key := next((key for key in WRAPPERS if content.get(key) is not None), None)):
        content = content[key]
    return dict(_tensors(content, ""))


def _tensors(content: object, prefix: str) -> Iterator[tuple[str, Tensor]]:
    if isinstance(content, Tensor):
        yield prefix.removesuffix("."), content
    elif isinstance(content, dict):
        for name, value in content.items():
            yield from _tensors(value, f"{prefix}{name}.")
    elif isinstance(content, Inert) and isinstance(content.state, dict):
        for members in ("_parameters", "_buffers", "_modules"):
            yield from _tensors(content.state.get(members), prefix)

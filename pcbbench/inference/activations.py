"""Maps of what a deployed YOLO responds to. Each takes an image as `Pixels` stores it, and has its height and width."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, softplus

from pcbbench.models.aeb import SPPF_LAYER
from pcbbench.models.yolo import Yolo
from pcbbench.training.detect import network_input

CPU = torch.device("cpu")


def heat_map(model: Yolo, pixels: np.ndarray, label: int) -> tuple[np.ndarray, float]:
    """LayerCAM (Jiang et al., 2021) of one class, summed over the head's inputs, and that class's highest score.

    It explains the class's logits everywhere, each weighted by its score, so it is told nothing of where defects are.
    """
    images = network_input(pixels, CPU)
    levels = [level.requires_grad_() for level in _head_inputs(model, images)]
    _, raw = model.graph.model[-1](list(levels))  # a one-to-one head detaches its inputs only in training
    logits = raw.get("one2one", raw)["scores"][0, label]
    gradients = torch.autograd.grad(softplus(logits).sum(), levels)
    maps = [(level.detach() * slope.relu()).sum(1).relu() for level, slope in zip(levels, gradients, strict=True)]
    heat = np.sum([_enlarged(cells, images, pixels, "bilinear") for cells in maps], axis=0)
    return heat, logits.max().sigmoid().item()


@torch.no_grad()
def feature_map(model: Yolo, pixels: np.ndarray, place: str) -> np.ndarray:
    """The root mean square over the channels, at one of `PLACES`."""
    images = network_input(pixels, CPU)
    return _enlarged(PLACES[place](model, images).square().mean(1).sqrt(), images, pixels, "nearest")


def through_pyramid(model: Yolo) -> nn.Sequential:
    """A YOLOv10's or YOLO-AEB's layers up to and with its pyramid block."""
    return model.graph.model[: SPPF_LAYER + 1]


def _after_amba(model: Yolo, images: Tensor) -> Tensor:
    amba, _ = model.graph.model[SPPF_LAYER]
    return amba(model.graph.model[:SPPF_LAYER](images))


@torch.no_grad()
def _head_inputs(model: Yolo, images: Tensor) -> list[Tensor]:
    """From fine to coarse."""
    levels: list[Tensor] = []
    with model.graph.model[-1].register_forward_pre_hook(lambda _, inputs: levels.extend(inputs[0])):
        model(images)
    return levels


def _enlarged(cells: Tensor, images: Tensor, pixels: np.ndarray, mode: str) -> np.ndarray:
    """(1, rows, columns) to the size of the network's input, less its padding."""
    return interpolate(cells[None], images.shape[2:], mode=mode)[0, 0, : pixels.shape[0], : pixels.shape[1]].numpy()


PLACES: dict[str, Callable[[Yolo, Tensor], Tensor]] = {
    "attention": _after_amba,
    "pyramid": lambda model, images: through_pyramid(model)(images),
    "neck": lambda model, images: _head_inputs(model, images)[0],
}

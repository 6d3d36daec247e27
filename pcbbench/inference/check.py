"""Trying a user's model once, so that a mistake shows before hours of training and not after."""

import torch
from torch import Tensor

from pcbbench.errors import PcbbenchError
from pcbbench.inference.size import model_size
from pcbbench.models.detector import Batch, as_input
from pcbbench.models.model import Model
from pcbbench.models.own import blamed_on
from pcbbench.models.weights import starting_network
from pcbbench.training.detect import deployed, place

CLASSES = 6
SHAPES = ((64, 64), (96, 160))  # the smallest crop, and a padded image
CPU = torch.device("cpu")


def check_model(model: Model) -> float:
    """Its GFLOPs."""
    file, network = model.origin, place(starting_network(model, CLASSES), CPU)
    for height, width in SHAPES:
        images = as_input(torch.randint(256, (2, height, width, 3), dtype=torch.uint8))
        for targets in (torch.tensor([[0, 1, 10, 12, 40, 44.0]]), torch.zeros(0, 6)):
            with blamed_on(file, f", in loss() of {width} x {height} px images with {len(targets)} defects"):
                losses = network.train().loss(Batch(images, targets))
                if not isinstance(losses, dict) or not losses or not all(map(_is_scalar, losses.values())):
                    raise PcbbenchError(f"{file}: loss() must return a dict of finite scalar tensors, by name")
                torch.stack(list(losses.values())).sum().backward()
        with blamed_on(file, f", in predict() of {width} x {height} px images"), torch.no_grad():
            found = deployed(network, CPU).predict(images)
            shapes = [tuple(rows.shape) for rows in found]
            if len(shapes) != len(images) or any(shape[1:] != (6,) for shape in shapes):
                raise PcbbenchError(f"{file}: predict() must return a (detections, 6) for each image, not {shapes}")
            if not all(
                0 <= score <= 1 and label in range(CLASSES) for rows in found for *_, score, label in rows.tolist()
            ):
                raise PcbbenchError(f"{file}: a detection is x1, y1, x2, y2, a score from 0 to 1, and a class's index")
    return model_size(model, CLASSES).gflops


def _is_scalar(loss: object) -> bool:
    return isinstance(loss, Tensor) and loss.ndim == 0 and bool(loss.isfinite())

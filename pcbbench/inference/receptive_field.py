"""The effective receptive field (Luo et al., 2016): how much each pixel moves a layer's central cell."""

import numpy as np
import torch
from torch import nn

from pcbbench.models.detector import as_input


def receptive_field(layers: nn.Module, crops: np.ndarray) -> np.ndarray:
    """(side, side) shares, which sum to 1, from (images, side, side, 3) BGR bytes."""
    total = torch.zeros(crops.shape[1:3], dtype=torch.float64)
    for crop in crops:  # one at a time, to bound the memory
        image = as_input(torch.from_numpy(crop)[None]).requires_grad_()
        cells = layers(image)
        (gradient,) = torch.autograd.grad(cells[..., cells.shape[2] // 2, cells.shape[3] // 2].sum(), image)
        total += gradient.abs().sum((0, 1))
    return (total / (total.sum() or 1)).numpy()

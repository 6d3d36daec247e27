"""The weights that ARA gives AMBA's three branches."""

from contextlib import ExitStack

import numpy as np
import torch
from torch import Tensor, nn

from pcbbench.models.blocks.amba import ARA
from pcbbench.models.detector import as_input


@torch.no_grad()
def branch_weights(layers: nn.Module, crops: np.ndarray) -> np.ndarray:
    """(images, AMBAs in the order they run, 3): α, β and γ, from (images, side, side, 3) BGR bytes."""
    weights: list[Tensor] = []
    with ExitStack() as hooks:
        for module in layers.modules():
            if isinstance(module, ARA):
                hooks.enter_context(module.register_forward_hook(lambda _, __, output: weights.append(output)))
        layers(as_input(torch.from_numpy(crops)))
    return torch.stack(weights, dim=1).numpy()

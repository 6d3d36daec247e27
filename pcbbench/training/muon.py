"""Muon (Jordan et al., 2024): momentum, orthogonalised. On short runs it learns far more per sample than AdamW.

torch's own takes no convolution kernels, and works in bf16 even where that is emulated.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from pcbbench.training.replay import Replayed

# Each odd quintic is the nearest to 1 on the range that the one before leaves, with 2% to spare for rounding
# (as in Amsel et al., 2025). Together they take singular values from 0.0005 to 1 to within 3% of 1.
NEWTON_SCHULZ = (
    (8.3262, -23.7432, 16.9368),
    (4.1384, -2.9547, 0.5287),
    (4.0314, -2.8839, 0.5212),
    (3.652, -2.6286, 0.494),
    (2.7625, -1.9917, 0.4274),
    (1.9844, -1.3395, 0.3647),
)
STEPS_PER_GRAM = 3  # they magnify an eigenvalue's error 20,000 times
ADAMW_RMS = 0.2  # updates are scaled to the size of AdamW's, so that the two share a learning rate


class Muon(torch.optim.Optimizer):
    def __init__(self, group: dict[str, Any], momentum: float, dtype: torch.dtype) -> None:
        super().__init__([group], {"lr": 0.0, "weight_decay": 0.0})
        self.momentum, self.dtype, self.weights = momentum, dtype, group["params"]
        self.state.update({weight: {"velocity": torch.zeros_like(weight)} for weight in self.weights})
        self.steer: Callable[[], None] = Replayed(self._steer) if self.weights[0].is_cuda else self._steer

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        self.steer()
        torch._foreach_mul_(self.weights, 1 - group["lr"] * group["weight_decay"])
        torch._foreach_add_(self.weights, [weight.grad for weight in self.weights], alpha=-group["lr"])

    def _steer(self) -> None:
        """Replace each gradient with its update. Matrices of one shape are worked on together."""
        gradients = [weight.grad for weight in self.weights]
        velocities = [self.state[weight]["velocity"] for weight in self.weights]
        torch._foreach_lerp_(velocities, gradients, 1 - self.momentum)
        torch._foreach_lerp_(gradients, velocities, self.momentum)  # Nesterov's look ahead
        alike = defaultdict(list)
        for gradient in gradients:
            alike[gradient.shape].append(gradient.movedim(1, -1))  # channels-last: contiguous
        for group in alike.values():
            stack = torch.stack(group)
            matrices = orthogonalise(stack.flatten(2).to(self.dtype)).to(stack.dtype)
            updates = matrices.reshape(stack.shape) * (ADAMW_RMS * math.sqrt(max(matrices.shape[1:])))
            torch._foreach_copy_(group, updates.contiguous().unbind())


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring every singular value of (count, rows, columns) near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    # Steps that share a Gram matrix skip the long side. They multiply its rounding errors, which bf16 cannot afford.
    shares = x.dtype == torch.float32 and x.shape[2] >= 2 * x.shape[1]
    for steps in itertools.batched(NEWTON_SCHULZ, STEPS_PER_GRAM if shares else 1, strict=True):
        x = _stepped(x, x @ x.mT, steps)
    return x


def _stepped(x: Tensor, gram: Tensor, steps: Sequence[tuple[float, float, float]]) -> Tensor:
    """Each step multiplies by a polynomial in the Gram matrix. Later steps go to that square factor, and not to x."""
    (a, b, c), *rest = steps
    factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
    if not rest:
        return torch.baddbmm(x, factor, x, beta=a)
    factor.diagonal(dim1=1, dim2=2).add_(a)
    return _stepped(factor, factor @ gram @ factor, rest) @ x

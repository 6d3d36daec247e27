"""The fast regime. Defects cover about 2% of an image, so it spends its pixels on crops around them."""

import random
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import nn

from pcbbench.data.augment import move_boxes
from pcbbench.data.prepared import Pixels
from pcbbench.data.render import FILL
from pcbbench.data.splits import Sample
from pcbbench.models.detector import Detector
from pcbbench.runs.recipe import CropRecipe
from pcbbench.training.muon import Muon
from pcbbench.training.regime import Example, Regime

SMALLEST_MATRIX = 16  # rows and columns; thinner weights, such as depthwise kernels, are left to AdamW
NORM_SHARE, NORM_STEPS = 0.03, (3, 33)  # BatchNorm averages over this share of the steps, within these bounds


class CropRegime(Regime):
    def __init__(self, recipe: CropRecipe, samples: Sequence[Sample], pixels: Pixels, seed: int) -> None:
        super().__init__(samples, pixels, seed)
        self.recipe = recipe
        self.defects = [(index, box) for index, sample in enumerate(samples) for box in range(len(sample.boxes))]
        self.phases = [phase for phase in recipe.phases for _ in range(phase.steps)]  # of each step
        self.shapes = [(phase.batch, phase.size) for phase in self.phases]
        self.updates = set(range(len(self)))
        self.validations = {(len(self) * (n + 1) - 1) // recipe.validations for n in range(recipe.validations)}
        self.average = (0, 1)  # none: the learning rate falls to zero, which does the same

    def adapt(self, model: Detector) -> None:
        if not model.is_pretrained:
            model.expect_small_boxes()
        # Stock statistics take hundreds of steps to forget their start, which would decide a short run's score.
        for norm in _norms(model):
            norm.momentum = 1 / min(max(NORM_SHARE * len(self), NORM_STEPS[0]), NORM_STEPS[1])

    def prepare(self, model: Detector, step: int) -> None:
        if self.phases[step].freezes_norms:
            for norm in _norms(model):
                norm.eval()

    def example(self, step: int, slot: int) -> Example:
        rng = random.Random(f"{self.seed} {step} {slot}")
        size = self.shapes[step][1]
        index, defect = rng.choice(self.defects)
        around_defect = rng.random() < self.recipe.defect_share
        pixels, boxes = self.whole(index if around_defect else rng.randrange(len(self.samples)))
        height, width = pixels.shape[:2]
        x1, y1, x2, y2 = boxes[defect, 1:] if around_defect else (width, height, 0, 0)
        left, top = _place(x1, x2, size, width, rng), _place(y1, y2, size, height, rng)
        crop = np.full((size, size, 3), FILL, np.uint8)
        window = pixels[top : top + size, left : left + size]
        crop[: window.shape[0], : window.shape[1]] = window
        boxes = move_boxes(boxes, np.array([[1, 0, -left], [0, 1, -top]]), size, size)
        # People draw boxes with a lean, most of a pixel in DeepPCB. Turning averages it out, so the end learns it.
        return _turn(crop, boxes, rng) if step < (1 - self.recipe.upright_share) * len(self) else (crop, boxes)

    def optimizers(self, model: nn.Module, dtype: torch.dtype) -> list[torch.optim.Optimizer]:
        matrices, thin, vectors = [], [], []
        for weight in model.parameters():
            if weight.ndim < 2:
                vectors.append(weight)
            elif min(len(weight), weight[0].numel()) >= SMALLEST_MATRIX:
                matrices.append(weight)
            else:
                thin.append(weight)
        decayed = {"kind": "weight", "weight_decay": self.recipe.weight_decay}
        others = [{"params": thin, **decayed}, {"params": vectors, "kind": "bias", "weight_decay": 0.0}]
        return [
            Muon({"params": matrices, **decayed}, self.recipe.momentum, dtype),
            torch.optim.AdamW(others, betas=(0.9, 0.99), fused=True),
        ]

    def settings(self, step: int, kind: str) -> dict[str, float]:
        rise = (step + 1) / self.recipe.warmup_steps
        fall = (len(self) - step) / (len(self) * self.recipe.decay_share)
        return {"lr": self.recipe.lr * min(rise, 1, fall)}


def _norms(model: Detector) -> list[nn.BatchNorm2d]:
    return [module for module in model.modules() if isinstance(module, nn.BatchNorm2d)]


def _place(start: float, end: float, size: int, length: int, rng: random.Random) -> int:
    """Where a window of `size` begins on an axis of `length`, so that it holds `start` to `end` if it can."""
    last = max(length - size, 0)
    return round(rng.uniform(min(max(end - size, 0), last), min(start, last)))


def _turn(pixels: np.ndarray, boxes: np.ndarray, rng: random.Random) -> Example:
    """One of the eight ways to lay a square down; a board has no up or down."""
    size = len(pixels)
    if rng.random() < 0.5:
        pixels, boxes = cv2.transpose(pixels), boxes[:, [0, 2, 1, 4, 3]]
    for flip_code, edges in ((1, [1, 3]), (0, [2, 4])):
        if rng.random() < 0.5:
            pixels = cv2.flip(pixels, flip_code)
            boxes[:, edges] = size - boxes[:, edges[::-1]]
    return pixels, boxes

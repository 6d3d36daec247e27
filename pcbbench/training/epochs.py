"""The papers' regime: ultralytics' augmentation, optimiser and schedule, step for step."""

import math
import random
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import nn
from ultralytics.data.augment import Compose, Mosaic, RandomFlip, RandomHSV, RandomPerspective
from ultralytics.utils.instance import Instances

from pcbbench.data.prepared import Pixels
from pcbbench.data.splits import Sample
from pcbbench.runs.recipe import EpochRecipe
from pcbbench.training.regime import Example, Regime

NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.GroupNorm, nn.LayerNorm)


class EpochRegime(Regime):
    average = (0.9999, 2000)

    def __init__(self, recipe: EpochRecipe, samples: Sequence[Sample], pixels: Pixels, seed: int) -> None:
        super().__init__(samples, pixels, seed)
        self.recipe = recipe
        self.per_epoch = math.ceil(len(samples) / recipe.batch)
        sizes = [min(recipe.batch, len(samples) - start) for start in range(0, len(samples), recipe.batch)]
        self.shapes = [(batch, recipe.size) for batch in sizes] * recipe.epochs
        self.warmup_steps = round(min(recipe.warmup_epochs, recipe.epochs - 1) * self.per_epoch)
        self.accumulation = max(round(recipe.nominal_batch / recipe.batch), 1)
        self.updates = self._update_steps()
        self.validations = set(range(self.per_epoch - 1, len(self), self.per_epoch))

    def example(self, step: int, slot: int) -> Example:
        recipe = self.recipe
        epoch, batch = divmod(step, self.per_epoch)
        index = _shuffled(len(self.samples), self.seed, epoch)[batch * recipe.batch + slot]
        images = _MosaicSource(self)
        transforms = [
            Mosaic(images, recipe.size, p=float(epoch < recipe.epochs - recipe.epochs_without_mosaic)),
            RandomPerspective(translate=recipe.translate, scale=recipe.scale, size=(recipe.size, recipe.size)),
            RandomHSV(*recipe.hsv),
            RandomFlip(recipe.flip),
        ]
        # These transforms draw from the global generators.
        random.seed(f"{self.seed} {step} {slot}")
        np.random.seed([self.seed, step, slot])
        labels = Compose(transforms)(images.get_image_and_label(index))
        labels["instances"].convert_bbox("xyxy")
        return labels["img"], np.column_stack([labels["cls"], labels["instances"].bboxes])

    def optimizers(self, model: nn.Module, dtype: torch.dtype) -> list[torch.optim.Optimizer]:
        recipe = self.recipe
        kinds: dict[str, list[nn.Parameter]] = {"weight": [], "norm": [], "bias": []}
        for module in model.modules():
            for name, parameter in module.named_parameters(recurse=False):
                kinds["bias" if "bias" in name else "norm" if isinstance(module, NORMS) else "weight"].append(parameter)
        decay = recipe.weight_decay * recipe.batch * self.accumulation / recipe.nominal_batch
        groups = [
            {"params": parameters, "kind": kind, "weight_decay": decay if kind == "weight" else 0.0}
            for kind, parameters in kinds.items()
        ]
        return [torch.optim.SGD(groups, momentum=recipe.momentum, nesterov=True)]

    def settings(self, step: int, kind: str) -> dict[str, float]:
        recipe = self.recipe
        remaining = 1 - step // self.per_epoch / recipe.epochs
        lr = recipe.lr * (remaining * (1 - recipe.final_lr_share) + recipe.final_lr_share)
        return {
            "lr": self._warm(step, recipe.warmup_bias_lr if kind == "bias" else 0.0, lr),
            "momentum": self._warm(step, recipe.warmup_momentum, recipe.momentum),
        }

    def _warm(self, step: int, start: float, end: float) -> float:
        return start + (end - start) * step / self.warmup_steps if step < self.warmup_steps else end

    def _update_steps(self) -> set[int]:
        steps = [-1]
        for step in range(len(self)):
            if step - steps[-1] >= round(self._warm(step, 1, min(self.accumulation, len(self)))):
                steps.append(step)
        return set(steps[1:])


class _MosaicSource:
    """The samples, as ultralytics' transforms expect a dataset."""

    cache = "ram"  # makes mosaics draw from all images, not from those loaded last

    def __init__(self, regime: Regime) -> None:
        self.regime = regime

    def __len__(self) -> int:
        return len(self.regime.samples)

    def get_image_and_label(self, index: int) -> dict[str, Any]:
        pixels, boxes = self.regime.whole(index)
        boxes = boxes.astype(np.float32)
        return {
            "img": pixels,
            "cls": boxes[:, :1],
            "instances": Instances(boxes[:, 1:], np.zeros((0, 0, 2), np.float32), bbox_format="xyxy", normalized=False),
            "im_file": self.regime.samples[index].name,
            "ori_shape": pixels.shape[:2],
        }


@lru_cache(maxsize=1)
def _shuffled(count: int, seed: int, epoch: int) -> list[int]:
    return random.Random(f"{seed} {epoch}").sample(range(count), count)

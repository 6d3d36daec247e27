"""How a model is trained. Recipes count samples, never seconds, so every model and machine does the same work."""

from msgspec import Struct
from msgspec.structs import replace


class Phase(Struct, frozen=True, omit_defaults=True):
    size: int  # side of the square crop, px; a multiple of 32
    batch: int
    steps: int
    freezes_norms: bool = False  # for a last phase: BatchNorm keeps its statistics, and normalises with them


class CropRecipe(Struct, frozen=True, tag="crops", forbid_unknown_fields=True):
    """Crops around defects at the test scale, growing to whole images."""

    phases: tuple[Phase, ...]
    lr: float = 8e-3
    momentum: float = 0.9
    weight_decay: float = 0.05
    warmup_steps: int = 50
    decay_share: float = 0.6  # of the steps, over which the learning rate falls to zero
    defect_share: float = 0.85  # of the crops; the others lie anywhere
    upright_share: float = 0.3  # of the steps, the last, whose crops are not turned
    validations: int = 4

    def scaled(self, budget: float) -> CropRecipe:
        phases = tuple(replace(phase, steps=max(1, round(phase.steps * budget))) for phase in self.phases)
        return replace(self, phases=phases, warmup_steps=max(1, round(self.warmup_steps * min(budget, 1))))


class EpochRecipe(Struct, frozen=True, tag="epochs", forbid_unknown_fields=True):
    """Whole images with mosaics, and SGD, as ultralytics' trainer runs them."""

    epochs: int
    batch: int
    size: int
    lr: float
    final_lr_share: float
    momentum: float
    weight_decay: float
    nominal_batch: int  # gradients accumulate up to this many images
    warmup_epochs: float
    warmup_momentum: float
    warmup_bias_lr: float
    epochs_without_mosaic: int  # the last ones
    translate: float
    scale: float
    hsv: tuple[float, float, float]
    flip: float

    def scaled(self, budget: float) -> EpochRecipe:
        return replace(
            self,
            epochs=max(1, round(self.epochs * budget)),
            warmup_epochs=self.warmup_epochs * min(budget, 1),
            epochs_without_mosaic=round(self.epochs_without_mosaic * min(budget, 1)),
        )


Recipe = CropRecipe | EpochRecipe

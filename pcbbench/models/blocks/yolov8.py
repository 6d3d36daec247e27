"""YOLOv8's neck and head, for backbones of other widths than its own."""

from collections.abc import Sequence

from torch import nn
from ultralytics.nn.modules import SPPF, C2f, Conv, Detect

from pcbbench.models.blocks.pyramid import PAN, Join, PerLevel

WIDTHS = {"n": (64, 128, 256), "s": (128, 256, 512)}  # of the neck's outputs, by scale


class Head(Detect):
    legacy = True  # full convolutions in the class branch; `Detect` itself follows whichever model was parsed last


def pool_coarsest(inputs: int, outputs: int) -> PerLevel:
    """SPPF on the last level."""
    sppf = SPPF(inputs, outputs)
    sppf.cv1.act = nn.SiLU()  # the class leaves it out, as later YOLOs do
    return PerLevel([nn.Identity(), nn.Identity(), sppf])


def neck(inputs: Sequence[int], outputs: Sequence[int]) -> nn.Sequential:
    fine, middle, coarse = outputs
    return nn.Sequential(
        pool_coarsest(inputs[2], coarse),
        PAN(
            Join(nn.Upsample(scale_factor=2), C2f(coarse + inputs[1], middle)),
            Join(nn.Upsample(scale_factor=2), C2f(middle + inputs[0], fine)),
            Join(Conv(fine, fine, 3, 2), C2f(fine + middle, middle)),
            Join(Conv(middle, middle, 3, 2), C2f(middle + coarse, coarse)),
        ),
    )

"""YOLO detectors on a backbone from timm, whose BatchNorms ultralytics does not know how to fold."""

from typing import Any, Self

import timm
from torch import nn

from pcbbench.models.folding import fold_norms
from pcbbench.models.yolo import Yolo


class TimmYolo(Yolo):
    def fuse(self) -> Self:
        fold_norms(super().fuse())
        return self.eval()


def timm_backbone(name: str, **options: Any) -> tuple[nn.Module, list[int]]:
    """An untrained network that returns its levels at strides 8, 16 and 32, and their widths."""
    backbone: Any = timm.create_model(name, pretrained=False, features_only=True, out_indices=(-3, -2, -1), **options)
    return backbone, backbone.feature_info.channels()

"""YOLO detectors on a backbone from timm, whose BatchNorms ultralytics does not know how to fold."""

from itertools import pairwise
from typing import Any, Self

import timm
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from pcbbench.models.yolo import Yolo


class TimmYolo(Yolo):
    def fuse(self) -> Self:
        super().fuse()
        for module in list(self.modules()):
            # These backbones declare each BatchNorm right after the convolution that feeds it.
            for (conv_name, conv), (norm_name, norm) in pairwise(list(module.named_children())):
                if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                    setattr(module, conv_name, fuse_conv_bn_eval(conv, norm))
                    setattr(module, norm_name, getattr(norm, "act", nn.Identity()))  # timm's may hold the activation
        return self.eval()


def timm_backbone(name: str, **options: Any) -> tuple[nn.Module, list[int]]:
    """An untrained network that returns its levels at strides 8, 16 and 32, and their widths."""
    backbone: Any = timm.create_model(name, pretrained=False, features_only=True, out_indices=(-3, -2, -1), **options)
    return backbone, backbone.feature_info.channels()

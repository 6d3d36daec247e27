"""Folding BatchNorm into convolutions, for networks that are not made of ultralytics' modules."""

from itertools import pairwise

from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval


def fold_norms(network: nn.Module) -> None:
    """In place, in eval mode. A BatchNorm that is declared right after a convolution must be fed by it."""
    for parent in list(network.modules()):
        for (first, conv), (second, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                parent.add_module(first, fuse_conv_bn_eval(conv, norm))
                parent.add_module(second, getattr(norm, "act", nn.Identity()))  # timm's may hold the activation

"""Graphs that start from no stock configuration."""

from torch import nn
from ultralytics.nn.tasks import BaseModel

from pcbbench.models.yolo import rewire


def chain(*layers: nn.Module) -> BaseModel:
    """A graph in which each layer feeds the next, and the last is the head."""
    return rewire(BaseModel(), [(-1, layer) for layer in layers])

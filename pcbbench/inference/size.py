"""A model's parameters and FLOPs. They follow from its code alone, so they are counted once for each user."""

from importlib.metadata import version

import platformdirs
import torch

from pcbbench.files import digest, read_json, write_json
from pcbbench.fingerprint import fingerprint
from pcbbench.inference.flops import count_gflops
from pcbbench.models.detector import Detector
from pcbbench.models.own import blamed_on
from pcbbench.models.registry import Model
from pcbbench.runs.costs import Size

SIDE = 640


def deployed_params(network: Detector) -> int:
    """It fuses the network."""
    return sum(parameter.numel() for parameter in network.fuse().parameters())


def model_size(model: Model, classes: int) -> Size:
    libraries = [version(name) for name in ("torch", "torchvision", "ultralytics", "timm")]
    key = digest(model.fingerprint(), classes, libraries, fingerprint(__name__, within=("pcbbench.inference",)))
    path = platformdirs.user_cache_path("pcbbench") / "sizes" / f"{key}.json"
    if not path.exists():
        torch.manual_seed(0)  # a two-stage detector's work depends on its proposals
        network = model.build(classes)
        with blamed_on(model.origin, ", in forward()"):
            size = Size(deployed_params(network), count_gflops(network, torch.rand(1, 3, SIDE, SIDE)))
        write_json(path, size)
    return read_json(path, Size)

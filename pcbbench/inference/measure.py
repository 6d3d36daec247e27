"""The costs of models, measured together."""

from collections.abc import Mapping
from pathlib import Path

import torch

from pcbbench.data.render import decode
from pcbbench.data.sizing import Sizing
from pcbbench.inference.latency import time_models
from pcbbench.inference.size import model_size
from pcbbench.inference.trained import load_trained
from pcbbench.models.registry import find_model
from pcbbench.progress import Progress
from pcbbench.runs.costs import Cost, Measurement, measuring_code
from pcbbench.runs.store import RunFolder
from pcbbench.training.detect import deployed
from pcbbench.training.device import find_device
from pcbbench.training.job import describe_hardware


def measure_models(
    runs: Mapping[str, RunFolder | None],
    classes: int,
    image: Path,
    template: Path | None,
    sizing: Sizing,
    rounds: int,
    device_name: str,
    progress: Progress,
) -> Measurement:
    """`runs` is by model. One without a run is timed with the weights that it starts from."""
    device = find_device(device_name)
    sizes, models = [], []
    for name, folder in runs.items():
        model = find_model(name)
        sizes.append(model_size(model, classes))
        reference = decode(template.read_bytes()) if template and model.uses_template else None
        torch.manual_seed(0)
        models.append((load_trained(folder, device) if folder else deployed(model.build(classes), device), reference))
        progress("counting FLOPs", len(sizes), len(runs))
    times = time_models(models, decode(image.read_bytes()), sizing, rounds, device, progress)
    keys = [folder.path.name if folder else name for name, folder in runs.items()]
    return Measurement(
        code=measuring_code(),
        device=device_name,
        runtime=f"PyTorch fp32, batch 1, {sizing}" + ("" if all(runs.values()) else ", untrained weights"),
        hardware=describe_hardware(device),
        costs={key: Cost(size, *latencies) for key, size, latencies in zip(keys, sizes, times, strict=True)},
    )

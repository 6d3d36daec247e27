"""The costs of stored runs."""

from collections.abc import Mapping
from pathlib import Path

from pcbbench.data.render import decode
from pcbbench.data.sizing import Sizing
from pcbbench.files import read_json
from pcbbench.inference.latency import time_models
from pcbbench.inference.size import model_size
from pcbbench.inference.trained import load_trained
from pcbbench.models.registry import find_model
from pcbbench.progress import Progress
from pcbbench.runs.costs import Cost, Measurement, measuring_code
from pcbbench.runs.run import Record
from pcbbench.runs.store import RunFolder
from pcbbench.training.device import find_device
from pcbbench.training.job import describe_hardware


def measure_runs(
    folders: Mapping[str, RunFolder],
    image: Path,
    template: Path | None,
    sizing: Sizing,
    rounds: int,
    device_name: str,
    progress: Progress,
) -> Measurement:
    device = find_device(device_name)
    sizes, models = [], []
    for folder in folders.values():
        record = read_json(folder.record, Record)
        model = find_model(record.run.model)
        sizes.append(model_size(model, len(record.classes)))
        reference = decode(template.read_bytes()) if template and model.uses_template else None
        models.append((load_trained(folder, device), reference))
        progress("counting FLOPs", len(sizes), len(folders))
    times = time_models(models, decode(image.read_bytes()), sizing, rounds, device, progress)
    return Measurement(
        code=measuring_code(),
        device=device_name,
        runtime=f"PyTorch fp32, batch 1, {sizing}",
        hardware=describe_hardware(device),
        costs={run: Cost(size, *latencies) for run, size, latencies in zip(folders, sizes, times, strict=True)},
    )

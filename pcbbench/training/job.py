"""Training a run into its folder: weights, history, predictions and the record."""

import platform
import shutil
import subprocess
from functools import partial
from importlib.metadata import version

import cv2
import torch
from ultralytics.utils.cpu import CPUInfo

from pcbbench.data.prepared import Pixels, Split
from pcbbench.files import sha256, write_json
from pcbbench.fingerprint import PACKAGE
from pcbbench.models.registry import find_model
from pcbbench.models.weights import starting_network
from pcbbench.progress import Progress
from pcbbench.runs.run import Record, Run
from pcbbench.runs.store import RunFolder
from pcbbench.training.device import training_dtype
from pcbbench.training.fit import fit, predictions
from pcbbench.training.state import save_tensors

LIBRARIES = ("pcbbench", "torch", "torchvision", "ultralytics", "timm", "numpy", "pycocotools")


def train(
    run: Run, folder: RunFolder, split: Split, coverage: str, pixels: Pixels, device: torch.device, progress: Progress
) -> None:
    build = partial(starting_network, find_model(run.model))
    model, tally = fit(run, build, split, pixels, folder.checkpoint, device, progress)
    save_tensors({name: tensor.cpu() for name, tensor in model.state_dict().items()}, folder.weights)
    write_json(folder.history, tally.history)
    for part, detections in predictions(model, split, pixels, device, progress).items():
        write_json(folder.predictions(part), detections, indent=-1)
    record = Record(
        run,
        dataset=split.spec.dataset,
        coverage=coverage,
        split=split.spec.split,
        classes=split.classes,
        sizing=split.spec.sizing,
        precision="bf16" if training_dtype(device) == torch.bfloat16 else "fp32",
        best_step=int(tally.best["step"]),
        seconds=round(tally.seconds, 1),
        hardware=describe_hardware(device),
        versions={"python": platform.python_version(), "opencv": cv2.__version__}
        | dict(zip(LIBRARIES, map(version, LIBRARIES), strict=True)),
        sha256={path.name: sha256(path.read_bytes()) for path in folder.recorded_files()},
        commit=source_commit(),
    )
    write_json(folder.record, record)
    folder.drop_unfinished_state()


def source_commit() -> str:
    if not (PACKAGE.parent / ".git").exists() or not shutil.which("git"):
        return ""

    def git(*arguments: str) -> str:
        return subprocess.run(["git", "-C", PACKAGE, *arguments], capture_output=True, text=True).stdout.strip()

    return git("rev-parse", "HEAD") + ("-dirty" if git("--no-optional-locks", "status", "--porcelain", ".") else "")


def describe_hardware(device: torch.device) -> str:
    threads = torch.get_num_threads()
    # Virtual machines give one name to several generations, which round differently.
    instructions = "AMX" if torch.cpu._is_amx_tile_supported() else torch.backends.cpu.get_cpu_capability()
    processor = f"{CPUInfo.name()} ({instructions}), {threads} thread{'s' * (threads > 1)}"
    return f"{torch.cuda.get_device_name(device)}; {processor}" if device.type == "cuda" else processor

"""Timing models at batch 1. They take turns, so that a machine's drift does not rank them."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import torch

from pcbbench.data.render import resized
from pcbbench.models.detector import Detector
from pcbbench.progress import Progress, silent
from pcbbench.runs.costs import Latency
from pcbbench.training.detect import network_input

WARM_UP_ROUNDS = 2


@torch.inference_mode()
def time_models(
    models: Sequence[Detector],
    original: np.ndarray,
    long_side: int,
    rounds: int,
    device: torch.device,
    progress: Progress = silent,
) -> list[tuple[Latency, Latency]]:
    """For each model: the network alone, and all the way from the decoded `original` to boxes."""

    def prepared() -> torch.Tensor:
        return network_input(resized(original, long_side), device)

    def one_turn(model: Detector) -> tuple[float, float]:
        return (
            _milliseconds(lambda: model(images), device),
            _milliseconds(lambda: model.predict(prepared())[0].cpu(), device),
        )

    images = prepared()
    times = []  # (rounds, models, 2)
    for _ in range(WARM_UP_ROUNDS + rounds):
        times.append([one_turn(model) for model in models])
        progress("timing", len(times), WARM_UP_ROUNDS + rounds)
    summary = np.percentile(times[WARM_UP_ROUNDS:], [50, 95], axis=0).transpose(1, 2, 0)
    return [(Latency(*network), Latency(*end_to_end)) for network, end_to_end in summary.tolist()]


def _milliseconds(work: Callable[[], object], device: torch.device) -> float:
    started = time.perf_counter()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return (time.perf_counter() - started) * 1000

"""Timing models at batch 1. They take turns, so that a machine's drift does not rank them."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import torch

from pcbbench.data.sizing import Sizing
from pcbbench.models.detector import Detector
from pcbbench.progress import Progress, silent
from pcbbench.runs.costs import Latency
from pcbbench.training.detect import find, network_input
from pcbbench.training.framing import as_seen

WARM_UP_ROUNDS = 2


@torch.inference_mode()
def time_models(
    models: Sequence[tuple[Detector, np.ndarray | None]],
    original: np.ndarray,
    sizing: Sizing,
    rounds: int,
    device: torch.device,
    progress: Progress = silent,
) -> list[tuple[Latency, Latency]]:
    """For each model and its template, if any: the network alone, and from the decoded `original` to boxes."""

    def one_turn(model: Detector, template: np.ndarray | None) -> tuple[float, float]:
        return (
            _milliseconds(lambda: model(images), device),
            _milliseconds(lambda: find(model, [as_seen(original, template, side)], sizing.tile, device), device),
        )

    side = sizing.side_for(*original.shape[1::-1])
    images = network_input(as_seen(original, None, side)[: sizing.tile, : sizing.tile], device)
    times = []  # (rounds, models, 2)
    for _ in range(WARM_UP_ROUNDS + rounds):
        times.append([one_turn(*model) for model in models])
        progress("timing", len(times), WARM_UP_ROUNDS + rounds)
    summary = np.percentile(times[WARM_UP_ROUNDS:], [50, 95], axis=0).transpose(1, 2, 0)
    return [(Latency(*network), Latency(*end_to_end)) for network, end_to_end in summary.tolist()]


def _milliseconds(work: Callable[[], object], device: torch.device) -> float:
    started = time.perf_counter()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return (time.perf_counter() - started) * 1000

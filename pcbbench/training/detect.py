"""Running a detector over samples. Validation, test and timing all take this one path."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from pcbbench.data.prepared import Pixels
from pcbbench.data.splits import Sample
from pcbbench.evaluation.coco import Detection
from pcbbench.models.detector import Detector, as_input
from pcbbench.progress import Progress, silent
from pcbbench.training.framing import original_corners, padded
from pcbbench.training.tiles import predict_tiled

GPU_BATCH = 16  # a CPU is fastest with single images


def place(model: Detector, device: torch.device) -> Detector:
    return model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def deployed(model: Detector, device: torch.device) -> Detector:
    """A fused copy, in fp32."""
    return place(copy.deepcopy(model).fuse(), device)


def network_input(pixels: np.ndarray, device: torch.device) -> Tensor:
    return as_input(torch.from_numpy(padded(pixels)).to(device))


@torch.inference_mode()
def find(model: Detector, images: Sequence[np.ndarray], tile: int | None, device: torch.device) -> list[np.ndarray]:
    """(detections, 6) for each of these images of one shape."""
    if tile:
        return [predict_tiled(image, tile, lambda part: find(model, [part], None, device)[0]) for image in images]
    batch = torch.cat([network_input(image, device) for image in images])
    return [rows.double().cpu().numpy() for rows in model.predict(batch)]


def detect(
    model: Detector, samples: Sequence[Sample], pixels: Pixels, device: torch.device, progress: Progress = silent
) -> list[Detection]:
    """A deployed model's detections, in the original images' pixels."""
    detections: list[Detection] = []
    for done, numbers in _batches(samples, GPU_BATCH if device.type == "cuda" else 1):
        images = [pixels[samples[number]] for number in numbers]
        for number, image, found in zip(numbers, images, find(model, images, pixels.sizing.tile, device), strict=True):
            corners = original_corners(found, image, samples[number].width, samples[number].height)
            boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).round(2)
            detections += [
                Detection(image_id=number + 1, category_id=int(label) + 1, bbox=box, score=round(score, 6))
                for box, (score, label) in zip(boxes.tolist(), found[:, 4:].tolist(), strict=True)
            ]
        progress("predicting", done, len(samples))
    return sorted(detections, key=lambda detection: detection["image_id"])


def _batches(samples: Sequence[Sample], size: int) -> Iterator[tuple[int, list[int]]]:
    """Indices of samples of one shape, with the count so far."""
    alike, done = defaultdict(list), 0
    for number, sample in enumerate(samples):
        alike[sample.width, sample.height].append(number)
    for numbers in alike.values():
        for start in range(0, len(numbers), size):
            batch = numbers[start : start + size]
            yield (done := done + len(batch)), batch

"""Running a detector over samples. Validation, test and timing all take this one path."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pcbbench.data.prepared import Pixels
from pcbbench.data.splits import Sample
from pcbbench.evaluation.coco import Detection
from pcbbench.models.detector import Detector, as_input
from pcbbench.progress import Progress, silent
from pcbbench.training.framing import original_corners, padded


def place(model: Detector, device: torch.device) -> Detector:
    return model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def deployed(model: Detector, device: torch.device) -> Detector:
    """A fused copy, in fp32."""
    return place(copy.deepcopy(model).fuse(), device)


def network_input(pixels: np.ndarray, device: torch.device) -> Tensor:
    return as_input(torch.from_numpy(padded(pixels)).to(device))


@torch.inference_mode()
def detect(
    model: Detector, samples: Sequence[Sample], pixels: Pixels, device: torch.device, progress: Progress = silent
) -> list[Detection]:
    """A deployed model's detections, in the original images' pixels."""
    detections = []
    for number, sample in enumerate(samples, 1):
        image = pixels[sample]
        found = model.predict(network_input(image, device))[0].double().cpu().numpy()
        corners = original_corners(found, image, sample.width, sample.height)
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).round(2)
        detections += [
            Detection(image_id=number, category_id=int(label) + 1, bbox=box, score=round(score, 6))
            for box, (score, label) in zip(boxes.tolist(), found[:, 4:].tolist(), strict=True)
        ]
        progress("predicting", number, len(samples))
    return detections

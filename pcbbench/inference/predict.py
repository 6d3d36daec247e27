"""From image files to their defects, on all cores."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from pcbbench.data.drawing import draw_box
from pcbbench.data.pictures import DRAWN, read_picture
from pcbbench.environment import cores
from pcbbench.errors import PcbbenchError
from pcbbench.files import write_bytes
from pcbbench.inference.deployment import Defect, Deployment
from pcbbench.progress import Progress, parallel_map

PIXELS_PER_ZOOM = 1000  # of the long side, for each step in the size of lines and letters


@dataclass(frozen=True)
class Finding:
    file: Path
    defects: list[Defect] = field(default_factory=list)
    error: str = ""  # why the file could not be read


def predict_files(
    deployment: Deployment, files: Sequence[Path], confidence: float, drawn_to: Path | None, progress: Progress
) -> list[Finding]:
    """Annotated pictures keep the files' names and the folders that tell them apart."""
    common = os.path.commonpath([file.resolve().parent for file in files])

    def inspect(file: Path) -> Finding:
        try:
            picture = read_picture(file, deployment.long_side)
        except (PcbbenchError, OSError) as error:
            return Finding(file, error=str(error))
        defects = deployment.defects(picture, confidence)
        if drawn_to:
            drawn = _annotated(read_picture(file).pixels, defects, deployment.record.classes)
            write_bytes(drawn_to / f"{file.resolve().relative_to(common)}{DRAWN}", drawn)
        return Finding(file, defects)

    return parallel_map(inspect, files, "predicting", progress, threads=2 * cores())  # half decode while half wait


def _annotated(image: np.ndarray, defects: Sequence[Defect], classes: Sequence[str]) -> bytes:
    picture = np.broadcast_to(image, (*image.shape[:2], 3)).copy()
    zoom = 1 + max(image.shape) // PIXELS_PER_ZOOM
    for label, score, corners in reversed(defects):
        draw_box(picture, corners, label, f"{classes[label]} {score:.2f}", zoom)
    return cv2.imencode(".jpg", picture)[1].tobytes()

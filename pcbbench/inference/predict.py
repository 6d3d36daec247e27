"""From image files to their defects, on all cores."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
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
    deployment: Deployment,
    files: Mapping[Path, Path | None],
    confidence: float,
    drawn_to: Path | None,
    progress: Progress,
) -> list[Finding]:
    """`files` has each image's template. Annotated pictures keep their names, and the folders that tell them apart."""
    common = os.path.commonpath([file.resolve().parent for file in files])
    side = None if deployment.sizing.scale else deployment.sizing.long_side
    read_template = lru_cache(maxsize=2)(partial(read_picture, needed_side=side))

    def inspect(file: Path) -> Finding:
        try:
            picture, template = read_picture(file, side), read_template(path) if (path := files[file]) else None
        except (PcbbenchError, OSError) as error:
            return Finding(file, error=str(error))
        defects = deployment.defects(picture, template, confidence)
        if drawn_to:
            drawn = _annotated(read_picture(file).pixels, defects, deployment.record.classes)
            write_bytes(drawn_to / f"{file.resolve().relative_to(common)}{DRAWN}", drawn)
        return Finding(file, defects)

    threads = 2 * cores() if side else 2  # half decode while half wait; boards that need tiles fill the memory
    return parallel_map(inspect, list(files), "predicting", progress, threads)


def _annotated(image: np.ndarray, defects: Sequence[Defect], classes: Sequence[str]) -> bytes:
    picture = np.broadcast_to(image, (*image.shape[:2], 3)).copy()
    zoom = 1 + max(image.shape) // PIXELS_PER_ZOOM
    for label, score, corners in reversed(defects):
        draw_box(picture, corners, label, f"{classes[label]} {score:.2f}", zoom)
    return cv2.imencode(".jpg", picture)[1].tobytes()

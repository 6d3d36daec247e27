"""Which detections hit a defect. Every score follows from this, without images, labels or torch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pcbbench.files import replacing

IOUS = np.linspace(0.5, 0.95, 10)


@dataclass(frozen=True)
class Matches:
    classes: np.ndarray  # (classes,) names
    originals: np.ndarray  # (images,) the name of the image that each is a version of
    defects: np.ndarray  # (images, classes) counts
    image: np.ndarray  # (detections,) index
    label: np.ndarray  # (detections,) index
    score: np.ndarray  # (detections,)
    hit: np.ndarray  # (detections, IOUS) booleans

    def save(self, path: Path) -> None:
        with replacing(path) as temporary:
            np.savez_compressed(temporary, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Matches":
        with np.load(path) as arrays:
            return cls(**arrays)

    def ranked(self, label: int) -> np.ndarray:
        """Indices of one class's detections, most confident first. Ties keep their order, as in pycocotools."""
        indices = np.flatnonzero(self.label == label)
        return indices[np.argsort(-self.score[indices], kind="stable")]

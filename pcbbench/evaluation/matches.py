"""Which detections hit a defect. Every score follows from this, without images, labels or torch."""

from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_BZIP2, ZipFile, ZipInfo

import numpy as np

from pcbbench.errors import PcbbenchError
from pcbbench.files import replacing

IOUS = np.linspace(0.5, 0.95, 10)
LOOSE_IOU = 0.33  # DeepPCB's own
FAULTS = ("class", "location", "duplicate", "background")  # why a detection is no hit at IoU 0.5
NO_FAULT = -1
SIZE_EDGES = (16, 32, 64)  # px: the root of a box's area, with the image's long side at 640 px
SIZES = ("below 16 px", "16 to 32 px", "32 to 64 px", "64 px and more")


@dataclass(frozen=True)
class Matches:
    truth: np.ndarray  # () `truth_id` of the images
    classes: np.ndarray  # (classes,) names
    originals: np.ndarray  # (images,) the name of the image that each is a version of
    sized_defects: np.ndarray  # (images, classes, SIZES) counts
    image: np.ndarray  # (detections,) index
    label: np.ndarray  # (detections,) index
    score: np.ndarray  # (detections,)
    hit: np.ndarray  # (detections, IOUS) booleans
    loose_hit: np.ndarray  # (detections,) at LOOSE_IOU
    fault: np.ndarray  # (detections,) index into FAULTS
    size: np.ndarray  # (detections,) index into SIZES: of the defect that it hit at IoU 0.5, or else its own

    def save(self, path: Path) -> None:
        """As NumPy's own archive, but a third smaller than its deflating makes it."""
        with replacing(path) as temporary, ZipFile(temporary, "w") as archive:
            for name, array in vars(self).items():
                np.save(content := BytesIO(), array)
                archive.writestr(ZipInfo(f"{name}.npy"), content.getvalue(), ZIP_BZIP2)  # dated 1980, so it repeats

    @classmethod
    def load(cls, path: Path) -> Matches:
        try:
            with np.load(path) as arrays:
                return cls(**arrays)
        except Exception as error:  # zip, bz2 and numpy each raise their own
            raise PcbbenchError(f"{path} cannot be read ({error}); `pcbbench run-all` scores the run again") from error

    @property
    def defects(self) -> np.ndarray:
        """(images, classes) counts."""
        return self.sized_defects.sum(axis=2)

    @property
    def present(self) -> list[int]:
        """The classes that have defects. The others have no scores."""
        return np.flatnonzero(self.defects.any(axis=0)).tolist()

    @property
    def sources(self) -> np.ndarray:
        """(images,): the index of each one's original, in the order of their names."""
        return np.unique(self.originals, return_inverse=True)[1]

    def ranked(self, label: int) -> np.ndarray:
        """Indices of one class's detections, most confident first. Ties keep their order, as in pycocotools."""
        indices = np.flatnonzero(self.label == label)
        return indices[np.argsort(-self.score[indices], kind="stable")]

    def of_size(self, size: int) -> Matches:
        kept = self.size == size
        names = ("image", "label", "score", "hit", "loose_hit", "fault", "size")
        defects = self.sized_defects * (np.arange(len(SIZES)) == size)
        return replace(self, sized_defects=defects, **{name: getattr(self, name)[kept] for name in names})

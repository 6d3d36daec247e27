"""Into a network's frame, and out of it. Every runtime shares this, so it needs no torch."""

import numpy as np

from pcbbench.data.render import FILL, resized
from pcbbench.data.template import with_template

STRIDE = 32


def padded(pixels: np.ndarray) -> np.ndarray:
    """Grey or BGR to a BGR batch of one, padded at the right and bottom to whole strides."""
    height, width = pixels.shape[:2]
    batch = np.full((1, height + -height % STRIDE, width + -width % STRIDE, 3), FILL, np.uint8)
    batch[0, :height, :width] = pixels
    return batch


def original_corners(found: np.ndarray, pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """(detections, 4): the boxes found in `pixels`, in the original of this size that they were resized from."""
    size = np.array([width, height])
    return (found[:, :4].reshape(-1, 2, 2) * size / pixels.shape[1::-1]).clip(0, size).reshape(-1, 4)


def as_seen(image: np.ndarray, template: np.ndarray | None, long_side: int) -> np.ndarray:
    """A decoded image as training prepared its samples."""
    return resized(image if template is None else with_template(image, template, long_side), long_side)

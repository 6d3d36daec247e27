"""Turning an original into the pixels that a network sees."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from pcbbench.data.augment import Change

FILL = 114  # the grey of everything outside the image
OVERSAMPLING = 2  # copies are warped at this multiple of the final size, so they stay as sharp as their original


def decode(content: bytes) -> np.ndarray:
    """Height x width x channels, either grey or BGR. HRIPCB's labels fit its pixels as they are stored."""
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise ValueError("not an image")
    return np.atleast_3d(pixels)


def fitted_size(width: int, height: int, long_side: int) -> tuple[int, int]:
    scale = long_side / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def render(
    original: np.ndarray, changes: Iterable[Change], long_side: int, full_size: tuple[int, int] | None = None
) -> Iterator[np.ndarray]:
    """Each version of an image, with its long side at `long_side`. Give `full_size` if it has been resized."""
    width, height = full_size or original.shape[1::-1]
    size = fitted_size(width, height, long_side)
    large = max(original.shape[:2]) >= OVERSAMPLING * long_side
    working = resize(original, (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING)) if large else original
    for change in changes:
        pixels = resize(_warp(working, change, width, height), size)
        if change.gain != 1:
            pixels = np.atleast_3d(cv2.convertScaleAbs(pixels, alpha=change.gain))
        for patch in change.patches:
            x1, y1, x2, y2 = (round(edge * size[0] / width) for edge in patch)
            pixels[y1:y2, x1:x2] = FILL
        if change.noise:
            noise = np.random.default_rng(change.noise_seed).standard_normal(pixels.shape, np.float32)
            pixels = (pixels + noise * (255 * change.noise)).round().clip(0, 255).astype(np.uint8)
        yield pixels


def resized(original: np.ndarray, long_side: int) -> np.ndarray:
    return next(render(original, [Change()], long_side))


def resize(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    shrinking = size[0] < pixels.shape[1]
    return np.atleast_3d(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR))


def _warp(pixels: np.ndarray, change: Change, width: int, height: int) -> np.ndarray:
    if change.matrix == Change().matrix:
        return pixels
    rows, columns = pixels.shape[:2]
    # Boxes count from a pixel's corner, OpenCV from its centre.
    to_working = np.array([[columns / width, 0, -0.5], [0, rows / height, -0.5], [0, 0, 1]])
    matrix = to_working @ np.array([*change.matrix, 0, 0, 1]).reshape(3, 3) @ np.linalg.inv(to_working)
    return cv2.warpAffine(pixels, matrix[:2], (columns, rows), borderValue=(FILL, FILL, FILL))

"""An image against its defect-free template: three channels, which any network takes as it would a colour image."""

import cv2
import numpy as np

from pcbbench.data.render import fitted_size, resize

ROUGH_SIDE = 256  # px: the long side at which the template is aligned
CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4)
LEAST_GAIN = 0.03  # of the mismatch; for less, the template is not moved, which would blur it


def with_template(image: np.ndarray, template: np.ndarray, long_side: int) -> np.ndarray:
    """Grey image, aligned grey template, and their absolute difference, with the long side at `long_side` at most."""
    size = fitted_size(image.shape[1], image.shape[0], min(long_side, max(image.shape[:2])))
    image, template = (_grey(resize(each, size)) for each in (image, template))
    template = _lit_like(_aligned(template, image), image)
    return cv2.merge([image, template, cv2.absdiff(image, template)])


def _grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) if pixels.shape[2] == 3 else pixels[..., 0]


def _aligned(template: np.ndarray, image: np.ndarray) -> np.ndarray:
    """A shift by phase correlation, refined to a shift and a turn by correlation coefficient."""
    factor = max(1, round(max(image.shape) / ROUGH_SIDE))
    small, moving = (_rough(each, factor) for each in (image, template))
    (x, y), _ = cv2.phaseCorrelate(small.copy(), moving.copy())
    candidates = [np.eye(2, 3, dtype=np.float32), np.array([[1, 0, x], [0, 1, y]], np.float32)]
    start = min(candidates, key=lambda matrix: _mismatch(small, moving, matrix))
    try:
        matrix = cv2.findTransformECC(small, moving, start.copy(), cv2.MOTION_EUCLIDEAN, CRITERIA)[1]
    except cv2.error:  # on a blank image it does not converge
        matrix = start
    if _mismatch(small, moving, matrix) >= (1 - LEAST_GAIN) * _mismatch(small, moving, candidates[0]):
        return template
    centre = np.full(2, (factor - 1) / 2)  # of the first rough pixel
    matrix[:, 2] = factor * matrix[:, 2] + centre - matrix[:, :2] @ centre
    return _warped(template, matrix)


def _rough(pixels: np.ndarray, factor: int) -> np.ndarray:
    height, width = (max(side // factor, 2) for side in pixels.shape)
    small = cv2.resize(pixels[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA)
    mean, spread = cv2.meanStdDev(small)
    return (small.astype(np.float32) - mean.item()) / (spread.item() + 1)


def _mismatch(image: np.ndarray, template: np.ndarray, matrix: np.ndarray) -> float:
    return cv2.norm(image, _warped(template, matrix), cv2.NORM_L2SQR)


def _warped(pixels: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, matrix, pixels.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _lit_like(template: np.ndarray, image: np.ndarray) -> np.ndarray:
    """With the image's mean and contrast."""
    (mean, spread), (wanted_mean, wanted_spread) = (np.ravel(cv2.meanStdDev(each)) for each in (template, image))
    levels = (np.arange(256) - mean) * (wanted_spread + 1) / (spread + 1) + wanted_mean
    return cv2.LUT(template, levels.round().clip(0, 255).astype(np.uint8))

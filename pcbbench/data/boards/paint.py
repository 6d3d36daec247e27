"""From a map of materials to something like a photograph."""

import cv2
import numpy as np

from pcbbench.data.boards.layout import Material

COLOURS = {  # BGR
    Material.BARE: (34, 72, 14),
    Material.TRACE: (74, 158, 58),
    Material.PAD: (178, 192, 198),
    Material.HOLE: (20, 24, 20),
    Material.SILKSCREEN: (215, 228, 220),
}
TINT = 0.06  # largest change of a channel
TEXTURES = ((3, 0.12), (40, 0.025), (160, 0.035))  # cells per side, largest change: lighting, mottled mask, grain
BLUR = 0.7  # of the lens: standard deviation in pixels


def paint(materials: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Height x width x 3, BGR."""
    palette = np.array([COLOURS[material] for material in Material]) * rng.uniform(1 - TINT, 1 + TINT, 3)
    pixels = cv2.GaussianBlur(palette.astype(np.uint8).take(materials, axis=0), (5, 5), BLUR)
    light = np.ones(materials.shape, np.float32)
    for cells, change in TEXTURES:
        light += cv2.resize(rng.uniform(-change, change, (cells, cells)).astype(np.float32), materials.shape[::-1])
    return cv2.multiply(pixels, cv2.merge([light] * 3), dtype=cv2.CV_8U)

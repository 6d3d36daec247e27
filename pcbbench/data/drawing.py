"""Boxes drawn on an image."""

from collections.abc import Sequence

import cv2
import numpy as np

# Okabe and Ito's colour-blind-safe palette, as BGR, without its green and black, which boards would hide.
COLOURS = ((0, 159, 230), (233, 180, 86), (66, 228, 240), (167, 121, 204), (0, 94, 213), (178, 114, 0))
BLACK = (0, 0, 0)
FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.45


def draw_box(image: np.ndarray, corners: Sequence[float], label: int, text: str, zoom: int = 1) -> None:
    """In place, and outside the box, to hide none of it. `zoom` enlarges lines and letters."""
    x1, y1, x2, y2 = map(round, corners)
    colour, line = COLOURS[label % len(COLOURS)], 2 * zoom
    cv2.rectangle(image, (x1 - line, y1 - line), (x2 + line, y2 + line), colour, line)
    (width, height), descent = cv2.getTextSize(text, FONT, FONT_SCALE * zoom, zoom)
    left, above = max(0, min(x1 - line, image.shape[1] - width)), y1 - height - descent - line
    top = above if above > 0 else y2 + line
    cv2.rectangle(image, (left, top), (left + width, top + height + descent), colour, cv2.FILLED)
    cv2.putText(image, text, (left, top + height), FONT, FONT_SCALE * zoom, BLACK, zoom, cv2.LINE_AA)

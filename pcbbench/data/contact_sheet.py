"""One picture of a few training samples, to check by eye that boxes follow their defects."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from pcbbench.data.prepared import Pixels, Split, scaled_boxes
from pcbbench.data.render import fitted_size
from pcbbench.data.splits import Sample
from pcbbench.files import write_bytes

ROWS, PLAIN_COLUMNS = 3, 4  # an expanded split has a column for each version instead
TILE, GAP, CAPTION = 640, 8, 24  # pixels
# Okabe and Ito's colour-blind-safe palette, as BGR, without its green and black, which boards would hide.
COLOURS = ((0, 159, 230), (233, 180, 86), (66, 228, 240), (167, 121, 204), (0, 94, 213), (178, 114, 0))
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.45


def write_contact_sheet(split: Split, pixels: Pixels, path: Path) -> None:
    """Draw training originals, each beside its copies. The suffix of `path` chooses JPEG or PNG."""
    rows = [[_tile(sample, pixels[sample], split.classes) for sample in row] for row in _rows(split.parts["train"])]
    tops = np.cumsum([GAP, *(max(tile.shape[0] for tile in row) + GAP for row in rows)])
    sheet = np.full((tops[-1], GAP + max(map(len, rows)) * (TILE + GAP), 3), 255, np.uint8)
    for top, row in zip(tops, rows, strict=False):
        for column, tile in enumerate(row):
            left = GAP + column * (TILE + GAP)
            sheet[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    write_bytes(path, cv2.imencode(path.suffix, sheet)[1].tobytes())


def _rows(samples: Sequence[Sample]) -> list[list[Sample]]:
    versions = defaultdict(list)
    for sample in samples:
        versions[sample.original].append(sample)
    if len(versions) == len(samples):
        shown = list(samples[: ROWS * PLAIN_COLUMNS])
        return [shown[start : start + PLAIN_COLUMNS] for start in range(0, len(shown), PLAIN_COLUMNS)]
    # The `published` split scatters an image's versions over all parts: show the fullest sets.
    fullest = sorted(versions.values(), key=len, reverse=True)[:ROWS]
    return [sorted(row, key=lambda sample: sample.name) for row in fullest]


def _tile(sample: Sample, pixels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    tile = cv2.resize(np.ascontiguousarray(pixels), fitted_size(sample.width, sample.height, TILE))
    for label, x1, y1, x2, y2 in scaled_boxes(sample, tile).round().astype(int).tolist():
        colour = COLOURS[label % len(COLOURS)]
        cv2.rectangle(tile, (x1 - 2, y1 - 2), (x2 + 1, y2 + 1), colour, 2)  # outside the box, to hide none of it
        (width, height), descent = cv2.getTextSize(classes[label], FONT, FONT_SCALE, 1)
        left = max(0, min(x1 - 3, tile.shape[1] - width))
        top = y1 - height - descent - 3 if y1 > height + descent + 3 else y2 + 2
        cv2.rectangle(tile, (left, top), (left + width, top + height + descent), colour, cv2.FILLED)
        cv2.putText(tile, classes[label], (left, top + height), FONT, FONT_SCALE, BLACK, 1, cv2.LINE_AA)
    tile = cv2.copyMakeBorder(tile, CAPTION, 0, 0, 0, cv2.BORDER_CONSTANT, value=WHITE)
    cv2.putText(tile, sample.name, (0, CAPTION - 7), FONT, FONT_SCALE, BLACK, 1, cv2.LINE_AA)
    return tile

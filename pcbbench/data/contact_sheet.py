"""One picture of a few training samples, to check by eye that boxes follow their defects."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from pcbbench.data.augment import Change
from pcbbench.data.dataset import Image
from pcbbench.data.drawing import BLACK, FONT, FONT_SCALE, draw_box
from pcbbench.data.prepared import Pixels, Split, scaled_boxes
from pcbbench.data.render import fitted_size, resize
from pcbbench.data.splits import Sample
from pcbbench.files import write_bytes

ROWS, PLAIN_COLUMNS = 3, 4  # an expanded split has a column for each version instead
TILE, GAP, CAPTION = 640, 8, 24  # pixels
WHITE = (255, 255, 255)


def write_contact_sheet(split: Split, pixels: Pixels, path: Path) -> None:
    """Draw training originals, each beside its copies. The suffix of `path` chooses JPEG or PNG."""
    rows = _rows(split.parts["train"])
    _write([[_tile(sample, pixels[sample], split.classes) for sample in row] for row in rows], path)


def write_originals_sheet(
    images: Sequence[Image], classes: Sequence[str], read: Callable[[Image], np.ndarray], path: Path
) -> None:
    """Draw images from all over a dataset."""
    shown = images[:: max(len(images) // (ROWS * PLAIN_COLUMNS), 1)][: ROWS * PLAIN_COLUMNS]
    tiles = [_tile(image, read(image), classes) for image in shown]
    _write([tiles[start : start + PLAIN_COLUMNS] for start in range(0, len(tiles), PLAIN_COLUMNS)], path)


def _write(rows: Sequence[Sequence[np.ndarray]], path: Path) -> None:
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
    if all(sample.change == Change() for sample in samples):
        shown = list(samples[: ROWS * PLAIN_COLUMNS])
        return [shown[start : start + PLAIN_COLUMNS] for start in range(0, len(shown), PLAIN_COLUMNS)]
    # The `published` split scatters an image's versions over all parts: show the fullest sets.
    fullest = sorted(versions.values(), key=len, reverse=True)[:ROWS]
    return [sorted(row, key=lambda sample: sample.name) for row in fullest]


def _tile(sample: Sample | Image, pixels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    small = resize(np.ascontiguousarray(pixels), fitted_size(sample.width, sample.height, TILE))
    tile = np.broadcast_to(small, (*small.shape[:2], 3)).copy()
    for label, *corners in scaled_boxes(sample, tile).tolist():
        draw_box(tile, corners, int(label), classes[int(label)])
    tile = cv2.copyMakeBorder(tile, CAPTION, 0, 0, 0, cv2.BORDER_CONSTANT, value=WHITE)
    cv2.putText(tile, sample.name, (0, CAPTION - 7), FONT, FONT_SCALE, BLACK, 1, cv2.LINE_AA)
    return tile

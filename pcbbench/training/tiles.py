"""Predicting a large image in overlapping tiles. Every runtime shares this, so it needs no torch."""

import math
from collections.abc import Callable

import numpy as np

OVERLAP = 128  # px at least: a defect up to this size lies whole in some tile
EDGE = 3  # px: a box this near to a seam may have been cut by it
SAME = 0.5  # of the smaller box, within the strip that both tiles see
WEAKEST_PART = 0.25  # of a cut box's score: a weaker one does not extend it
MOST_DETECTIONS = 3000


def predict_tiled(pixels: np.ndarray, side: int, predict: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """`predict` gives a tile's (detections, 6), and so does this for the image. It holds one tile at a time."""
    size = np.array(pixels.shape[1::-1])
    kept, seen_in = np.zeros((0, 6)), np.zeros((0, 4))  # boxes, and the hull of the tiles that each came from
    for top, left in ((top, left) for top in _starts(size[1], side) for left in _starts(size[0], side)):
        window = np.array([left, top, *np.minimum([left + side, top + side], size)], float)
        found = predict(pixels[top : top + side, left : left + side]).astype(float)
        found[:, :4] = (found[:, :4] + np.tile(window[:2], 2)).clip(np.tile(window[:2], 2), np.tile(window[2:], 2))
        found = found[np.argsort(-found[:, 4], kind="stable")]
        near = np.flatnonzero(((kept[:, 2:4] > window[:2]) & (kept[:, :2] < window[2:])).all(axis=1))
        is_new = np.ones(len(found), bool)
        for index in near[np.argsort(-kept[near, 4], kind="stable")]:
            twins = is_new & _is_same(kept[index], seen_in[index], found, window)
            if twins.any():
                is_new[twin := twins.argmax()] = False
                kept[index], seen_in[index] = _merged((kept[index], seen_in[index]), (found[twin], window), size)
        kept, seen_in = np.vstack([kept, found[is_new]]), np.vstack([seen_in, np.tile(window, (is_new.sum(), 1))])
        best = np.argsort(-kept[:, 4], kind="stable")[:MOST_DETECTIONS]
        kept, seen_in = kept[best], seen_in[best]
    return kept


def _starts(length: int, side: int) -> list[int]:
    count = 1 + max(math.ceil((length - side) / (side - min(OVERLAP, side // 2))), 0)
    return np.linspace(0, max(length - side, 0), count).round().astype(int).tolist()


def _is_same(box: np.ndarray, its_window: np.ndarray, others: np.ndarray, window: np.ndarray) -> np.ndarray:
    one, rest = _within(box[:4], window), _within(others[:, :4], its_window)
    shared, smaller = _area(_within(rest, one)), np.minimum(_area(one), _area(rest))
    return (others[:, 5] == box[5]) & (shared > SAME * smaller)


def _merged(
    a: tuple[np.ndarray, np.ndarray], b: tuple[np.ndarray, np.ndarray], size: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The surer box; if a seam cut it, together with the other."""
    (box, window), (other, other_window) = sorted((a, b), key=lambda pair: -pair[0][4])
    is_cut = ((abs(box[:4] - window) < EDGE) & (window != [0, 0, *size])).any()
    corners = _hull(box[:4], other[:4]) if is_cut and other[4] >= WEAKEST_PART * box[4] else box[:4]
    return np.append(corners, box[4:]), _hull(window, other_window)


def _within(boxes: np.ndarray, window: np.ndarray) -> np.ndarray:
    return boxes.clip(np.tile(window[:2], 2), np.tile(window[2:], 2))


def _hull(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.append(np.minimum(a[:2], b[:2]), np.maximum(a[2:], b[2:]))


def _area(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] - boxes[..., :2]).prod(axis=-1)

"""Each paper's expansion of an image into six versions. A copy depends on nothing but its image's name."""

import itertools
import math
import random
from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from pcbbench.data.dataset import Box, Image

Operation = Literal["shift", "mirror", "rotate", "crop", "brightness", "occlusion", "noise"]

COPIES = 5  # with the original, 693 images become 4,158
MAX_SHIFT = 0.1  # of the side
MAX_ANGLE = 15.0  # degrees
NOISE = 0.01  # standard deviation, of full scale
SMALLEST_CROP = 0.8  # of the side
MAX_BRIGHTNESS_CHANGE = 0.3
PATCHES, PATCH_SIDE = 4, 0.06  # of the image's long side
LEAST_VISIBLE = 0.5  # a box with less of its area in view is dropped


class Change(Struct, frozen=True):
    """How a copy is made from its original. Lengths are in the original's pixels, whose size the copy keeps."""

    matrix: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)  # affine, 2 x 3
    gain: float = 1.0
    patches: tuple[tuple[int, int, int, int], ...] = ()  # covered after the warp: x1, y1, x2, y2
    noise: float = 0.0
    noise_seed: int = 0


def draw_copies(image: Image, operations: Sequence[Operation]) -> list[tuple[Change, tuple[Box, ...]]]:
    """Five copies with their boxes, each made by a different random subset of `operations`."""
    rng = random.Random(f"{image.name} {' '.join(operations)}")
    subsets = [subset for size in range(len(operations)) for subset in itertools.combinations(operations, size + 1)]
    return [_draw_copy(image, subset, rng) for subset in rng.sample(subsets, COPIES)]


def move_boxes(boxes: np.ndarray, matrix: np.ndarray, width: float, height: float) -> np.ndarray:
    """Carry (n, 5) boxes through a 2 x 3 affine map into a frame, clipping them and dropping those mostly outside."""
    corners = boxes[:, [1, 2, 3, 2, 1, 4, 3, 4]].reshape(-1, 4, 2) @ matrix[:, :2].T + matrix[:, 2]
    low, high = corners.min(axis=1), corners.max(axis=1)
    inside_low, inside_high = low.clip(0, (width, height)), high.clip(0, (width, height))
    visible = (inside_high - inside_low).prod(axis=1) >= LEAST_VISIBLE * (high - low).prod(axis=1)
    return np.column_stack([boxes[:, 0], inside_low, inside_high])[visible]


def _draw_copy(image: Image, operations: Sequence[Operation], rng: random.Random) -> tuple[Change, tuple[Box, ...]]:
    matrix = _draw_matrix(image.width, image.height, operations, rng)
    moved = move_boxes(np.array(image.boxes).reshape(-1, 5), matrix, image.width, image.height)
    boxes = tuple(Box(int(label), *edges) for label, *edges in moved.round(2).tolist())
    change = Change(
        matrix=tuple(matrix.ravel().tolist()),
        gain=1 + rng.uniform(-1, 1) * MAX_BRIGHTNESS_CHANGE if "brightness" in operations else 1.0,
        patches=_draw_patches(image.width, image.height, boxes, rng) if "occlusion" in operations else (),
        noise=NOISE if "noise" in operations else 0.0,
        noise_seed=rng.getrandbits(32),
    )
    return change, boxes


def _draw_matrix(width: int, height: int, operations: Sequence[Operation], rng: random.Random) -> np.ndarray:
    size = np.array([width, height])
    linear, offset = np.eye(2), np.zeros(2)  # about the centre
    if "mirror" in operations:
        linear = np.diag(rng.choice([(-1.0, 1.0), (1.0, -1.0)]))
    if "rotate" in operations:
        angle = math.radians(rng.uniform(-MAX_ANGLE, MAX_ANGLE))
        linear = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]) @ linear
    if "crop" in operations:
        zoom = 1 / rng.uniform(SMALLEST_CROP, 1)
        linear = zoom * linear
        offset += (zoom - 1) / 2 * size * [rng.uniform(-1, 1), rng.uniform(-1, 1)]
    if "shift" in operations:
        offset += MAX_SHIFT * size * [rng.uniform(-1, 1), rng.uniform(-1, 1)]
    # Rounding hides the last bits, in which maths libraries differ; adding zero turns -0.0 into 0.0.
    return np.column_stack([linear, size / 2 + offset - linear @ size / 2]).round(6) + 0.0


def _draw_patches(
    width: int, height: int, boxes: Sequence[Box], rng: random.Random
) -> tuple[tuple[int, int, int, int], ...]:
    """Squares that touch no defect: a hidden defect would keep a label that nothing in the image supports."""
    side = round(PATCH_SIDE * max(width, height))
    corners = [(int(rng.random() * (width - side)), int(rng.random() * (height - side))) for _ in range(PATCHES)]
    return tuple(
        (x, y, x + side, y + side)
        for x, y in corners
        if not any(x < box.x2 and box.x1 < x + side and y < box.y2 and box.y1 < y + side for box in boxes)
    )

"""The six defects. Each is proposed at random, and kept only where it is physically what its name says."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from pcbbench.data.boards.layout import HOLE_RADIUS, PAD_RADIUS, SIDE, TRACE_RADIUS, Layout, Material
from pcbbench.data.dataset import Box

MARGIN = 4  # pixels of context in a box, and the least gap between a defect and copper that it must not touch
SMALLEST_BOX, LARGEST_BOX = 18, 30  # pixels
WINDOW = 48  # side of the square in which a defect is judged
ATTEMPTS = 5000

Outline = np.ndarray  # (n, 2): x and y of a convex polygon


@dataclass(frozen=True)
class _Kind:
    propose: Callable[[Layout, random.Random], Outline]
    before: Material  # what it replaces,
    after: Material  # and with what
    conductors: int  # how many it touches
    margin: int = MARGIN


def add_defects(layout: Layout, rng: random.Random) -> tuple[np.ndarray, tuple[Box, ...]]:
    """The layout's materials with one defect of each class, and their boxes, which do not overlap."""
    materials = layout.materials.copy()
    _, conductors = cv2.connectedComponents(cv2.inRange(materials, np.array(Material.TRACE), np.array(Material.HOLE)))
    boxes: list[Box] = []
    for name in sorted(KINDS, key=lambda name: -KINDS[name].conductors):  # shorts have the fewest places, so go first
        for _ in range(ATTEMPTS):
            if box := _try_defect(name, KINDS[name].propose(layout, rng), materials, conductors, boxes):
                boxes.append(box)
                break
        else:
            raise RuntimeError(f"the layout has no room for a {name}")
    return materials, tuple(sorted(boxes))


def _try_defect(
    name: str, outline: Outline, materials: np.ndarray, conductors: np.ndarray, taken: list[Box]
) -> Box | None:
    """Draw the defect into `materials` if it fits there."""
    kind = KINDS[name]
    corner = (outline.mean(axis=0).round().astype(int) - WINDOW // 2).clip(0, SIDE - WINDOW)
    window = np.s_[corner[1] : corner[1] + WINDOW, corner[0] : corner[0] + WINDOW]
    shape = np.zeros((WINDOW, WINDOW), np.uint8)
    cv2.fillConvexPoly(shape, (outline - corner).round().astype(np.int32), 1)
    near = cv2.dilate(shape, np.ones((2 * MARGIN + 1,) * 2, np.uint8)) > 0
    if kind.before != Material.HOLE and materials[window][near].max(initial=0) > Material.TRACE:
        return None
    if any(len(set(conductors[window][area].tolist()) - {0}) != kind.conductors for area in (shape > 0, near)):
        return None
    changed = (shape > 0) & (materials[window] == kind.before)
    pieces = cv2.connectedComponentsWithStats(changed.astype(np.uint8))[2][1:]
    if len(pieces) != 1:  # a short that overshoots would leave an unlabelled spur
        return None
    x, y, width, height, _area = pieces[0]
    size = np.array([width, height])
    centre, half = corner + (x, y) + size / 2, np.maximum(size + 2 * kind.margin, SMALLEST_BOX) / 2
    box = Box(CLASSES.index(name), *(centre - half).tolist(), *(centre + half).tolist())
    if min(box[1:]) < 0 or max(box[1:]) > SIDE or 2 * half.max() > LARGEST_BOX:
        return None
    if any(box.x1 < other.x2 and other.x1 < box.x2 and box.y1 < other.y2 and other.y1 < box.y2 for other in taken):
        return None
    materials[window][changed] = kind.after
    return box


def _on_trace(layout: Layout, rng: random.Random, shape: list[tuple[float, float]] | np.ndarray) -> Outline:
    """Put a shape on a straight piece of a trace: its x along the centre line, its y towards either side."""
    trace = rng.choices(layout.traces, weights=[len(trace) for trace in layout.traces])[0]
    index = rng.randrange(len(trace) - 1)
    step = trace[index + 1] - trace[index]
    along = step / np.linalg.norm(step)
    across = rng.choice((-1, 1)) * along[::-1] * (-1, 1)
    return trace[index] + rng.uniform(0.35, 0.65) * step + np.array(shape) @ [along, across]


def _ellipse(half_width: float, half_height: float) -> Outline:
    angles = np.arange(16) * np.pi / 8
    return np.column_stack([half_width * np.cos(angles), half_height * np.sin(angles)])


def _missing_hole(layout: Layout, rng: random.Random) -> Outline:
    return rng.choice(layout.holes) + _ellipse(HOLE_RADIUS + 2, HOLE_RADIUS + 2)


def _mouse_bite(layout: Layout, rng: random.Random) -> Outline:
    return _on_trace(layout, rng, _ellipse(rng.uniform(5, 7), TRACE_RADIUS + 1.5) + np.array([0, TRACE_RADIUS + 1]))


def _open_circuit(layout: Layout, rng: random.Random) -> Outline:
    gap, slant, reach = rng.uniform(3, 5), rng.uniform(-1.5, 1.5), TRACE_RADIUS + 2
    return _on_trace(
        layout, rng, [(slant - gap, reach), (slant + gap, reach), (gap - slant, -reach), (-gap - slant, -reach)]
    )


def _short(layout: Layout, rng: random.Random) -> Outline:
    half, slant, reach = rng.uniform(2.5, 4), rng.uniform(-3, 3), rng.uniform(14, 26)
    return _on_trace(layout, rng, [(-half, 0), (half, 0), (slant + half, reach), (slant - half, reach)])


def _spur(layout: Layout, rng: random.Random) -> Outline:
    base, lean, tip = rng.uniform(6, 8), rng.uniform(-3, 3), TRACE_RADIUS + rng.uniform(8, 11)
    return _on_trace(layout, rng, [(-base, 2), (base, 2), (lean + 1, tip), (lean - 1, tip)])


def _spurious_copper(layout: Layout, rng: random.Random) -> Outline:
    angle = rng.uniform(0, np.pi)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    centre = np.array([rng.uniform(LARGEST_BOX / 2, SIDE - LARGEST_BOX / 2) for _ in range(2)])
    return centre + _ellipse(rng.uniform(7, 10), rng.uniform(4, 6)) @ turn


KINDS = {
    "missing_hole": _Kind(_missing_hole, Material.HOLE, Material.PAD, 1, margin=PAD_RADIUS - HOLE_RADIUS + 2),
    "mouse_bite": _Kind(_mouse_bite, Material.TRACE, Material.BARE, 1),
    "open_circuit": _Kind(_open_circuit, Material.TRACE, Material.BARE, 1),
    "short": _Kind(_short, Material.BARE, Material.TRACE, 2),
    "spur": _Kind(_spur, Material.BARE, Material.TRACE, 1),
    "spurious_copper": _Kind(_spurious_copper, Material.BARE, Material.TRACE, 0),
}
CLASSES = tuple(KINDS)  # HRIPCB's, in its order

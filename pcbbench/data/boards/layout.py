"""A defect-free board: footprints placed at random, then joined by traces."""

import itertools
import math
import random
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from pcbbench.data.boards.routing import Grid, Node

SIDE = 320  # pixels, as are all lengths here
PITCH = 20  # of the routing grid
TRACE_RADIUS, PAD_RADIUS, HOLE_RADIUS = 4, 10, 5
LAND = (5, 9)  # half the width and half the length of a surface-mount pad
NODES = SIDE // PITCH
PLACING_ATTEMPTS = 50
ROUTING_ATTEMPTS = 4  # partners tried for each pin
NEAREST_PARTNER = 4  # grid steps; shorter traces leave no room for a defect
VIA_PAIRS = 3
FEWEST_TRACES = 6
FEWEST_NEIGHBOURS = 8  # places where two traces run side by side, as a short needs


class Material(IntEnum):
    """What the camera sees. Bare board and traces lie under the solder mask."""

    BARE = 0
    TRACE = 1
    PAD = 2
    HOLE = 3
    SILKSCREEN = 4


@dataclass(frozen=True)
class Layout:
    materials: np.ndarray  # SIDE x SIDE
    traces: list[np.ndarray]  # each (n, 2): x and y of its grid nodes, from pad to pad
    holes: list[np.ndarray]  # each (2,): x and y


@dataclass(frozen=True)
class _Footprint:
    prefix: str  # of the reference printed between its rows
    pins: int  # in a row
    rows: tuple[int, ...]  # offsets in grid steps
    drilled: bool


def draw_layout(rng: random.Random) -> Layout:
    """A board that is busy enough to have room for every defect."""
    while True:
        layout = _draw_candidate(rng)
        pairs = itertools.combinations((trace[2:-2] for trace in layout.traces), 2)  # the ends lie too near to pads
        neighbours = sum((abs(one[:, None] - other).sum(axis=2) == PITCH).sum() for one, other in pairs)
        if len(layout.traces) >= FEWEST_TRACES and neighbours >= FEWEST_NEIGHBOURS:
            return layout


def _draw_candidate(rng: random.Random) -> Layout:
    layout, grid = Layout(np.zeros((SIDE, SIDE), np.uint8), [], []), Grid(NODES)
    footprints = [
        _Footprint("U", rng.randint(4, 5), (0, 3), drilled=False),
        _Footprint("U", rng.randint(2, 3), (0, 3), drilled=True),
        _Footprint("J", rng.randint(3, 5), (0,), drilled=True),
        _Footprint("R", 1, (0, 3), drilled=True),
        _Footprint("C", 1, (0, 3), drilled=False),
    ]
    parts = [_place(footprint, layout, grid, rng) for footprint in footprints]
    _connect(parts, layout, grid, rng)
    for _ in range(VIA_PAIRS):
        _connect(
            [_place(_Footprint("", 1, (0,), drilled=True), layout, grid, rng) for _ in range(2)], layout, grid, rng
        )
    traces = np.zeros_like(layout.materials)
    cv2.polylines(traces, layout.traces, False, 1, 2 * TRACE_RADIUS)
    layout.materials[(traces > 0) & (layout.materials == Material.BARE)] = Material.TRACE
    return layout


def _pixels(nodes: Node | list[Node]) -> np.ndarray:
    return np.array(nodes, np.int32) * PITCH + PITCH // 2


def _place(footprint: _Footprint, layout: Layout, grid: Grid, rng: random.Random) -> list[Node]:
    """Draw a footprint where it has a free node on every side, and return its pins; none if it finds no room."""
    spacing = 2 if footprint.drilled else 1
    length, depth = spacing * (footprint.pins - 1), footprint.rows[-1]
    for _ in range(PLACING_ATTEMPTS):
        upright = rng.random() < 0.5
        columns, rows = (depth, length) if upright else (length, depth)
        x, y = rng.randrange(1, NODES - columns - 1), rng.randrange(1, NODES - rows - 1)
        if _block(x - 1, y - 1, x + columns + 1, y + rows + 1) <= grid.free:
            break
    else:
        return []
    grid.occupy(_block(x, y, x + columns, y + rows))
    offsets = [(along, row) for row in footprint.rows for along in range(0, length + 1, spacing)]
    pins = [(x + row, y + along) if upright else (x + along, y + row) for along, row in offsets]
    for centre in _pixels(pins):
        if footprint.drilled:
            cv2.circle(layout.materials, centre, PAD_RADIUS, Material.PAD, cv2.FILLED)
            cv2.circle(layout.materials, centre, HOLE_RADIUS, Material.HOLE, cv2.FILLED)
            layout.holes.append(centre)
        else:
            half = LAND[::-1] if upright else LAND
            cv2.rectangle(layout.materials, centre - half, centre + half, Material.PAD, cv2.FILLED)
    if depth:
        inset = (14, -9) if upright else (-9, 14)
        low, high = _pixels((x, y)) + inset, _pixels((x + columns, y + rows)) - inset
        _print_body(layout.materials, low, high, f"{footprint.prefix}{rng.randint(1, 9)}")
    return pins


def _block(left: int, top: int, right: int, bottom: int) -> set[Node]:
    return {(column, row) for column in range(left, right + 1) for row in range(top, bottom + 1)}


def _print_body(materials: np.ndarray, low: np.ndarray, high: np.ndarray, reference: str) -> None:
    ink = np.zeros_like(materials)
    cv2.rectangle(ink, low.tolist(), high.tolist(), 255)
    cv2.putText(ink, reference, (low + high) // 2 + (-7, 4), cv2.FONT_HERSHEY_SIMPLEX, 0.35, 255)
    materials[ink > 100] = Material.SILKSCREEN  # text may come anti-aliased, and materials cannot be blended


def _connect(parts: list[list[Node]], layout: Layout, grid: Grid, rng: random.Random) -> None:
    """Join pins of different parts in pairs. Neighbouring pins go in turn, so their traces tend to run side by side."""
    unused = {pin: index for index, pins in enumerate(parts) for pin in pins}
    for pin in list(unused):
        if (part := unused.pop(pin, None)) is None:
            continue
        partners = [other for other in unused if unused[other] != part and math.dist(pin, other) >= NEAREST_PARTNER]
        for partner in rng.sample(partners, min(ROUTING_ATTEMPTS, len(partners))):
            if path := grid.route(pin, partner):
                layout.traces.append(_pixels(path))
                del unused[partner]
                break

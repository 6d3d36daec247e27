"""A maze router on a square grid. Its traces bend by 45 degrees at a time, and never cross."""

import heapq
import math

Node = tuple[int, int]  # column, row

HEADINGS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
BEND_COST = 0.7  # in grid steps
LONGEST_DETOUR = 5  # grid steps beyond the straight line


class Grid:
    """Which nodes are taken. Those under a part are `solid`: it is wider than a trace, so diagonals keep clear."""

    def __init__(self, side: int) -> None:
        self.free = {(column, row) for column in range(side) for row in range(side)}
        self.solid: set[Node] = set()

    def occupy(self, nodes: set[Node]) -> None:
        self.free -= nodes
        self.solid |= nodes

    def route(self, start: Node, end: Node) -> list[Node]:
        """Take the cheapest free path between two pins (A*). It is empty if there is no short one."""
        limit = math.dist(start, end) + LONGEST_DETOUR
        queue = [(0.0, 0.0, heading, [start]) for heading in range(8)]
        seen = set()
        while queue:
            _, cost, heading, path = heapq.heappop(queue)
            if path[-1] == end:
                self.free -= set(path)
                return path
            if (path[-1], heading) in seen:
                continue
            seen.add((path[-1], heading))
            (x, y), (dx, dy) = path[-1], HEADINGS[heading]
            node = (x + dx, y + dy)
            if (node not in self.free and node != end) or (dx and dy and self._pinch({(x + dx, y), (x, y + dy)})):
                continue
            for bend in (-1, 0, 1):
                spent = cost + math.sqrt(dx * dx + dy * dy) + BEND_COST * abs(bend)
                # Rounded, so that ties break alike on every machine.
                if (estimate := round(spent + math.dist(node, end), 6)) <= limit:
                    heapq.heappush(queue, (estimate, spent, (heading + bend) % 8, [*path, node]))
        return []

    def _pinch(self, corners: set[Node]) -> bool:
        """Whether a diagonal between two nodes would graze a part, or could cross a trace that joins them."""
        return bool(corners & self.solid) or not corners & self.free

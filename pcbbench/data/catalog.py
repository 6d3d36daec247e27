"""The datasets that commands know by name."""

from collections.abc import Callable
from dataclasses import dataclass

from pcbbench.data.sources import deeppcb, hripcb
from pcbbench.data.sources.source import Source


@dataclass(frozen=True)
class Entry:
    source: Callable[[], Source] | None  # none: drawn here
    split: str  # the default
    images: int  # this and the next three are for estimates
    download_mb: int
    disk_mb: int
    sample_mb: float  # as prepared
    expanded: bool = False  # whether the papers make augmented copies of it
    long_side: int = 640  # px, as the networks see it


# From the smallest download to the largest, which is the order of work.
DATASETS = {
    "generated": Entry(None, "by-board", 240, 0, 6, 0.31, long_side=320),
    "deeppcb": Entry(deeppcb.source, "published", 1500, 100, 135, 0.43),
    "hripcb": Entry(hripcb.source, "by-board", 693, 1000, 1000, 0.85, expanded=True),
}

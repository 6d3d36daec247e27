"""The datasets that commands know by name."""

from msgspec import Struct

from pcbbench.data.sizing import Sizing
from pcbbench.data.sources import deeppcb, hripcb


class Entry(Struct, frozen=True):
    split: str  # the default
    images: int  # this and the next three are for estimates
    download_mb: int
    disk_mb: int
    sample_mb: float  # as prepared
    expanded: bool = False  # whether the papers make augmented copies of it
    sizing: Sizing = Sizing()
    has_templates: bool = True


SOURCES = {"deeppcb": deeppcb.source, "hripcb": hripcb.source}
# From the smallest download to the largest, which is the order of work.
OUR_DATASETS = {
    "generated": Entry("by-board", 240, 0, 6, 0.31, sizing=Sizing(320)),
    "deeppcb": Entry("published", 1500, 100, 135, 0.43),
    "hripcb": Entry("by-board", 693, 1000, 1000, 0.85, expanded=True),
}
DATASETS = dict(OUR_DATASETS)  # a workspace adds its own

"""Whether each image file is whole, and its size."""

import math
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pcbbench.data.pictures import decode_picture, read_header
from pcbbench.errors import PcbbenchError
from pcbbench.files import sha256
from pcbbench.progress import Progress, parallel_map

LARGE = 30_000_000  # pixels


class Inspection(NamedTuple):
    sha256: str
    stored: tuple[int, int]  # width and height
    upright: tuple[int, int]
    is_turned: bool  # by its EXIF


def inspect_pictures(paths: Sequence[Path], progress: Progress) -> dict[Path, Inspection | str]:
    """A text says what is wrong."""
    one_large = threading.Lock()  # such an image takes up to 1 GB
    inspections = parallel_map(partial(_inspect, one_large=one_large), paths, "checking images", progress)
    return dict(zip(paths, inspections, strict=True))


def _inspect(path: Path, one_large: threading.Lock) -> Inspection | str:
    try:
        with path.open("rb") as file:
            header = read_header(file)
        with one_large if math.prod(header.stored) > LARGE else nullcontext():
            content = path.read_bytes()
            height, width = decode_picture(content, header, needed_side=1).shape[:2]
    except (PcbbenchError, OSError) as error:
        return str(error)
    return Inspection(sha256(content), header.stored, header.upright(width > height), header.is_turned)

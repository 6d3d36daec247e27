"""Users' image files."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL.JpegImagePlugin import JpegImageFile

from pcbbench.errors import PcbbenchError

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
DRAWN = ".boxes.jpg"  # how the names of our own annotated pictures end
REDUCED = {2: cv2.IMREAD_REDUCED_COLOR_2, 4: cv2.IMREAD_REDUCED_COLOR_4, 8: cv2.IMREAD_REDUCED_COLOR_8}
HEADROOM = 1.7  # with less, the resizing that follows would blur


class Picture(NamedTuple):
    """Upright, as a viewer shows it."""

    pixels: np.ndarray  # height x width x channels, grey or BGR bytes; perhaps reduced
    width: int  # at full size
    height: int


def find_pictures(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the images in and below the folders named, each once."""
    found = []
    for path in paths:
        if not path.exists():
            raise PcbbenchError(f"{path} does not exist")
        files = _in_folder(path) if path.is_dir() else [path]
        if not files:
            raise PcbbenchError(f"{path} holds no images ({', '.join(SUFFIXES)})")
        found += files
    return list({os.path.realpath(file): file for file in found}.values())


def read_picture(path: Path, needed_side: int | None = None) -> Picture:
    """A JPEG that is far larger than `needed_side` is decoded at a fraction of its size, which is much faster."""
    content = path.read_bytes()
    stored = _jpeg_size(content) if needed_side else None
    divisors = [d for d in REDUCED if stored and needed_side and max(stored) / d >= HEADROOM * needed_side]
    flags = REDUCED[max(divisors)] if divisors else cv2.IMREAD_ANYCOLOR
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags) if content else None
    if pixels is None:
        raise PcbbenchError(f"{path} is damaged, or is not an image")
    height, width = pixels.shape[:2]
    if stored:
        width, height = sorted(stored, reverse=width > height)  # its EXIF may have turned it
    return Picture(np.atleast_3d(pixels), width, height)


def _jpeg_size(content: bytes) -> tuple[int, int] | None:
    try:
        return JpegImageFile(io.BytesIO(content)).size
    except (SyntaxError, OSError):
        return None


def _in_folder(folder: Path) -> list[Path]:
    def is_picture(path: Path) -> bool:
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        return path.suffix.lower() in SUFFIXES and not hidden and not path.name.endswith(DRAWN) and path.is_file()

    return sorted(filter(is_picture, folder.rglob("*")))

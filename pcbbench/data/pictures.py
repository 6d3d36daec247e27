"""Users' image files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, Image

from pcbbench.errors import PcbbenchError

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
DRAWN = ".boxes.jpg"  # how the names of our own annotated pictures end
LITTER = ("__MACOSX", "$RECYCLE.BIN", "@eaDir", "System Volume Information")
LONGEST_SIDE = 16_000  # px
REDUCED = {2: cv2.IMREAD_REDUCED_COLOR_2, 4: cv2.IMREAD_REDUCED_COLOR_4, 8: cv2.IMREAD_REDUCED_COLOR_8}
HEADROOM = 1.7  # with less, the resizing that follows would blur
JPEG_END = b"\xff\xd9"
DAMAGED = "it is damaged, or is not an image"

Image.MAX_IMAGE_PIXELS = None  # Pillow reads only headers here, and we have a limit of our own


class Picture(NamedTuple):
    """Upright, as a viewer shows it."""

    pixels: np.ndarray  # height x width x channels, grey or BGR bytes; perhaps reduced
    width: int  # at full size
    height: int


class Header(NamedTuple):
    stored: tuple[int, int]  # width and height, before its EXIF turns it
    is_turned: bool
    jpeg_start: int  # where a JPEG's compressed pixels begin; 0 for other formats

    def upright(self, is_wide: bool) -> tuple[int, int]:
        return (max(self.stored), min(self.stored)) if is_wide else (min(self.stored), max(self.stored))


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
    try:
        with path.open("rb") as file:
            header = read_header(file)
        pixels = decode_picture(path.read_bytes(), header, needed_side)
    except PcbbenchError as error:
        raise PcbbenchError(f"{path}: {error}") from error
    return Picture(pixels, *header.upright(pixels.shape[1] > pixels.shape[0]))


def read_header(file: IO[bytes]) -> Header:
    try:
        with Image.open(file, formats=("JPEG", "PNG", "BMP", "TIFF", "WEBP")) as image:
            if max(image.size) > LONGEST_SIDE:
                raise PcbbenchError(
                    f"it is {image.width} x {image.height} px, and the limit is {LONGEST_SIDE:,} a side"
                )
            # Not a PNG's own `getexif`, which decodes the pixels.
            is_turned = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1) in range(2, 9)
            return Header(image.size, is_turned, file.tell() if image.format in ("JPEG", "MPO") else 0)
    except (OSError, SyntaxError, ValueError) as error:
        raise PcbbenchError(DAMAGED) from error


def decode_picture(content: bytes, header: Header, needed_side: int | None) -> np.ndarray:
    """Only a shape that is clearly wide or tall is reduced, so that it still shows which way it was turned."""
    short, long = sorted(header.stored)
    fitting = [d for d in REDUCED if needed_side and long / d >= HEADROOM * needed_side and not 0 < long - short < d]
    flags = REDUCED[max(fitting)] if fitting and header.jpeg_start else cv2.IMREAD_ANYCOLOR
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    if pixels is None or (header.jpeg_start and content.find(JPEG_END, header.jpeg_start) < 0):
        raise PcbbenchError(DAMAGED)
    if not header.jpeg_start and 0 < pixels.max() < 16:
        raise PcbbenchError("it is all but black; if it has 10 or 12 bits in 16, stretch them to the full range")
    return np.atleast_3d(pixels)


def is_litter(name: str) -> bool:
    """Of a file or folder that a system left, or that we drew."""
    return name.startswith(".") or name in LITTER or name.endswith(DRAWN)


def _in_folder(folder: Path) -> list[Path]:
    def is_picture(path: Path) -> bool:
        hidden = any(map(is_litter, path.relative_to(folder).parts))
        return path.suffix.lower() in SUFFIXES and not hidden and path.is_file()

    return sorted(filter(is_picture, folder.rglob("*")))

"""Users' image files."""

import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from pcbbench.errors import PcbbenchError

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
DRAWN = ".boxes.jpg"  # how the names of our own annotated pictures end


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


def read_picture(path: Path) -> np.ndarray:
    """Height x width x channels, grey or BGR bytes, and upright as a viewer shows it."""
    content = np.fromfile(path, np.uint8)
    pixels = cv2.imdecode(content, cv2.IMREAD_ANYCOLOR) if content.size else None
    if pixels is None:
        raise PcbbenchError(f"{path} is damaged, or is not an image")
    return np.atleast_3d(pixels)


def _in_folder(folder: Path) -> list[Path]:
    def is_picture(path: Path) -> bool:
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        return path.suffix.lower() in SUFFIXES and not hidden and not path.name.endswith(DRAWN) and path.is_file()

    return sorted(filter(is_picture, folder.rglob("*")))

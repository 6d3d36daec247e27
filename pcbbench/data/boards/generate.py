"""The dataset `generated`. Every image is seeded by its name, so its bytes depend on no order of work."""

import random
from pathlib import Path

import cv2
import numpy as np
from filelock import FileLock

from pcbbench.data.boards.defects import CLASSES, add_defects
from pcbbench.data.boards.layout import SIDE, draw_layout
from pcbbench.data.boards.paint import paint
from pcbbench.data.dataset import Dataset, Image, Part, dataset_index, load_dataset, save_dataset
from pcbbench.files import sha256, write_bytes
from pcbbench.fingerprint import fingerprint
from pcbbench.progress import Progress, parallel_map, silent
from pcbbench.workspace import Workspace

NAME = "generated"
BOARDS = tuple(f"{number:02}" for number in range(1, 13))
IMAGES_PER_BOARD = 20
HELD_OUT: dict[str, Part] = {"10": "val", "11": "test", "12": "test"}
JPEG_QUALITY = 92


def generate(workspace: Workspace, progress: Progress = silent) -> Dataset:
    """Draw the boards into the store, unless this very code has already done so."""
    folder = workspace.dataset(NAME)
    folder.mkdir(parents=True, exist_ok=True)
    generator = fingerprint(__name__, within=("pcbbench.data.boards",))
    with FileLock(folder / ".lock"):
        stored = load_dataset(workspace, NAME)
        if stored and stored.generator == generator:
            return stored
        dataset_index(workspace, NAME).unlink(missing_ok=True)  # it must not outlive the files that it describes
        boards = parallel_map(lambda board: _draw_board(folder, board), BOARDS, "drawing boards", progress)
        images = tuple(image for board in boards for image in board)
        dataset = Dataset(NAME, CLASSES, images, len(images), HELD_OUT, generator)
        save_dataset(workspace, dataset)
        return dataset


def _draw_board(folder: Path, board: str) -> list[Image]:
    rng = random.Random(board)
    layout, template = draw_layout(rng), f"templates/{board}.jpg"
    _photograph(layout.materials, rng, folder / template)
    images = []
    for number in range(1, IMAGES_PER_BOARD + 1):
        name = f"{board}_{number:02}"
        rng, file = random.Random(name), f"images/{name}.jpg"
        materials, boxes = add_defects(layout, rng)
        images.append(Image(name, file, _photograph(materials, rng, folder / file), SIDE, SIDE, boxes, board, template))
    return images


def _photograph(materials: np.ndarray, rng: random.Random, path: Path) -> str:
    """Write the image, and return its checksum."""
    pixels = paint(materials, np.random.default_rng(rng.getrandbits(64)))
    content = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
    write_bytes(path, content)
    return sha256(content)

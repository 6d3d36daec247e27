"""What `data check` says of a surveyed folder."""

from collections import Counter
from typing import Any

import numpy as np

from pcbbench.data.catalog import Entry
from pcbbench.data.dataset import Dataset
from pcbbench.data.readers.survey import Survey
from pcbbench.data.sizing import Sizing

FEWEST_BOARDS = 3  # one for each part


def summarise(found: Survey) -> dict[str, Any]:
    """Counts are of the whole folder, with the copies that training will leave out."""
    dataset, images = found.dataset, found.images
    sizing, counts = Sizing(scale=dataset.scale), Counter(box.label for image in images for box in image.boxes)
    sides = [
        np.sqrt((x2 - x1) * (y2 - y1)) * sizing.side_for(image.width, image.height) / max(image.width, image.height)
        for image in images
        for _, x1, y1, x2, y2 in image.boxes
    ]
    boards = {part: {i.board for i in images if i.official_part == part and i.board} for part in ("train", "test")}
    spread = np.percentile(sides, [0, 50, 100]).round(1).tolist() if sides else [None] * 3
    return {
        "images": len(images),
        "boxes": counts.total(),
        "classes": {name: counts[label] for label, name in enumerate(dataset.classes)},
        "form": found.form,
        "clean_images": sum(not image.boxes for image in images),
        "images_without_labels": found.unlabelled,
        "sources": len({image.source for image in images}),
        "boards": len({image.board for image in images} - {""}),
        "defect_px": dict(zip(("smallest", "median", "largest"), spread, strict=True)),
        "split": default_split(dataset),
        "parts": dict(Counter(image.official_part for image in images if image.official_part)),
        "copies_left_out": found.left_out,
        "boards_in_train_and_test": sorted(boards["train"] & boards["test"]),
        "problems": found.problems,
    }


def default_split(dataset: Dataset) -> str:
    if any(image.official_part for image in dataset.images):
        return "published"
    return "by-board" if len({image.board for image in dataset.images}) >= FEWEST_BOARDS else "by-image"


def catalog_entry(dataset: Dataset) -> Entry:
    sizing = Sizing(scale=dataset.scale)
    areas = [
        i.width * i.height * (sizing.side_for(i.width, i.height) / max(i.width, i.height)) ** 2 for i in dataset.images
    ]
    sample_mb = round(3 * float(np.mean(areas)) / 1e6, 2)
    return Entry(
        default_split(dataset),
        len(dataset.images),
        0,
        0,
        sample_mb,
        sizing=sizing,
        has_templates=all(image.template for image in dataset.images),
    )

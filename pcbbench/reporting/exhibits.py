"""The test images that figures show. They are the first in the split's order, so no model's results choose them."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from pcbbench.data.prepared import Pixels, Split, scaled_boxes
from pcbbench.data.render import FILL
from pcbbench.data.splits import Sample


class Exhibit(NamedTuple):
    """One defect in its image."""

    label: int
    name: str  # of its class
    pixels: np.ndarray
    boxes: np.ndarray  # (n, 5), of all the image's defects, in these pixels
    centre: np.ndarray  # x, y


def distinct_images(split: Split) -> list[Sample]:
    """One version of each original test image that has defects."""
    firsts: dict[str, Sample] = {}
    for sample in split.parts["test"]:
        if sample.boxes:
            firsts.setdefault(sample.original, sample)
    return list(firsts.values())


def one_per_class(split: Split, pixels: Pixels) -> list[Exhibit]:
    """The first defect of the first class, the second of the second and so on, so that the images differ."""
    firsts = (list(islice(_defects(split, pixels, label), label + 1)) for label in range(len(split.classes)))
    return [exhibits[-1] for exhibits in firsts if exhibits]


def lone_defects(split: Split, pixels: Pixels, side: int, most: int) -> dict[str, np.ndarray]:
    """By class, (crops, side, side, 3): each is centred on a defect, and has no part of another."""

    def is_alone(exhibit: Exhibit) -> bool:
        low, high = exhibit.centre - side / 2, exhibit.centre + side / 2
        return ((exhibit.boxes[:, 1:3] < high) & (exhibit.boxes[:, 3:] > low)).all(axis=1).sum() == 1

    crops = {}
    for label, name in enumerate(split.classes):
        alone = islice(filter(is_alone, _defects(split, pixels, label)), most)
        if found := [_crop(exhibit.pixels, exhibit.centre, side) for exhibit in alone]:
            crops[name] = np.stack(found)
    return crops


def central_squares(split: Split, pixels: Pixels, count: int, multiple: int) -> np.ndarray:
    """(images, side, side, 3), at the largest `multiple` of pixels that fits them all."""
    images = [pixels[sample] for sample in distinct_images(split)[:count]]
    side = max(min(min(image.shape[:2]) for image in images) // multiple, 1) * multiple
    return np.stack([_crop(image, np.array(image.shape[1::-1]) / 2, side) for image in images])


def _defects(split: Split, pixels: Pixels, label: int) -> Iterator[Exhibit]:
    for sample in distinct_images(split):
        for index in (index for index, box in enumerate(sample.boxes) if box.label == label):
            image = pixels[sample]
            boxes = scaled_boxes(sample, image)
            yield Exhibit(label, split.classes[label], image, boxes, boxes[index, 1:].reshape(2, 2).mean(axis=0))


def _crop(image: np.ndarray, centre: np.ndarray, side: int) -> np.ndarray:
    left, top = centre.round().astype(int) + side // 2
    padded = np.pad(image, ((side, side), (side, side), (0, 0)), constant_values=FILL)
    return padded[top : top + side, left : left + side].copy()

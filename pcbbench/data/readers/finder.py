"""Finding the image that a name or a stale path means."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path

from pcbbench.data.pictures import SUFFIXES
from pcbbench.data.readers.labels import posix


class Finder:
    """Images by name, whatever the letter case."""

    def __init__(self, images: Iterable[Path]) -> None:
        self.by_stem = defaultdict(list)
        for image in images:
            self.by_stem[folded(image.stem)].append(image)

    def find(self, hints: Sequence[str], near: Path) -> list[Path]:
        """Those that fit best: by the end of the hint's path, then by the folders that they share with `near`."""
        for hint in map(posix, hints):
            has_suffix = hint.suffix.lower() in SUFFIXES
            if candidates := self.by_stem.get(folded(hint.stem if has_suffix else hint.name.removesuffix("."))):
                fits = {image: _fit(image, hint.parts, near) for image in candidates}
                return [image for image in candidates if fits[image] == max(fits.values())]
        return []


def folded(name: str) -> str:
    """macOS and others store accents differently."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def _fit(image: Path, hint: Sequence[str], near: Path) -> tuple[int, int, int]:
    own, hinted, nearby = ([folded(part) for part in parts] for parts in (image.parts, hint, near.parts[:-1]))
    common_end = len(list(takewhile(bool, map(eq, own[::-1], hinted[::-1], strict=False))))
    return common_end, len({*own[:-1]} & {*nearby}), own[:-1] == nearby

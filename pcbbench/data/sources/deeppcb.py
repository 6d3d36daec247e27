"""DeepPCB (Tang et al., github.com/tangsanli5201/DeepPCB): 1,500 binarised 640 px images, each with a template."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from pcbbench.data.dataset import Box, Dataset, Image, Part
from pcbbench.data.sources.source import Source, pinned_checksums

URL = "https://github.com/tangsanli5201/DeepPCB/archive/08e98c4db5922613fb97176eb3d6497d48260cb1.zip"
CLASSES = ("open", "short", "mousebite", "spur", "copper", "pin-hole")
LISTS: dict[str, Part] = {"PCBData/trainval.txt": "train", "PCBData/test.txt": "test"}
SIDE = 640


def source() -> Source:
    return Source("deeppcb", URL, pinned_checksums("deeppcb"), canonical, read)


def canonical(path: str, content: bytes) -> bytes:
    """Git changes line ends on Windows, so only the words of a text file count."""
    if not path.endswith(".txt"):
        return content
    return "\n".join(" ".join(row) for row in _rows(content)).encode()


def read(folder: Path, held: Mapping[str, str]) -> Dataset:
    images = []
    for listing in LISTS.keys() & held.keys():
        for listed_image, listed_label in _rows((folder / listing).read_bytes()):
            stem = PurePosixPath("PCBData", listed_image).with_suffix("")  # the lists say X.jpg for X_test.jpg
            file, template, label = f"{stem}_test.jpg", f"{stem}_temp.jpg", f"PCBData/{listed_label}"
            if file in held and label in held:
                rows = _rows((folder / label).read_bytes())
                images.append(
                    Image(
                        stem.name,
                        file,
                        held[file],
                        SIDE,
                        SIDE,
                        tuple(Box(int(kind) - 1, *map(float, edges)) for *edges, kind in rows),
                        board=stem.parent.name,
                        template=template if template in held else None,
                        official_part=LISTS[listing],
                    )
                )
    return Dataset("deeppcb", CLASSES, tuple(sorted(images, key=lambda image: image.name)), 1500)


def _rows(content: bytes) -> list[list[str]]:
    text = content.decode("utf-8-sig").replace(",", " ")  # the files have spaces, but their README says commas
    return [line.split() for line in text.splitlines() if line.strip()]

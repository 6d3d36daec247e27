"""HRIPCB, from Peking University (Huang and Wei, arXiv:1901.08204): 693 colour images of ten boards."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from pcbbench.data.dataset import Box, Dataset, Image
from pcbbench.data.sources.source import Source, pinned_checksums

URL = "https://raw.githubusercontent.com/Ironbrotherstyle/PCB-DATASET/4405f18d70b62515e3d54d8d643d6282a683a04e/"
CLASSES = ("missing_hole", "mouse_bite", "open_circuit", "short", "spur", "spurious_copper")


def source() -> Source:
    return Source("hripcb", URL, pinned_checksums("hripcb"), canonical, read)


def canonical(path: str, content: bytes) -> bytes:
    """Copies of a label file differ in line ends and stale paths, so only its size and boxes count."""
    if not path.endswith(".xml"):
        return content
    width, height, boxes = parse_label(content)
    return " ".join(str(number) for row in ((width, height), *boxes) for number in row).encode()


def parse_label(content: bytes) -> tuple[int, int, tuple[Box, ...]]:
    """Width, height and boxes of a Pascal VOC file."""
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(error) from error
    boxes = tuple(
        Box(
            _class_index(defect.findtext("name", "").strip()),
            *(float(defect.findtext(f"bndbox/{edge}", "")) for edge in ("xmin", "ymin", "xmax", "ymax")),
        )
        for defect in root.iter("object")
    )
    return int(root.findtext("size/width", "")), int(root.findtext("size/height", "")), boxes


def read(folder: Path, held: Mapping[str, str]) -> Dataset:
    images = []
    for file in sorted(path for path in held if path.startswith("images/")):
        path = PurePosixPath(file)
        label = f"Annotations/{path.parent.name}/{path.stem}.xml"
        if label in held:
            board = path.stem[:2]
            template = f"PCB_USED/{board}.JPG"
            width, height, boxes = parse_label((folder / label).read_bytes())
            images.append(
                Image(path.stem, file, held[file], width, height, boxes, board, template if template in held else None)
            )
    return Dataset("hripcb", CLASSES, tuple(images), 693, held_out_boards={"05": "val", "08": "test", "12": "test"})


def _class_index(name: str) -> int:
    if name not in CLASSES:
        raise ValueError(f"unknown class {name!r}")
    return CLASSES.index(name)

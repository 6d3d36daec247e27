"""Pascal VOC: an XML file for each image."""

from pathlib import Path

from lxml import etree

from pcbbench.data.readers.labels import Entry, Labels, Mark, number
from pcbbench.errors import PcbbenchError

EDGES = ("xmin", "ymin", "xmax", "ymax")


def read(file: Path, labels: Labels) -> bool:
    """Whether it is such a file."""
    try:
        root = etree.fromstring(file.read_bytes().lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise PcbbenchError(f"it is not valid XML: {error.msg}") from error
    if root.getroottree().docinfo.doctype:
        raise PcbbenchError("it declares a document type, which label files have no use for")
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        return False
    # Tools rename both files, and leave the names inside as they were.
    entry = Entry(file, labels.place(file), (f"{file.stem}.", root.findtext("filename") or ""), size=_size(root))
    for defect in root.iter("object"):
        place = labels.place(file, defect.sourceline)
        try:
            edges = tuple(number(defect.findtext(f"bndbox/{edge}")) for edge in EDGES)
            entry.marks.append(Mark(place, defect.findtext("name") or "", edges))
        except ValueError:
            labels.problem(place, f"its bndbox needs a number for each of {', '.join(EDGES)}")
    labels.entries.append(entry)
    return True


def _size(root: etree._Element) -> tuple[float, float] | None:
    try:
        return number(root.findtext("size/width")), number(root.findtext("size/height"))
    except ValueError:
        return None

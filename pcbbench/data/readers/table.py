"""CSV: a row for each defect, or one without a box for a clean image."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from pcbbench.data.readers.labels import PART_NAMES, Entry, Labels, Mark, number, part_named, read_text
from pcbbench.errors import PcbbenchError

HEADINGS = {  # without case, spaces and punctuation
    "image": "image filename file imagepath path imagename imagefile img imageid",
    "class": "class label classname labelname category defect defecttype type name",
    "x1": "xmin x1 left bboxx",
    "y1": "ymin y1 top bboxy",
    "x2": "xmax x2 right",
    "y2": "ymax y2 bottom",
    "width": "bboxwidth width w",
    "height": "bboxheight height h",
    "part": "split subset set",
}
TITLE_LINES = 20  # at most, above the header
MAY_BE_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}")


def read(file: Path, labels: Labels) -> bool:
    try:
        rows = list(_rows(read_text(file), labels.board_column))
    except csv.Error as error:
        raise PcbbenchError(f"it is not valid CSV: {error}") from error
    entries: dict[str, Entry] = {}
    cells = {row.get(key, "") for _, row in rows for key in ("x1", "y1", "x2", "y2")}
    has_decimal_commas = any("," in cell and not MAY_BE_THOUSANDS.fullmatch(cell) for cell in cells)
    for line, row in rows:
        place, part = labels.place(file, line), PART_NAMES.get(row.get("part", "").lower())
        entry = entries.setdefault(row["image"], Entry(file, place, (row["image"],), board=row.get("board", "")))
        entry.part = entry.part or part
        try:
            if row.get("part") and row["part"].lower() not in PART_NAMES:
                raise PcbbenchError(f"its split, {row['part']!r}, is not train, val or test")
            if (part or entry.part, row.get("board") or entry.board) != (entry.part, entry.board):
                raise PcbbenchError("its image has another split or board in an earlier row")
            if edges := _edges(row, has_decimal_commas):
                entry.marks.append(Mark(place, row["class"], edges))
                entry.size = entry.size or _image_size(row, edges)
        except PcbbenchError as error:
            labels.problem(place, str(error))
    for entry in entries.values():
        entry.part = entry.part or part_named(file.stem)
    labels.entries += entries.values()
    return bool(rows)


def _rows(text: str, board_column: str | None) -> Iterator[tuple[int, dict[str, str]]]:
    """Each with its line's number. The header is the first row that, cut by some delimiter, names an image."""
    headings = HEADINGS | ({"board": _plain(board_column)} if board_column else {})
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        for cells in islice(reader, TITLE_LINES):
            names = [_plain(cell) for cell in cells]
            found = {key: [names.index(w) for w in words.split() if w in names] for key, words in headings.items()}
            columns = {key: places[0] for key, places in found.items() if places}
            if "image" in columns and ({"x1", "y1"} & columns.keys() or {"x", "y"} <= {*names}):
                _require_columns(columns, board_column)
                for cells in (cells for cells in reader if "".join(cells).strip()):
                    padded = [*cells, *[""] * len(names)]
                    surplus = "".join(cells[len(names) :]).strip()
                    yield (
                        reader.line_num,
                        {key: padded[at].strip() for key, at in columns.items()} | {"surplus": surplus},
                    )
                return


def _require_columns(columns: Mapping[str, int], board_column: str | None) -> None:
    corners, sizes = ({"class", "x1", "y1", *more} <= columns.keys() for more in (("x2", "y2"), ("width", "height")))
    if not (corners or sizes):
        raise PcbbenchError(
            "it needs the columns class, xmin, ymin, and either xmax, ymax or width, height; "
            "x and y alone could be a corner or the centre"
        )
    if board_column and "board" not in columns:
        raise PcbbenchError(f"it has no column {board_column!r}")


def _edges(row: Mapping[str, str], has_decimal_commas: bool) -> tuple[float, ...]:
    has_corners = {"x2", "y2"} <= row.keys()
    cells = [row[key] for key in ("x1", "y1", *(("x2", "y2") if has_corners else ("width", "height")))]
    if row["surplus"]:
        raise PcbbenchError("it has more cells than the header; with decimal commas, separate cells by semicolons")
    if not any(cells) and not row["class"]:
        return ()
    if not has_decimal_commas and (unclear := next(filter(MAY_BE_THOUSANDS.fullmatch, cells), None)):
        raise PcbbenchError(f"the comma in {unclear} could mark decimals or thousands; write it without one")
    try:
        x, y, third, fourth = map(number, cells)
    except ValueError:
        raise PcbbenchError("its box needs four numbers; for a clean image, leave the class empty too") from None
    return (x, y, third, fourth) if has_corners else (x, y, x + third, y + fourth)


def _image_size(row: Mapping[str, str], edges: tuple[float, ...]) -> tuple[float, float] | None:
    """Beside both corners, a width and height are the image's, unless they are the box's again."""
    try:
        width, height = number(row.get("width")), number(row.get("height"))
    except ValueError:
        return None
    return None if abs(width - edges[2] + edges[0]) + abs(height - edges[3] + edges[1]) <= 2 else (width, height)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"\(.*\)|\[.*\]", "", heading).lower())

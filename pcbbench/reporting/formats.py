"""Sheets as terminal text, CSV, Markdown and LaTeX. A cell has the measured value, then the printed one in brackets."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd
from tabulate import tabulate

from pcbbench.reporting.rows import OK
from pcbbench.reporting.sheet import Sheet


class Column(NamedTuple):
    heading: str
    best: Callable[[pd.Series], float] | None = max
    pattern: str = ".1f"
    unit: float = 1


COLUMNS = {
    "precision": Column("Precision"),
    "recall": Column("Recall"),
    "map50": Column("mAP50"),
    "map50_95": Column("mAP50-95"),
    "f1": Column("F1"),
    "fps": Column("FPS"),
    "params": Column("Params, M", min, ".2f", 1e6),
    "gflops": Column("GFLOPs", min),
    "size_mb": Column("Size, MB", min),
    "images": Column("Images", None, ",.0f"),
    "originals": Column("Originals", None, ",.0f"),
    "boxes": Column("Boxes", None, ",.0f"),
    "stock_params": Column("Stock", None, ",.0f"),
    "proposed_params": Column("Proposed", None, ",.0f"),
    "saving": Column("Saving, %", None),
}
LEGEND = "In brackets: the value printed in the paper, not measured here."
LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
}


def as_csv(sheets: Sequence[Sheet]) -> str:
    """Several tables share one header; the columns `paper` and `table` tell them apart."""
    return pd.concat([sheet.frame for sheet in sheets]).to_csv(index=False, lineterminator="\n")


def as_text(sheets: Sequence[Sheet]) -> str:
    def one(sheet: Sheet) -> str:
        return "\n".join([sheet.title, sheet.conditions, "", _tabulate(sheet, "simple", str, "{}"), *_notes(sheet), ""])

    return "\n".join(map(one, sheets))


def as_markdown(sheets: Sequence[Sheet]) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&$]", r"\\\g<0>", text)

    def one(sheet: Sheet) -> str:
        heading = f"**{escape(sheet.title)}.** {escape(sheet.conditions)}."
        return "\n\n".join([heading, _tabulate(sheet, "pipe", escape, "**{}**"), *map(escape, _notes(sheet))]) + "\n"

    return "\n".join(map(one, sheets))


def as_latex(sheets: Sequence[Sheet]) -> str:
    """Needs the booktabs package."""

    def escape(text: str) -> str:
        return text.translate(str.maketrans(LATEX_ESCAPES))

    def one(sheet: Sheet) -> str:
        headings, *body = (" & ".join(cells) + r" \\" for cells in _grid(sheet, escape, r"\textbf{{{}}}"))
        caption = escape(" ".join([f"{sheet.title}. {sheet.conditions}.", *_notes(sheet)]))
        columns = "".join(side[0] for side in _alignments(sheet))
        lines = [r"\begin{table*}", r"\centering\footnotesize", rf"\caption{{{caption}}}"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", headings, r"\midrule", *body, r"\bottomrule"]
        return "\n".join([*lines, r"\end{tabular}", r"\end{table*}", ""])

    return "\n".join(map(one, sheets))


FORMATS = {"text": as_text, "csv": as_csv, "md": as_markdown, "latex": as_latex}


def _notes(sheet: Sheet) -> list[str]:
    return [LEGEND, *sheet.notes]


def _labels(sheet: Sheet) -> list[str]:
    status = [] if (sheet.frame.status == OK).all() else ["status"]
    return [sheet.name_column, *sheet.table.switches, *status]


def _alignments(sheet: Sheet) -> list[str]:
    return ["left"] * len(_labels(sheet)) + ["right"] * len(sheet.table.columns)


def _tabulate(sheet: Sheet, style: str, escape: Callable[[str], str], bold: str) -> str:
    return tabulate(_grid(sheet, escape, bold), "firstrow", style, disable_numparse=True, colalign=_alignments(sheet))


def _grid(sheet: Sheet, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """Rows of cells, the headings first."""
    columns = [[escape(text) for text in (name, *sheet.frame[name])] for name in _labels(sheet)]
    for name in sheet.table.columns:
        columns.append([escape(COLUMNS[name].heading), *_figures(sheet, name, bold)])
    return [list(row) for row in zip(*columns, strict=True)]


def _figures(sheet: Sheet, name: str, bold: str) -> list[str]:
    column, measured = COLUMNS[name], sheet.frame[name]
    printed = sheet.frame.get(f"paper_{name}", [None] * len(measured))
    ranked = column.best and sheet.name_column == "model" and measured.count() > 1

    def show(value: float) -> str:
        return format(value / column.unit, column.pattern)

    best = show(column.best(measured.dropna())) if ranked and column.best else None
    ours = ["-" if pd.isna(value) else show(value) for value in measured]
    return [
        (bold.format(text) if text == best else text) + ("" if pd.isna(value) else f" ({show(value)})")
        for text, value in zip(ours, printed, strict=True)
    ]

"""Sheets as terminal text, CSV, Markdown and LaTeX. A cell has the measured value, then the printed one in brackets."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from tabulate import tabulate

from pcbbench.reporting.rows import OK
from pcbbench.reporting.sheet import Sheet
from pcbbench.text import for_markdown, for_spreadsheet, for_terminal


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
INTERVAL_LEGEND = "After ±: the longer side of the 95% interval."
LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$", "×": r"$\times$"},
}


def as_csv(sheets: Sequence[Sheet]) -> str:
    """Several tables share one header; the columns `paper` and `table` tell them apart."""
    return csv_text(pd.concat([sheet.frame for sheet in sheets]))


def csv_text(frame: pd.DataFrame) -> str:
    texts = frame.select_dtypes(exclude=["number", "bool"])
    safe = texts.map(lambda cell: for_spreadsheet(cell) if isinstance(cell, str) else cell)
    return frame.assign(**safe).to_csv(index=False, lineterminator="\n")


def as_text(sheets: Sequence[Sheet]) -> str:
    def one(sheet: Sheet) -> str:
        return "\n".join(
            [
                sheet.title,
                sheet.conditions,
                "",
                _tabulate(sheet, "simple", for_terminal, "{}"),
                *map(for_terminal, notes(sheet)),
                "",
            ]
        )

    return "\n".join(map(one, sheets))


def as_markdown(sheets: Sequence[Sheet]) -> str:
    return "\n".join(
        captioned(sheet.title, sheet.conditions, _tabulate(sheet, "pipe", for_markdown, "**{}**"), notes(sheet))
        for sheet in sheets
    )


def captioned(title: str, conditions: str, table: str, remarks: Sequence[str]) -> str:
    """Markdown, as `table` already is."""
    heading = f"**{for_markdown(title)}.** {for_markdown(conditions)}."
    return "\n\n".join([heading, table, *map(for_markdown, remarks)]) + "\n"


def as_latex(sheets: Sequence[Sheet]) -> str:
    """Needs the booktabs package."""

    def escape(text: str) -> str:
        return text.translate(str.maketrans(LATEX_ESCAPES))

    def one(sheet: Sheet) -> str:
        # A row's brace keeps `\\` from taking a leading [ or * as its own.
        headings, *body = ("{}" + " & ".join(cells) + r" \\" for cells in grid(sheet, escape, r"\textbf{{{}}}"))
        caption = escape(" ".join([f"{sheet.title}. {sheet.conditions}.", *notes(sheet)]))
        columns = "".join(side[0] for side in alignments(sheet))
        lines = [r"\begin{table*}", r"\centering\footnotesize", rf"\caption{{{caption}}}"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", headings, r"\midrule", *body, r"\bottomrule"]
        return "\n".join([*lines, r"\end{tabular}", r"\end{table*}", ""])

    return "\n".join(map(one, sheets))


FORMATS = {"text": as_text, "csv": as_csv, "md": as_markdown, "latex": as_latex}


def notes(sheet: Sheet) -> list[str]:
    has_intervals = "interval" in sheet.frame and sheet.frame.interval.notna().any()
    legend = [LEGEND] * any(row.printed for row in sheet.table.rows) + [INTERVAL_LEGEND] * bool(has_intervals)
    return [*legend, *sheet.notes]


def _labels(sheet: Sheet) -> list[str]:
    status = [] if (sheet.frame.status == OK).all() else ["status"]
    return [sheet.name_column, *sheet.table.switches, *status]


def alignments(sheet: Sheet) -> list[str]:
    return ["left"] * len(_labels(sheet)) + ["right"] * len(sheet.table.columns)


def _tabulate(sheet: Sheet, style: str, escape: Callable[[str], str], bold: str) -> str:
    return tabulate(grid(sheet, escape, bold), "firstrow", style, disable_numparse=True, colalign=alignments(sheet))


def grid(sheet: Sheet, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """Rows of cells, the headings first."""
    columns = [[escape(text) for text in (name, *sheet.frame[name])] for name in _labels(sheet)]
    for name in sheet.table.columns:
        columns.append([escape(COLUMNS[name].heading), *_figures(sheet, name, escape, bold)])
    return [list(row) for row in zip(*columns, strict=True)]


def _figures(sheet: Sheet, name: str, escape: Callable[[str], str], bold: str) -> list[str]:
    column, measured = COLUMNS[name], sheet.frame[name]
    printed = sheet.frame.get(f"paper_{name}", [None] * len(measured))
    ranked = column.best and sheet.name_column == "model" and measured.count() > 1

    def show(value: float) -> str:
        return format(value / column.unit, column.pattern)

    best = show(column.best(measured.dropna())) if ranked and column.best else None
    ours = ["-" if pd.isna(value) else show(value) for value in measured]
    low, high = sheet.frame.reindex(columns=[f"{name}_low", f"{name}_high"]).to_numpy(float).T
    values = measured.to_numpy(float, na_value=np.nan)
    margins = np.maximum(high - values, values - low)
    return [
        (bold.format(text) if text == best else text)
        + ("" if pd.isna(margin) else escape(f" ±{show(margin)}"))
        + ("" if pd.isna(value) else f" ({show(value)})")
        for text, margin, value in zip(ours, margins, printed, strict=True)
    ]

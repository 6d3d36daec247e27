"""A table as bars, with the printed values as marks beside them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter

from pcbbench.reporting.formats import COLUMNS
from pcbbench.reporting.plots.style import BASELINE, OTHER, PAGE, PROPOSED, canvas
from pcbbench.reporting.rows import OK, SCORES
from pcbbench.reporting.sheet import Sheet

ROW_HEIGHT = 0.2  # inches


def table_plot(sheet: Sheet) -> Figure:
    frame, paper = sheet.frame, sheet.evidence.paper
    names = [name for name in sheet.table.columns if name in SCORES or not sheet.table.models]
    figure = canvas(sheet.title, sheet.conditions, PAGE, 0.8 + ROW_HEIGHT * len(frame))
    panels = figure.subplots(1, len(names), sharey=True)
    roles = {paper.baseline: BASELINE, paper.proposed: PROPOSED}
    colours = [roles.get(model, OTHER) for model in frame.get("model", [""] * len(frame))]
    for panel, name in zip(panels, names, strict=True):
        _draw(panel, sheet, name, colours)
    if sheet.table.kind == "modules":  # the two sizes are there to be compared
        stock, proposed, _ = panels
        proposed.sharex(stock)
        stock.xaxis.set_major_formatter(EngFormatter())
    panels[0].set_yticks(range(len(frame)), [_label(sheet, row) for _, row in frame.iterrows()])
    panels[0].set_ylim(len(frame) - 0.4, -0.6)
    shown = {colour for colour, status in zip(colours, frame.status, strict=True) if status == OK}
    kinds = {BASELINE: "measured: baseline", PROPOSED: "measured: proposed", OTHER: "measured"}
    handles: list[Patch | Line2D] = [Patch(color=colour, label=kinds[colour]) for colour in kinds if colour in shown]
    if any(row.printed for row in sheet.table.rows):
        handles.append(
            Line2D([], [], marker="D", color="black", mfc="white", ms=3.5, ls="", label="printed in the paper")
        )
    if sheet.table.models and shown:
        handles.append(Line2D([], [], color="black", lw=0.7, label="95% interval"))
    figure.legend(handles=handles, loc="outside lower center", ncols=4)
    return figure


def _label(sheet: Sheet, row: pd.Series) -> str:
    remark = row.status if row.status != OK else "with template" if row.get("uses_template") == "yes" else ""
    return row[sheet.name_column] + (f" ({remark})" if remark else "")


def _draw(panel: Axes, sheet: Sheet, name: str, colours: list[str]) -> None:
    column, places = COLUMNS[name], np.arange(len(sheet.frame))
    columns = [name, f"{name}_low", f"{name}_high", f"paper_{name}"]
    measured, low, high, printed = sheet.frame.reindex(columns=columns).to_numpy(float, na_value=np.nan).T
    panel.hlines(places + 0.3, low, high, "black", lw=0.7)  # below the label, which it would strike out
    panel.barh(places, np.nan_to_num(measured), 0.7, color=colours, alpha=0.55)
    panel.plot(printed, places, "D", color="black", mfc="white", ms=3.5, mew=0.8, clip_on=False)
    for place in places[~np.isnan(measured)]:
        text = format(measured[place], column.pattern)
        panel.annotate(text, (0, place), (2, 0), textcoords="offset points", va="center", size=6.5)
    panel.set_title(column.heading + (", %" if name in SCORES else ""))
    panel.set_xlim(0, 100 if name in (*SCORES, "saving") else None)
    panel.tick_params(axis="y", length=0)
    panel.grid(axis="x")

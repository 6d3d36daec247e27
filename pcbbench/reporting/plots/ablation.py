"""An ablation table as changes from its first measured row, which whole bars are too long to show."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from pcbbench.papers.paper import Row, Table
from pcbbench.reporting.formats import COLUMNS
from pcbbench.reporting.plots.style import COLUMN, OTHER, SMALL, canvas, model_colour
from pcbbench.reporting.rows import OK
from pcbbench.reporting.sheet import Sheet

SCORES = ("map50", "map50_95")
PRINTED = "printed in the paper"


def ablation_plot(sheet: Sheet) -> Figure:
    frame, places = sheet.frame, np.arange(len(sheet.frame))
    first = int((frame.status == OK).argmax())
    names = [_name(sheet.table, row) for row in sheet.table.rows]
    colours = [model_colour(sheet.evidence.paper, model) for model in frame.model]
    figure = canvas(sheet.title, sheet.conditions, COLUMN, 1 + 0.21 * len(frame))
    panels = figure.subplots(1, len(SCORES), sharey=True)
    for panel, score in zip(panels, SCORES, strict=True):
        measured, printed = frame[[score, f"paper_{score}"]].to_numpy(float, na_value=np.nan).T
        panel.barh(places, np.nan_to_num(measured - measured[first]), 0.7, color=colours)
        (marks,) = panel.plot(printed - printed[first], places, "kD", mfc="white", ms=3, mew=0.7, label=PRINTED)
        panel.axvline(0, color="black", lw=0.6)
        for place, value, status in zip(places, measured, frame.status, strict=True):
            text = f"{value:.1f}" if status == OK else status
            panel.text(1.04, place, text, transform=panel.get_yaxis_transform(), va="center", size=SMALL)
        low, high = panel.get_xlim()
        room = 0.06 * max(high - low, 5)
        panel.set(title=COLUMNS[score].heading, xlabel="Change, points", xlim=(low - room, high + room))
        panel.text(1.04, 1.02, "%", transform=panel.transAxes, size=SMALL)
        panel.tick_params(axis="y", length=0)
        panel.spines.left.set_visible(False)
        panel.grid(axis="x")
    names[first] += "\n(reference)"
    panels[0].set_yticks(places, names, size=SMALL + 0.5, linespacing=0.95)
    panels[0].set(
        ylim=(len(frame) - 0.4, -0.6), ylabel="" if sheet.table.is_factorial else ", ".join(sheet.table.switches)
    )
    any_printed = frame[[f"paper_{score}" for score in SCORES]].iloc[first].notna().any()
    handles = [Patch(color=OTHER, label="measured"), *([marks] if any_printed else [])]
    figure.legend(handles=handles, loc="outside lower center", ncols=2)
    return figure


def _name(table: Table, row: Row) -> str:
    if table.is_factorial:
        used = [name for name, value in zip(table.switches, row.switches, strict=True) if value == "yes"]
        return "+".join(used) or row.model
    return "adaptive" if "adaptive" in row.switches else ", ".join(row.switches)

"""One colour-blind-safe look, sized for a paper's columns. Make a figure with `canvas`, and end it with `save`."""

import textwrap
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from pcbbench.files import replacing
from pcbbench.papers.paper import Paper

# Okabe and Ito's palette.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
BASELINE, PROPOSED, OTHER = PALETTE[0], PALETTE[1], "#8A8A8A"
COLUMN, PAGE = 3.5, 7.2  # inches
CHARACTERS_PER_INCH = 16
SMALL = 6  # points: of notes, and of labels inside a panel

matplotlib.rcParams.update(
    {
        "font.size": 7,
        "axes.titlesize": 7.5,
        "figure.titlesize": 7.5,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.axisbelow": True,
        "grid.color": "#E4E4E4",
        "grid.linewidth": 0.5,
        "lines.linewidth": 1.2,
        "legend.frameon": False,
        "text.parse_math": False,  # names stay text
        "pdf.fonttype": 42,
        "savefig.dpi": 200,
    }
)


def canvas(title: str, conditions: str, width: float, height: float) -> Figure:
    """An empty figure that says what it shows and on which data. `height` leaves out that heading."""
    lines = [line for text in (title, conditions) for line in textwrap.wrap(text, int(width * CHARACTERS_PER_INCH))]
    figure = Figure((width, height + 0.14 * len(lines)), layout="constrained")
    figure.suptitle("\n".join(lines))
    return figure


def footnote(figure: Figure, text: str) -> None:
    """Say how to read the figure, under it. The figure grows to make room."""
    lines = textwrap.wrap(text, int(figure.get_figwidth() * CHARACTERS_PER_INCH * 1.25))
    figure.set_figheight(figure.get_figheight() + 0.11 * len(lines))
    figure.supxlabel("\n".join(lines), size=SMALL, color="#444444")


def model_colour(paper: Paper, model: str) -> str:
    return {paper.baseline: BASELINE, paper.proposed: PROPOSED}.get(model, OTHER)


def spoken(name: str) -> str:
    """A class's name as a label."""
    return name.replace("_", " ")


def save(figure: Figure, stem: Path) -> None:
    for suffix, metadata in ((".pdf", {"CreationDate": None}), (".png", {})):
        with replacing(stem.with_name(stem.name + suffix)) as path:
            figure.savefig(path, metadata=metadata)

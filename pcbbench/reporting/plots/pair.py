"""How the baseline and the proposed model are told apart, in print without colour too."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.plots.style import model_colour
from pcbbench.reporting.runs import finished_pair


def role(evidence: Evidence, model: str) -> str:
    return f"{model} ({'baseline' if model == evidence.paper.baseline else 'proposed'})"


def line_style(evidence: Evidence, model: str) -> dict[str, Any]:
    return {"color": model_colour(evidence.paper, model), "ls": "--" if model == evidence.paper.baseline else "-"}


def line_legend(figure: Figure, evidence: Evidence) -> None:
    models = finished_pair(evidence)
    handles = [Line2D([], [], label=role(evidence, model), **line_style(evidence, model)) for model in models]
    figure.legend(handles=handles, loc="outside lower center", ncols=2)

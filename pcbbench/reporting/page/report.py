"""Filling in the page. The template escapes all that it is given."""

import base64
import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import jinja2
import msgspec
from matplotlib.figure import Figure

from pcbbench.files import read_json
from pcbbench.papers.audit import audit
from pcbbench.papers.paper import Paper
from pcbbench.reporting import formats
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.leakage import Leakage
from pcbbench.reporting.plots.leakage import leakage_plot
from pcbbench.reporting.sheet import Sheet
from pcbbench.reporting.verdicts import Verdict, condensed
from pcbbench.runs.run import Record

DPI = 170


@dataclass(frozen=True)
class Chapter:
    """What the page has of one paper."""

    paper: Paper
    verdicts: Sequence[Verdict]
    sheets: Sequence[Sheet]
    leakage: Leakage | None
    figures: Sequence[Figure]
    gallery: Sequence[Figure]


def render(chapters: Sequence[Chapter]) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["picture"] = _picture
    return environment.get_template("report.html").render(
        chapters=chapters,
        version=version("pcbbench"),
        tally=lambda verdicts: Counter(verdict.verdict for verdict in verdicts).most_common(),
        condensed=condensed,
        audit=audit,
        grid=lambda sheet: formats.grid(sheet, str, "{}"),
        alignments=formats.alignments,
        notes=formats.notes,
        leakage_plot=leakage_plot,
        trainings=lambda chapter: _trainings(_evidence(chapter)),
    )


def _picture(figure: Figure) -> dict[str, object]:
    figure.savefig(content := io.BytesIO(), format="webp", dpi=DPI, pil_kwargs={"quality": 90})
    source = f"data:image/webp;base64,{base64.b64encode(content.getvalue()).decode()}"
    return {"source": source, "inches": figure.get_figwidth(), "title": " ".join(figure.get_suptitle().split())}


def _evidence(chapter: Chapter) -> list[Evidence]:
    return [*(sheet.evidence for sheet in chapter.sheets), *(chapter.leakage.arms.values() if chapter.leakage else ())]


def _trainings(evidence: Iterable[Evidence]) -> list[dict[str, object]]:
    """Runs, grouped by how and where they were trained."""
    paths = {folder.record for each in evidence for outcome in each.outcomes.values() for folder in outcome.folders}
    groups = defaultdict(list)
    for record in (read_json(path, Record) for path in sorted(paths)):
        libraries = ", ".join(f"{name} {number}" for name, number in record.versions.items())
        groups[record.run.recipe, f"{record.hardware}; {record.precision}", libraries, record.commit].append(record)
    return [
        {
            "Models": ", ".join(sorted({record.run.model for record in records})),
            "Runs": f"{len(records)}, trained for {sum(record.seconds for record in records) / 60:,.0f} minutes in all",
            "Recipe": "; ".join(f"{name}: {_words(value)}" for name, value in msgspec.to_builtins(recipe).items()),
            "Hardware": hardware,
            "Libraries": libraries,
            "Commit": commit or "not known",
        }
        for (recipe, hardware, libraries, commit), records in groups.items()
    ]


def _words(value: object) -> str:
    if isinstance(value, dict):
        return f"{value['steps']} steps of {value['batch']} at {value['size']} px"
    return ", ".join(map(_words, value)) if isinstance(value, list | tuple) else str(value)

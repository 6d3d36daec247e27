"""The manual's tables of results, which are written from the reference ones."""

import re
from pathlib import Path

from tabulate import tabulate

from pcbbench.files import read_json
from pcbbench.fingerprint import PACKAGE
from pcbbench.pipeline.library import Library, Source
from pcbbench.pipeline.plan import Options, setting_of
from pcbbench.pipeline.reference import REFERENCE
from pcbbench.reporting.formats import as_markdown
from pcbbench.reporting.output import LEAKAGE_CSV
from pcbbench.reporting.sheet import build_sheet
from pcbbench.runs.costs import Measurement
from pcbbench.workspace import Workspace

PAGES = [PACKAGE.parent / "README.md", PACKAGE.parent / "docs" / "results.md"]
MARKED = re.compile(r"(<!-- results/reference/(\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_reference_tables(page: str) -> str:
    library = Library(Workspace(PACKAGE.parent), Options(), reference_only=True)
    return MARKED.sub(lambda marked: f"{marked[1]}{_as_markdown(REFERENCE / marked[2], library)}{marked[3]}", page)


def _as_markdown(file: Path, library: Library) -> str:
    if file.name == LEAKAGE_CSV:
        return next(leakage for leakage, folder in library.leakages() if folder == file.parent).as_markdown()
    if setting := setting_of(file.parent):
        evidence = library.evidence(Source(setting, True))
        return as_markdown([build_sheet(evidence.paper.table(int(file.stem.removeprefix("table"))), evidence)])
    return _costs(read_json(file, Measurement))


def _costs(timed: Measurement) -> str:
    rows = [
        (model, cost.size.params / 1e6, cost.size.gflops, cost.network.median, 1000 / cost.network.median)
        for model, cost in timed.costs.items()
    ]
    headings = ("model", "Params, M", "GFLOPs", "Network, ms", "Network FPS")
    table = tabulate(rows, headings, "pipe", floatfmt=("", ".2f", ".1f", ".1f", ".1f"))
    return f"{table}\n\nThe network alone; {timed.runtime}; {timed.hardware}.\n"


def refresh_pages() -> None:
    for path in PAGES:
        path.write_text(with_reference_tables(path.read_text()))

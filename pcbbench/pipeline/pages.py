"""The manual's tables of results, which are written from the reference ones."""

import re
from pathlib import Path

from tabulate import tabulate

from pcbbench.files import read_json
from pcbbench.fingerprint import PACKAGE
from pcbbench.pipeline.reference import REFERENCE, costs_file, reference_evidence, snapshots
from pcbbench.reporting.formats import as_markdown
from pcbbench.reporting.sheet import build_sheet
from pcbbench.runs.costs import Measurement

PAGES = [PACKAGE.parent / "README.md", PACKAGE.parent / "docs" / "results.md"]
MARKED = re.compile(r"(<!-- results/reference/(\S+)/table(\d+)\.csv -->\n).*?(<!-- end -->)", re.DOTALL)
MARKED_COSTS = re.compile(r"(<!-- results/reference/costs/(\w+)\.json -->\n).*?(<!-- end -->)", re.DOTALL)


def with_reference_tables(page: str) -> str:
    published = {setting.folder: snapshot for setting, snapshot in snapshots(REFERENCE).items()}

    def filled(marked: re.Match[str]) -> str:
        start, folder, number, end = marked.groups()
        evidence = reference_evidence(REFERENCE, published[Path(folder)])
        return f"{start}{as_markdown([build_sheet(evidence.paper.table(int(number)), evidence)])}{end}"

    return MARKED_COSTS.sub(_filled_costs, MARKED.sub(filled, page))


def _filled_costs(marked: re.Match[str]) -> str:
    start, dataset, end = marked.groups()
    timed = read_json(costs_file(REFERENCE, dataset), Measurement)
    rows = [
        (model, cost.size.params / 1e6, cost.size.gflops, cost.network.median, 1000 / cost.network.median)
        for model, cost in timed.costs.items()
    ]
    headings = ("model", "Params, M", "GFLOPs", "Network, ms", "Network FPS")
    table = tabulate(rows, headings, "pipe", floatfmt=("", ".2f", ".1f", ".1f", ".1f"))
    return f"{start}{table}\n\nThe network alone; {timed.runtime}; {timed.hardware}.\n{end}"


def refresh_pages() -> None:
    for path in PAGES:
        path.write_text(with_reference_tables(path.read_text("utf-8")), "utf-8")

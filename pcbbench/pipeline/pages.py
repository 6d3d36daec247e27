"""The manual's tables of results, which are written from the reference ones."""

import re
from pathlib import Path

from pcbbench.fingerprint import PACKAGE
from pcbbench.pipeline.reference import REFERENCE, reference_evidence, snapshots
from pcbbench.reporting.formats import as_markdown
from pcbbench.reporting.sheet import build_sheet

PAGES = [PACKAGE.parent / "README.md", PACKAGE.parent / "docs" / "results.md"]
MARKED = re.compile(r"(<!-- results/reference/(\S+)/table(\d+)\.csv -->\n).*?(<!-- end -->)", re.DOTALL)


def with_reference_tables(page: str) -> str:
    published = {setting.folder: snapshot for setting, snapshot in snapshots(REFERENCE).items()}

    def filled(marked: re.Match[str]) -> str:
        start, folder, number, end = marked.groups()
        evidence = reference_evidence(REFERENCE, published[Path(folder)])
        return f"{start}{as_markdown([build_sheet(evidence.paper.table(int(number)), evidence)])}{end}"

    return MARKED.sub(filled, page)


def refresh_pages() -> None:
    for path in PAGES:
        path.write_text(with_reference_tables(path.read_text("utf-8")), "utf-8")

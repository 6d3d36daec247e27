"""Choosing what goes into the verdicts and the report."""

from functools import cache

from pcbbench.data.prepared import prepare
from pcbbench.papers.paper import PUBLISHED, Table, load_paper
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.library import Library
from pcbbench.progress import Progress
from pcbbench.reporting.sheet import Sheet, build_sheet
from pcbbench.reporting.verdicts import Verdict, verdicts
lazy from pcbbench.pipeline import figures  # matplotlib is slow to load, and verdicts do without
lazy from pcbbench.reporting.page.report import Chapter, render


def paper_verdicts(library: Library, name: str) -> list[Verdict]:
    """Sizes hold in any setting, and accuracies in the paper's alone."""
    paper = load_paper(name)
    counts = next((evidence.counts for evidence in library.ranked(name) if evidence.counts), None)

    @cache
    def sheet_of(number: int) -> Sheet:
        table: Table = paper.table(number)
        evidence = library.sheet(name, table).evidence
        evidence.counts = evidence.counts or counts
        return build_sheet(table, evidence)

    return verdicts(paper, lambda table: sheet_of(table.number))


def report_page(library: Library, papers: list[str], progress: Progress) -> str:
    chapters = []
    for name in papers:
        sheets = library.sheets(name)
        if name not in PUBLISHED:  # these have no printed values to show
            sheets = [sheet for sheet in sheets if sheet.is_measured]
        if not sheets:
            continue
        of_scores: list[figures.Drawing] = []
        of_images: list[figures.Drawing] = []
        for evidence in {id(sheet.evidence): sheet.evidence for sheet in sheets if sheet.is_measured}.values():
            of_scores += figures.of_scores(evidence).values()
            if evidence.outcomes and not evidence.is_reference:
                experiment = Experiment(library.workspace, evidence.setting)
                split = prepare(library.workspace, experiment.dataset, experiment.spec, progress)
                of_images += figures.of_images(evidence, split, experiment.pixels).values()
        leakage = next((leakage for leakage, _ in library.leakages(name) if leakage.is_measured), None)
        drawn = ([figure for draw in drawings if (figure := draw())] for drawings in (of_scores, of_images))
        chapters.append(Chapter(load_paper(name), paper_verdicts(library, name), sheets, leakage, *drawn))
    return render(chapters)

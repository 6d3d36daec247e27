"""All the evidence at hand, the workspace's and the reference results, and which of it is best."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pcbbench.data.splits import LEAKAGE
from pcbbench.papers.paper import Table, load_paper
from pcbbench.pipeline.evidence import gather
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.external import external_outcomes
from pcbbench.pipeline.index import Index
from pcbbench.pipeline.plan import Options, default_split
from pcbbench.pipeline.profiles import PROFILES
from pcbbench.pipeline.reference import REFERENCE, reference_evidence, snapshots
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.leakage import Leakage, build_leakage
from pcbbench.reporting.sheet import Sheet, build_sheet
from pcbbench.runs.setting import Setting
from pcbbench.workspace import Workspace

TIERS = ("paper", "quick", "reference", "demo", "smoke")  # from the best


class Source(NamedTuple):
    setting: Setting
    is_reference: bool


class Library:
    def __init__(
        self, workspace: Workspace, options: Options, reference_only: bool = False, reference: Path = REFERENCE
    ) -> None:
        self.workspace, self.options = workspace, options
        self.reference, self.reference_only = reference, reference_only
        self.snapshots = snapshots(reference)
        own = [] if reference_only else [Source(setting, False) for setting in Index(workspace).settings()]
        shipped = [Source(setting, True) for setting in self.snapshots]
        self.sources = [source for source in own + shipped if self._fits(source.setting)]
        self.gathered: dict[Source, Evidence] = {}

    def evidence(self, source: Source) -> Evidence:
        if source not in self.gathered:
            if not source.is_reference:
                evidence = gather(Experiment(self.workspace, source.setting))
            elif source.setting in self.snapshots:
                evidence = reference_evidence(self.reference, self.snapshots[source.setting])
                if evidence.facts and not self.reference_only:
                    evidence.external = external_outcomes(self.workspace, evidence.facts.truth)
            else:
                evidence = Evidence(source.setting, load_paper(source.setting.paper), "", is_reference=True)
            self.gathered[source] = evidence
        return self.gathered[source]

    def results(self, evidence: Evidence) -> Path:
        return (self.reference if evidence.is_reference else self.workspace.results) / evidence.setting.folder

    def ranked(self, paper: str | None = None, table: Table | None = None) -> Iterator[Evidence]:
        """The best first, for this table of this paper."""

        def weakness(source: Source) -> tuple[object, ...]:
            if not table:
                return _weakness(source, None)
            shipped = self.snapshots[source.setting].runs.keys() if source.is_reference else set()
            return _weakness(source, table.dataset, len(shipped & {*table.models}))

        sources = [each for each in self.sources if paper in (None, each.setting.paper) and not each.setting.is_leakage]
        return map(self.evidence, sorted(sources, key=weakness))

    def sheets(self, paper: str) -> list[Sheet]:
        number, tables = self.options.table, load_paper(paper)
        return [self.sheet(paper, table) for table in (tables.tables if number is None else [tables.table(number)])]

    def sheet(self, paper: str, table: Table) -> Sheet:
        """From the best evidence; with none, its printed values alone."""
        default = Source(self.options.setting(paper, table), self.reference_only)
        attempted = None
        for evidence in self.ranked(paper, table):
            sheet = build_sheet(table, evidence)
            if sheet.is_measured:
                return sheet
            attempted = attempted or (sheet if sheet.was_attempted else None)
        return attempted or build_sheet(table, self.evidence(default))

    def leakages(self, paper: str | None = None) -> Iterator[tuple[Leakage, Path]]:
        """The best first, each with the folder of its files."""
        arms = [each for each in self.sources if paper in (None, each.setting.paper) and each.setting.is_leakage]
        wholes = dict.fromkeys(Source(replace(setting, split=LEAKAGE), shipped) for setting, shipped in arms)
        for setting, shipped in sorted(wholes, key=lambda source: _weakness(source, "hripcb")):
            leakage = build_leakage({arm: self.evidence(Source(each, shipped)) for arm, each in setting.arms.items()})
            yield leakage, (self.reference if shipped else self.workspace.results) / setting.folder

    def _fits(self, setting: Setting) -> bool:
        options, names = self.options, ("paper", "profile", "dataset", *["split"] * (not setting.is_leakage))
        same_budget = options.budget is None or f"{options.budget:g}" == f"{setting.budget:g}"
        return same_budget and all(getattr(options, name) in (None, getattr(setting, name)) for name in names)


def _weakness(source: Source, dataset: str | None, shipped_rows: int = 0) -> tuple[object, ...]:
    setting = source.setting
    return (
        setting.dataset == "generated",
        TIERS.index("reference" if source.is_reference else setting.profile),
        -shipped_rows,  # two rows on a sample of the paper's dataset say less than all of them on another
        dataset not in (None, setting.dataset),
        setting.split != default_split(PROFILES[setting.profile], setting.dataset),
        setting.budget != 1,
        -setting.budget,
    )

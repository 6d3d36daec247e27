"""From a user's options to tables and jobs."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from pcbbench.data.catalog import DATASETS, OUR_DATASETS
from pcbbench.data.splits import LEAKAGE, SPLITS
from pcbbench.errors import PcbbenchError, choose
from pcbbench.models.registry import find_model
from pcbbench.papers.paper import FILES, OWN_PAPERS, PUBLISHED, Table, load_paper
from pcbbench.pipeline.profiles import PROFILES, Profile
from pcbbench.runs.setting import Job, Setting

BUDGETS = (0.001, 100.0)
MOST_SEEDS = 20


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the profile, the table or the dataset."""

    profile: str | None = None
    paper: str | None = None
    table: int | None = None
    dataset: str | None = None
    split: str | None = None
    budget: float | None = None
    models: tuple[str, ...] = ()
    seeds: int | None = None

    def __post_init__(self) -> None:
        for kind, names in (
            ("profile", PROFILES),
            ("paper", {**FILES, **OWN_PAPERS}),
            ("dataset", DATASETS),
            ("split", SPLITS),
        ):
            if (name := getattr(self, kind)) is not None:
                choose(kind, name, dict.fromkeys(names))
        for name in self.models:
            find_model(name)
        if self.budget is not None and not BUDGETS[0] <= self.budget <= BUDGETS[1]:
            raise PcbbenchError(f"--budget must be from {BUDGETS[0]:g} to {BUDGETS[1]:g}")
        if self.seeds is not None and not 1 <= self.seeds <= MOST_SEEDS:
            raise PcbbenchError(f"--seeds must be from 1 to {MOST_SEEDS}")

    @property
    def profile_name(self) -> str:
        return self.profile or "quick"

    def setting(self, paper: str, table: Table) -> Setting:
        profile = PROFILES[self.profile_name]
        dataset = self.dataset or profile.dataset or table.dataset
        budget = float(f"{self.budget or 1:g}")  # as its folder's name has it
        return Setting(self.profile_name, budget, dataset, self.split or default_split(profile, dataset), paper)


@dataclass(frozen=True)
class Plan:
    tables: list[tuple[Setting, Table]]
    jobs: list[Job]  # in the order of work
    leakages: list[Setting] = field(default_factory=list)

    @property
    def settings(self) -> list[Setting]:
        """Those that need data."""
        tabled = sorted({setting for setting, table in self.tables if table.kind != "modules"}, key=_smallest_first)
        return [*tabled, *(arm for setting in self.leakages for arm in setting.arms.values())]

    def tables_of(self, setting: Setting) -> list[Table]:
        return [table for its_setting, table in self.tables if its_setting == setting]

    def jobs_of(self, setting: Setting) -> list[Job]:
        return [job for job in self.jobs if job.setting == setting]


def default_split(profile: Profile, dataset: str) -> str:
    return (profile.split if dataset in OUR_DATASETS else None) or DATASETS[dataset].split


def make_plan(options: Options) -> Plan:
    profile = PROFILES[options.profile_name]
    papers = [options.paper] if options.paper else list(profile.tables or (FILES if profile.recipe else PUBLISHED))
    tables = [(options.setting(paper, table), table) for paper in papers for table in _tables(options, paper)]
    extras = [model for model in options.models if not any(model in table.models for _, table in tables)]
    if extras and not any(table.kind == "comparison" for _, table in tables):
        raise PcbbenchError(f"table {options.table} has no row for {extras[0]}; choose a comparison table for it")
    beyond = {*load_paper("extra").tables[0].models} - {*load_paper("aeb").table(2).models}
    if options.paper in PUBLISHED and (misplaced := beyond & {*extras}):
        raise PcbbenchError(f"{min(misplaced)} is never among a paper's own rows; give --paper extra")
    kept, jobs = [], []
    for setting, table in tables:
        pair = _pair(setting) if profile.pair_only and setting.paper not in OWN_PAPERS else ()
        wanted = options.models or pair
        models = [model for model in table.models if model in wanted] if wanted else [*table.models, *table.for_figures]
        models += extras if table.kind == "comparison" else []
        if not DATASETS[setting.dataset].has_templates:
            if named := [model for model in options.models if find_model(model).uses_template]:
                raise PcbbenchError(f"{named[0]} needs templates; add {setting.dataset} again with --templates")
            models = [model for model in models if not find_model(model).uses_template]
        if not profile.recipe and (
            DATASETS[setting.dataset].sizing.tile or any(find_model(m).uses_template for m in models)
        ):
            raise PcbbenchError("the papers' recipes take neither tiles nor templates; use --profile quick")
        if models or not options.models:
            kept.append((setting, table))
            seeds = range(options.seeds or profile.seeds)
            jobs += [Job(setting, model, seed, model in extras) for model in models for seed in seeds]
    is_whole = not (options.table or options.models or options.split or options.dataset)
    leaks = [leakage_plan(dataclasses.replace(options, paper=name)) for name in papers if profile.leakage and is_whole]
    jobs = sorted(dict.fromkeys(jobs), key=_priority) + [job for plan in leaks for job in plan.jobs]
    return Plan(kept, jobs, [setting for plan in leaks for setting in plan.leakages])


def leakage_plan(options: Options) -> Plan:
    """Of the paper's pair, unless the options name models."""
    paper = load_paper(options.paper or "aeb")
    setting = replace(options.setting(paper.id, paper.tables[0]), split=LEAKAGE)
    seeds = range(options.seeds or PROFILES[setting.profile].seeds)
    models = options.models or _pair(setting)
    return Plan(
        [], [Job(arm, model, seed) for seed in seeds for model in models for arm in setting.arms.values()], [setting]
    )


def setting_of(folder: Path) -> Setting | None:
    """The setting whose results lie there, if any."""
    work, data, paper = folder.parts[-3:]
    profile, _, budget = work.partition("-x")
    split = next((split for split in SPLITS if data.endswith(f"-{split}")), "")
    dataset = data.removesuffix(f"-{split}")
    is_known = split and profile in PROFILES and dataset in DATASETS and paper in {*FILES, *OWN_PAPERS}
    return (
        Setting(profile, float(budget or 1), dataset, split, paper)
        if is_known and re.fullmatch(r"(\d+(\.\d+)?)?", budget)
        else None
    )


def _tables(options: Options, name: str) -> Sequence[Table]:
    paper = load_paper(name)
    numbers = PROFILES[options.profile_name].tables.get(name) if options.table is None else [options.table]
    return [paper.table(number) for number in numbers] if numbers else paper.tables


def _pair(setting: Setting) -> tuple[str, str]:
    paper = load_paper(setting.paper)
    return paper.baseline, paper.proposed


def _smallest_first(setting: Setting) -> tuple[int, str]:
    return list(DATASETS).index(setting.dataset), setting.paper


def _priority(job: Job) -> tuple[object, ...]:
    """Baselines and proposed models first, then one seed of everything, cheapest first."""
    is_main = job.model in _pair(job.setting) and job.setting.paper != "extra"
    return not is_main, job.seed, _smallest_first(job.setting), find_model(job.model).gflops

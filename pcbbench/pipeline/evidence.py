"""Finding in the store what a table can show. Only runs of today's data, recipe and code count."""

from pcbbench.evaluation.scoring import stored_scores
from pcbbench.files import read_json
from pcbbench.fingerprint import fingerprint
from pcbbench.models.model import MODEL_CODE
from pcbbench.papers.paper import Table, load_paper
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.index import MODULE_SIZES, Index
from pcbbench.pipeline.plan import Options, default_split
from pcbbench.pipeline.profiles import PROFILES
from pcbbench.reporting.evidence import Evidence, Outcome
from pcbbench.reporting.sheet import Sheet, build_sheet
from pcbbench.runs.costs import Measurement, ModuleSizes, measuring_code
from pcbbench.runs.setting import Job, Setting
from pcbbench.workspace import Workspace


def module_code() -> str:
    return fingerprint("pcbbench.models.gtadh", MODEL_CODE)


def gather(experiment: Experiment) -> Evidence:
    index = Index(experiment.workspace)
    evidence = Evidence(experiment.setting, experiment.paper, experiment.caveat)
    if (path := index.file(*MODULE_SIZES)).exists() and (sizes := read_json(path, ModuleSizes)).code == module_code():
        evidence.module_params = sizes.params
    if not experiment.has_data:
        return evidence
    evidence.dataset, evidence.split = experiment.dataset, experiment.split
    if experiment.measurement.exists():
        measurement = read_json(experiment.measurement, Measurement)
        evidence.measurement = measurement if measurement.code == measuring_code() else None
    for ticket in sorted(index.tickets(), key=lambda ticket: ticket.job.seed):
        if ticket.job.setting == experiment.setting:
            outcome = evidence.outcomes.setdefault(ticket.job.model, Outcome())
            outcome.extra |= ticket.job.extra
            _add(outcome, experiment, ticket.job, ticket.run)
    return evidence


def _add(outcome: Outcome, experiment: Experiment, job: Job, ticket_run: str) -> None:
    folder = experiment.folder(job)
    if evaluation := stored_scores(folder):
        outcome.folders.append(folder)
        outcome.evaluations.append(evaluation)
    elif folder.failure.exists():
        outcome.failure = folder.failure.read_text(encoding="utf-8").splitlines()[0]
    elif (experiment.workspace.runs / ticket_run / folder.scores.name).exists():
        outcome.stale = True


def best_sheets(workspace: Workspace, options: Options, paper: str) -> list[Sheet]:
    """Each table from the best evidence that fits the options; with none, its printed values alone."""
    tables = load_paper(paper).tables if options.table is None else [load_paper(paper).table(options.table)]
    known = [setting for setting in Index(workspace).settings() if setting.paper == paper and _fits(setting, options)]
    gathered: dict[Setting, Evidence] = {}

    def sheet(table: Table, setting: Setting) -> Sheet:
        if setting not in gathered:
            gathered[setting] = gather(Experiment(workspace, setting))
        return build_sheet(table, gathered[setting])

    def best(table: Table) -> Sheet:
        ranked = sorted(known, key=lambda setting: _weakness(setting, table))
        measured = (found for setting in ranked if (found := sheet(table, setting)).is_measured)
        attempted = (found for setting in ranked if (found := sheet(table, setting)).was_attempted)
        return next(measured, None) or next(attempted, None) or sheet(table, options.setting(paper, table))

    return [best(table) for table in tables]


def _fits(setting: Setting, options: Options) -> bool:
    names = ("profile", "dataset", "split")
    same_budget = options.budget is None or f"{options.budget:g}" == f"{setting.budget:g}"
    return same_budget and all(getattr(options, name) in (None, getattr(setting, name)) for name in names)


def _weakness(setting: Setting, table: Table) -> tuple[object, ...]:
    return (
        setting.dataset == "generated",
        list(PROFILES).index(setting.profile),
        setting.dataset != table.dataset,
        setting.split != default_split(PROFILES[setting.profile], setting.dataset),
        setting.budget != 1,
        -setting.budget,
    )

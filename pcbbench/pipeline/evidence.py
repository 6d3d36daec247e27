"""Finding in the store what a table can show. Only runs of today's data, recipe and code count."""

from pcbbench.data.facts import describe
from pcbbench.evaluation.scoring import stored_scores
from pcbbench.files import digest, read_json
from pcbbench.fingerprint import fingerprint
from pcbbench.models.model import MODEL_CODE
from pcbbench.models.registry import find_model
from pcbbench.papers.paper import FILES, load_paper
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.external import external_outcomes
from pcbbench.pipeline.index import COUNTS, Index
from pcbbench.reporting.evidence import Evidence, Outcome
from pcbbench.reporting.leakage import Leakage, build_leakage
from pcbbench.runs.costs import Counts, Measurement, measuring_code
from pcbbench.runs.setting import Job, Setting
from pcbbench.workspace import Workspace


def sized_models() -> list[str]:
    return [model for name in FILES for model in load_paper(name).sized_models]


def counted_code() -> str:
    models = {model: find_model(model).fingerprint() for model in sized_models()}
    return digest(fingerprint("pcbbench.models.gtadh", MODEL_CODE), models)


def stored_counts(workspace: Workspace) -> Counts | None:
    path = Index(workspace).file(*COUNTS)
    return counts if path.exists() and (counts := read_json(path, Counts)).code == counted_code() else None


def gather(experiment: Experiment) -> Evidence:
    workspace = experiment.workspace
    evidence = Evidence(experiment.setting, experiment.paper, experiment.caveat, intervals=workspace.intervals)
    evidence.counts = stored_counts(workspace) if experiment.paper.sized_models else None
    if not experiment.has_data:
        return evidence
    evidence.facts = describe(experiment.dataset, experiment.split)
    evidence.external = external_outcomes(workspace, evidence.facts.truth)
    if experiment.measurement.exists():
        measurement = read_json(experiment.measurement, Measurement)
        evidence.measurement = measurement if measurement.code == measuring_code() else None
    for ticket in sorted(Index(workspace).tickets(experiment.setting), key=lambda ticket: ticket.job.seed):
        outcome = evidence.outcomes.setdefault(ticket.job.model, Outcome())
        outcome.extra |= ticket.job.extra
        _add(outcome, experiment, ticket.job, ticket.run)
    return evidence


def gather_leakage(workspace: Workspace, setting: Setting) -> Leakage:
    return build_leakage({arm: gather(Experiment(workspace, each)) for arm, each in setting.arms.items()})


def _add(outcome: Outcome, experiment: Experiment, job: Job, ticket_run: str) -> None:
    folder = experiment.folder(job)
    if evaluation := stored_scores(folder):
        outcome.folders.append(folder)
        outcome.evaluations.append(evaluation)
    elif failure := folder.read_failure():
        outcome.failure = failure
    elif (experiment.workspace.runs / ticket_run / folder.scores.name).exists():
        outcome.stale = True

"""What each DVC stage does. All of them skip work that the store already has, and import torch only to do some."""

from collections.abc import Mapping, Sequence

from pcbbench.data.boards.generate import generate
from pcbbench.data.catalog import SOURCES
from pcbbench.data.contact_sheet import write_contact_sheet
from pcbbench.data.dataset import dataset_index
from pcbbench.data.prepared import prepare, split_folder
from pcbbench.data.sources.fetch import fetch
from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.coco import ground_truth
from pcbbench.evaluation.scoring import score_run, stored_scores
from pcbbench.files import digest, write_json
from pcbbench.models.registry import find_model
from pcbbench.pipeline.evidence import counted_code, gather, gather_leakage, sized_models, stored_counts
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.index import COUNTS, Index, Prepared, Ticket
from pcbbench.pipeline.status import noting
from pcbbench.progress import Progress
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.output import save_csv, save_leakage, save_plot
from pcbbench.reporting.sheet import build_sheet, csv_path
from pcbbench.runs.costs import Counts, Measurement, measuring_code
from pcbbench.runs.setting import Job
from pcbbench.runs.store import SCORED_PARTS, RunFolder
from pcbbench.workspace import Workspace
lazy from pcbbench.inference.measure import measure_models
lazy from pcbbench.inference.size import deployed_params
lazy from pcbbench.models.gtadh import module_sizes
lazy from pcbbench.pipeline.figures import write_figures
lazy from pcbbench.training.device import find_device
lazy from pcbbench.training.job import train


def fetch_dataset(workspace: Workspace, name: str, progress: Progress) -> None:
    if name == "generated":
        generate(workspace, progress)
    elif not dataset_index(workspace, name).exists():
        if name not in SOURCES:
            raise PcbbenchError(f"{name} is gone from the store; add it again with `pcbbench data add --replace`")
        fetch(workspace, SOURCES[name](), progress=progress)


def prepare_jobs(experiment: Experiment, jobs: Sequence[Job], progress: Progress) -> None:
    workspace, dataset, spec = experiment.workspace, experiment.dataset, experiment.spec
    split = prepare(workspace, dataset, spec, progress)
    write_contact_sheet(split, experiment.pixels, experiment.contact_sheet)
    for part in SCORED_PARTS:
        labels = split_folder(workspace, dataset, spec) / f"{part}-labels.json"
        write_json(labels, ground_truth(split.parts[part], split.classes), indent=-1)
    index = Index(workspace)
    for job in jobs:
        write_json(index.file("jobs", job.key), Ticket(job, experiment.run(job).id))
    write_json(index.file("prepared", experiment.setting.key), Prepared(experiment.setting, split.id))


def train_job(workspace: Workspace, job: Job, device: str, progress: Progress) -> None:
    experiment = Experiment(workspace, job.setting)
    run, folder = experiment.run(job), experiment.folder(job)
    try:
        with folder.attempt():
            if not folder.record.exists():
                pixels = experiment.pixels_for(job.model)
                split = prepare(workspace, experiment.dataset, experiment.spec, progress, pixels)
                train(
                    run,
                    folder,
                    split,
                    experiment.dataset.coverage,
                    pixels,
                    find_device(device),
                    noting(folder, progress),
                )
    except Exception:
        refresh_csvs(experiment, job)
        raise
    write_json(Index(workspace).file("trained", job.key), {"run": run.id})


def evaluate_job(workspace: Workspace, job: Job) -> None:
    experiment = Experiment(workspace, job.setting)
    folder = experiment.folder(job)
    with folder.attempt():
        evaluation = stored_scores(folder) or score_run(folder, experiment.split)
    write_json(Index(workspace).file("scored", job.key), {"run": experiment.run(job).id, "test": evaluation.overall})
    refresh_csvs(experiment, job)


def is_timed(evidence: Evidence, device: str) -> bool:
    is_fit = evidence.measurement and evidence.measurement.device == device
    return all(is_fit and evidence.cost(model) for model, outcome in evidence.outcomes.items() if outcome.folders)


def measure(experiment: Experiment, device: str, progress: Progress) -> None:
    """Time all of the setting's finished models together, those of earlier plans too."""
    evidence = gather(experiment)
    outcomes = evidence.outcomes.values()
    if not is_timed(evidence, device):
        firsts = {model: outcome.folders[0] for model, outcome in evidence.outcomes.items() if outcome.folders}
        write_json(experiment.measurement, time_together(experiment, firsts, device, progress))
    runs = sorted(folder.path.name for outcome in outcomes for folder in outcome.folders)
    summary = {"runs": runs, "method": digest(measuring_code(), device)}
    write_json(Index(experiment.workspace).file("measured", experiment.setting.key), summary)
    refresh_csvs(experiment)


def time_together(
    experiment: Experiment, runs: Mapping[str, RunFolder | None], device: str, progress: Progress
) -> Measurement:
    """On the dataset's largest image."""
    dataset, rounds = experiment.dataset, experiment.profile.timing_rounds
    image = max(dataset.images, key=lambda each: each.width * each.height)
    data = experiment.workspace.dataset(dataset.name)
    files = data / image.file, data / image.template if image.template else None
    return measure_models(runs, len(dataset.classes), *files, experiment.spec.sizing, rounds, device, progress)


def measure_modules(workspace: Workspace) -> None:
    if not stored_counts(workspace):
        models = {model: deployed_params(find_model(model).build(6)) for model in sized_models()}
        write_json(Index(workspace).file(*COUNTS), Counts(counted_code(), module_sizes(classes=6), models))


def write_leakage(experiment: Experiment) -> None:
    save_leakage(gather_leakage(experiment.workspace, experiment.setting), experiment.results)


def write_tables(experiment: Experiment, numbers: Sequence[int], progress: Progress) -> None:
    evidence = gather(experiment)
    for done, number in enumerate(numbers, 1):
        sheet = build_sheet(experiment.paper.table(number), evidence)
        save_csv(sheet, experiment.results)
        save_plot(sheet, experiment.results)
        progress("tables", done, len(numbers))


def draw_figures(experiment: Experiment, progress: Progress) -> None:
    experiment.figures.mkdir(parents=True, exist_ok=True)  # DVC expects it, even where the runs allow no figure
    prepare(experiment.workspace, experiment.dataset, experiment.spec, progress)  # a user may have freed the disk
    write_figures(experiment, progress)


def refresh_csvs(experiment: Experiment, job: Job | None = None) -> None:
    """Tables fill as runs finish, and none that is there falls behind the store."""
    if experiment.setting.is_leakage:
        return
    evidence = gather(experiment)
    for table in experiment.paper.tables:
        is_its_own = job and table.dataset == job.setting.dataset
        has_row = job and (job.model in table.models or (job.extra and table.kind == "comparison"))
        if (is_its_own and has_row) or csv_path(table, experiment.results).exists():
            sheet = build_sheet(table, evidence)
            if sheet.is_measured or has_row:
                save_csv(sheet, experiment.results)

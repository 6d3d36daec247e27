"""Making a workspace's results the reference ones."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from pcbbench.data.catalog import SOURCES
from pcbbench.files import write_json
from pcbbench.models.registry import OUR_MODELS
from pcbbench.papers.paper import FILES
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.library import Library, Source
from pcbbench.pipeline.plan import Options, default_split
from pcbbench.pipeline.profiles import PROFILES
from pcbbench.pipeline.reference import REFERENCE, Snapshot, costs_file, snapshots
from pcbbench.pipeline.stages import time_together
from pcbbench.progress import Progress
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.output import save_csv, save_leakage, save_plot
from pcbbench.reporting.sheet import build_sheet
from pcbbench.runs.setting import Setting
from pcbbench.runs.store import SCORED_PARTS
from pcbbench.workspace import Workspace


def publish_workspace(workspace: Workspace, progress: Progress, root: Path = REFERENCE) -> None:
    library = Library(workspace, Options(), reference=root)
    for source in library.sources:
        if not source.is_reference and source.setting.dataset in SOURCES and source.setting.paper in FILES:
            publish(root, library.evidence(source))
    redraw(workspace, root, progress)


def publish_costs(
    workspace: Workspace, dataset: str, models: Sequence[str], progress: Progress, root: Path = REFERENCE
) -> None:
    """Time the models untrained: speeds compare only on one machine, and no machine has the weights of every run."""
    setting = Setting("quick", 1, dataset, default_split(PROFILES["quick"], dataset), "aeb")
    write_json(
        costs_file(root, dataset),
        time_together(Experiment(workspace, setting), dict.fromkeys(models), "auto", progress),
    )


def redraw(workspace: Workspace, root: Path, progress: Progress) -> None:
    """Replace all that follows from the published runs, and drop those that no setting has any more."""
    library = Library(workspace, Options(), reference_only=True, reference=root)
    kept = {run for snapshot in library.snapshots.values() for runs in snapshot.runs.values() for run in runs}
    derived = [path for path in root.iterdir() if path.name not in ("costs", "runs", "settings")]
    for path in (*derived, *(run for run in root.glob("runs/*") if run.name not in kept)):
        shutil.rmtree(path)
    for done, setting in enumerate(library.snapshots, 1):
        evidence = library.evidence(Source(setting, True))
        for table in () if setting.is_leakage else evidence.paper.tables:
            if (sheet := build_sheet(table, evidence)).is_measured:
                save_csv(sheet, library.results(evidence))
                save_plot(sheet, library.results(evidence))
        progress("tables", done, len(library.snapshots))
    for leakage, folder in library.leakages():
        save_leakage(leakage, folder)
    for path in root.rglob("*.pdf"):
        path.unlink()


def publish(root: Path, evidence: Evidence) -> None:
    """Copy a setting's measured models, but for their weights and predictions. Those published before it stay."""
    earlier = snapshots(root).get(evidence.setting)
    outcomes = {
        model: outcome for model, outcome in evidence.outcomes.items() if outcome.is_measured and model in OUR_MODELS
    }
    for folder in (folder for outcome in outcomes.values() for folder in outcome.folders):
        (target := root / "runs" / folder.path.name).mkdir(parents=True, exist_ok=True)
        for path in (folder.record, folder.history, folder.scores, *map(folder.matches, SCORED_PARTS)):
            shutil.copyfile(path, target / path.name)
    runs = {model: [folder.path.name for folder in outcome.folders] for model, outcome in outcomes.items()}
    extras = [model for model, outcome in outcomes.items() if outcome.extra]
    counts = evidence.counts
    if earlier and earlier.facts == evidence.facts:
        runs, extras = earlier.runs | runs, sorted({*earlier.extras, *extras})
        counts = counts or earlier.counts
    snapshot = Snapshot(evidence.setting, evidence.caveat, evidence.facts, runs, extras, counts)
    write_json(root / "settings" / f"{evidence.setting.key}.json", snapshot)

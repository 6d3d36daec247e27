"""The results that ship with pcbbench. They belong to the commits that their records name, and never go stale."""

import shutil
from pathlib import Path

from msgspec import Struct

from pcbbench.data.facts import Facts
from pcbbench.evaluation.scoring import Scored
from pcbbench.files import read_json, write_json
from pcbbench.fingerprint import PACKAGE
from pcbbench.papers.paper import load_paper
from pcbbench.reporting.evidence import Evidence, Outcome
from pcbbench.runs.costs import Counts, Measurement
from pcbbench.runs.setting import Setting
from pcbbench.runs.store import SCORED_PARTS, RunFolder

# A wheel has them inside the package, and a clone beside it.
REFERENCE = PACKAGE / "reference" if (PACKAGE / "reference").is_dir() else PACKAGE.parent / "results" / "reference"


class Snapshot(Struct, frozen=True):
    """A setting's evidence, without its data."""

    setting: Setting
    caveat: str
    facts: Facts | None
    runs: dict[str, list[str]]  # each model's run ids, by seed
    extras: list[str]
    measurement: Measurement | None
    counts: Counts | None
    format: int = 1


def snapshots(root: Path) -> dict[Setting, Snapshot]:
    found = (read_json(path, Snapshot) for path in sorted(root.glob("settings/*.json")))
    return {snapshot.setting: snapshot for snapshot in found}


def reference_evidence(root: Path, snapshot: Snapshot) -> Evidence:
    evidence = Evidence(snapshot.setting, load_paper(snapshot.setting.paper), snapshot.caveat, snapshot.facts)
    evidence.measurement, evidence.counts = snapshot.measurement, snapshot.counts
    evidence.intervals, evidence.is_reference = root / "intervals", True
    for model, runs in snapshot.runs.items():
        folders = [RunFolder(root / "runs" / run) for run in runs]
        evaluations = [read_json(folder.scores, Scored).test for folder in folders]
        evidence.outcomes[model] = Outcome(folders, evaluations, extra=model in snapshot.extras)
    return evidence


def publish(root: Path, evidence: Evidence) -> None:
    """Copy a setting's measured models, but for their weights and predictions. Those published before it stay."""
    earlier = snapshots(root).get(evidence.setting)
    outcomes = {model: outcome for model, outcome in evidence.outcomes.items() if outcome.is_measured}
    for folder in (folder for outcome in outcomes.values() for folder in outcome.folders):
        (target := root / "runs" / folder.path.name).mkdir(parents=True, exist_ok=True)
        for path in (folder.record, folder.history, folder.scores, *map(folder.matches, SCORED_PARTS)):
            shutil.copyfile(path, target / path.name)
    runs = {model: [folder.path.name for folder in outcome.folders] for model, outcome in outcomes.items()}
    extras = [model for model, outcome in outcomes.items() if outcome.extra]
    if earlier and earlier.facts == evidence.facts:
        runs, extras = earlier.runs | runs, sorted({*earlier.extras, *extras})
    snapshot = Snapshot(
        evidence.setting, evidence.caveat, evidence.facts, runs, extras, evidence.measurement, evidence.counts
    )
    write_json(root / "settings" / f"{evidence.setting.key}.json", snapshot)

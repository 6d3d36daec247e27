"""The results that ship with pcbbench. They belong to the commits that their records name, and never go stale."""

from pathlib import Path

from msgspec import Struct

from pcbbench.data.facts import Facts
from pcbbench.evaluation.scoring import Scored
from pcbbench.files import read_json
from pcbbench.fingerprint import PACKAGE
from pcbbench.papers.paper import load_paper
from pcbbench.reporting.evidence import Evidence, Outcome
from pcbbench.runs.costs import Counts, Measurement
from pcbbench.runs.setting import Setting
from pcbbench.runs.store import RunFolder

# A wheel has them inside the package, and a clone beside it.
REFERENCE = PACKAGE / "reference" if (PACKAGE / "reference").is_dir() else PACKAGE.parent / "results" / "reference"


class Snapshot(Struct, frozen=True):
    """A setting's evidence, without its data."""

    setting: Setting
    caveat: str
    facts: Facts | None
    runs: dict[str, list[str]]  # each model's run ids, by seed
    extras: list[str]
    counts: Counts | None
    format: int = 1


def snapshots(root: Path) -> dict[Setting, Snapshot]:
    found = (read_json(path, Snapshot) for path in sorted(root.glob("settings/*.json")))
    return {snapshot.setting: snapshot for snapshot in found}


def costs_file(root: Path, dataset: str) -> Path:
    return root / "costs" / f"{dataset}.json"


def reference_costs(root: Path, dataset: str) -> Measurement | None:
    return read_json(path, Measurement) if (path := costs_file(root, dataset)).exists() else None


def reference_evidence(root: Path, snapshot: Snapshot) -> Evidence:
    evidence = Evidence(snapshot.setting, load_paper(snapshot.setting.paper), snapshot.caveat, snapshot.facts)
    evidence.measurement, evidence.counts = reference_costs(root, snapshot.setting.dataset), snapshot.counts
    evidence.intervals, evidence.is_reference = root / "intervals", True
    for model, runs in snapshot.runs.items():
        folders = [RunFolder(root / "runs" / run) for run in runs]
        evaluations = [read_json(folder.scores, Scored).test for folder in folders]
        evidence.outcomes[model] = Outcome(folders, evaluations, extra=model in snapshot.extras)
    return evidence

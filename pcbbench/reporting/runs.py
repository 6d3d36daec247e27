"""The runs that figures show, and what they read of them."""

from collections.abc import Iterable

from pcbbench.data.prepared import Split
from pcbbench.evaluation.coco import Detection
from pcbbench.evaluation.confusion import Pairing, pairings
from pcbbench.files import read_json
from pcbbench.reporting.evidence import Evidence, Outcome


def finished(evidence: Evidence, models: Iterable[str]) -> dict[str, Outcome]:
    outcomes = {model: evidence.outcome(model) for model in models}
    return {model: outcome for model, outcome in outcomes.items() if outcome.is_measured}


def finished_pair(evidence: Evidence) -> dict[str, Outcome]:
    return finished(evidence, (evidence.paper.baseline, evidence.paper.proposed))


def first_seed_detections(outcome: Outcome) -> list[Detection]:
    return read_json(outcome.folders[0].predictions("test"), list[Detection])


def first_seed_pairings(outcome: Outcome, split: Split) -> list[list[Pairing]]:
    """For each test image, at the threshold chosen on validation."""
    return pairings(split.parts["test"], first_seed_detections(outcome), outcome.evaluations[0].threshold)


def conditions(evidence: Evidence, models: Iterable[str], seeds: str = "first seed") -> str:
    """The evidence's conditions and, where these models have several seeds, what the figure does with them."""
    several = any(len(evidence.outcome(model).folders) > 1 for model in models)
    return f"On {evidence.conditions}" + (f"; {seeds}" if several else "")

"""Finding the two results that a user wants compared."""

import itertools
from typing import NamedTuple

from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.scoring import scores_of
from pcbbench.files import read_json
from pcbbench.pipeline.external import external_outcomes
from pcbbench.pipeline.library import Library
from pcbbench.reporting.evidence import Outcome
from pcbbench.runs.run import Record
from pcbbench.runs.store import RunFolder


class Result(NamedTuple):
    name: str
    conditions: str
    truth: str
    outcome: Outcome


def find_pair(library: Library, first: str, second: str) -> tuple[Result, Result]:
    """Each name is a model with all its seeds, an external row, or a run's id. The best shared setting is preferred."""
    pairs = list(itertools.product(_results(library, first), _results(library, second)))
    comparable = [(a, b) for a, b in pairs if a.truth == b.truth]
    if not comparable:
        a, b = pairs[0]
        raise PcbbenchError(
            f"{first} ({a.conditions}) and {second} ({b.conditions}) were scored on different test images, "
            "so they cannot be compared; run both with one --dataset and --split"
        )
    return min(comparable, key=lambda pair: pair[0].conditions != pair[1].conditions)


def _results(library: Library, name: str) -> list[Result]:
    results = [
        Result(name, f"{evidence.conditions}, for {evidence.paper.id}", evidence.facts.truth, outcome)
        for evidence in library.ranked()
        if evidence.facts and (outcome := evidence.external.get(name) or evidence.outcome(name.lower())).is_measured
    ]
    for truth in (path.name for path in library.workspace.external.glob("*")):
        if external := external_outcomes(library.workspace, truth).get(name):
            results.append(Result(name, "external predictions", truth, external))
    for runs in (library.workspace.runs, library.reference / "runs"):
        folder = RunFolder(runs / name.lower())
        if name.isalnum() and (evaluation := scores_of(folder)):
            record, outcome = read_json(folder.record, Record), Outcome([folder], [evaluation])
            conditions = f"{record.run.model}, seed {record.run.seed}, {record.dataset}, {record.split} split"
            results.append(Result(name, conditions, str(outcome.matches()[0].truth), outcome))
    if not results:
        raise PcbbenchError(f"{name} has no current result here; `pcbbench table` shows what is measured")
    return results

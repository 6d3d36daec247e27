"""Scoring a stored run: the threshold comes from validation, and the scores from test."""

from msgspec import Struct

from pcbbench.data.prepared import Split
from pcbbench.evaluation.coco import Detection, match
from pcbbench.evaluation.metrics import Evaluation, best_threshold, evaluate
from pcbbench.files import read_json, write_json
from pcbbench.fingerprint import fingerprint
from pcbbench.runs.store import SCORED_PARTS, RunFolder


class _Stored(Struct, frozen=True):
    code: str
    test: Evaluation


def score_run(folder: RunFolder, split: Split) -> Evaluation:
    matches = {}
    for part in SCORED_PARTS:
        matches[part] = match(split.parts[part], split.classes, read_json(folder.predictions(part), list[Detection]))
        matches[part].save(folder.matches(part))
    evaluation = evaluate(matches["test"], best_threshold(matches["val"]))
    write_json(folder.scores, _Stored(_code(), evaluation))
    return evaluation


def stored_scores(folder: RunFolder) -> Evaluation | None:
    """The run's test scores, if today's evaluator made them."""
    stored = read_json(folder.scores, _Stored) if folder.scores.exists() else None
    return stored.test if stored and stored.code == _code() else None


def _code() -> str:
    return fingerprint(__name__, within=("pcbbench.evaluation",))

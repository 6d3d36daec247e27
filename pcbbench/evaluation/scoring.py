"""Scoring a stored run: the threshold comes from validation, and the scores from test."""

from msgspec import Struct

from pcbbench.data.prepared import Split
from pcbbench.evaluation.coco import Detection, match
from pcbbench.evaluation.matches import Matches
from pcbbench.evaluation.metrics import Evaluation, best_threshold, evaluate
from pcbbench.files import read_json, sha256, write_json
from pcbbench.fingerprint import fingerprint
from pcbbench.runs.store import SCORED_PARTS, RunFolder


class Scored(Struct, frozen=True):
    code: str
    test: Evaluation
    sha256: dict[str, str]  # of the matches


def score_run(folder: RunFolder, split: Split) -> Evaluation:
    for part in SCORED_PARTS:
        detections = read_json(folder.predictions(part), list[Detection])
        match(split.parts[part], split.classes, detections).save(folder.matches(part))
    return save_scores(folder, rescore(folder))


def rescore(folder: RunFolder) -> Evaluation:
    """From the stored matches. Without any for validation, the threshold is the one that was given."""
    validation = folder.matches("val")
    if validation.exists():
        threshold = best_threshold(Matches.load(validation))
    else:
        threshold = read_json(folder.scores, Scored).test.threshold
    return evaluate(Matches.load(folder.matches("test")), threshold)


def save_scores(folder: RunFolder, evaluation: Evaluation) -> Evaluation:
    files = [path for part in SCORED_PARTS if (path := folder.matches(part)).exists()]
    write_json(folder.scores, Scored(_code(), evaluation, {path.name: sha256(path.read_bytes()) for path in files}))
    return evaluation


def stored_scores(folder: RunFolder) -> Evaluation | None:
    """The run's test scores, if today's evaluator made them and their matches are there."""
    stored = read_json(folder.scores, _Made).code if folder.scores.exists() else None
    is_current = stored == _code() and folder.matches("test").exists()
    return read_json(folder.scores, Scored).test if is_current else None


def scores_of(folder: RunFolder) -> Evaluation | None:
    """Also of a run that an earlier evaluator scored."""
    return stored_scores(folder) or (rescore(folder) if folder.matches("val").exists() else None)


class _Made(Struct):
    code: str


def _code() -> str:
    return fingerprint(__name__, within=("pcbbench.evaluation",))

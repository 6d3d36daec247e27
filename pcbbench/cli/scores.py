"""`pcbbench compare` and `pcbbench score`."""

import json
from collections.abc import Mapping
from pathlib import Path

import msgspec
import typer
from tabulate import tabulate

from pcbbench.cli.terminal import current_workspace, say
from pcbbench.data.catalog import DATASETS
from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.coco import match
from pcbbench.evaluation.contrasts import contrast
from pcbbench.evaluation.conventions import as_ultralytics, at_loose_iou
from pcbbench.evaluation.diagnosis import by_size, lost_ap
from pcbbench.evaluation.foreign import Truth, read_predictions, read_truth
from pcbbench.evaluation.intervals import OVERALL, Interval, estimate, resample
from pcbbench.evaluation.metrics import evaluate
from pcbbench.papers.paper import load_paper
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.external import save_external
from pcbbench.pipeline.index import Index
from pcbbench.pipeline.pairing import Result
from pcbbench.pipeline.plan import Options
from pcbbench.pipeline.stages import refresh_csvs
from pcbbench.reporting.formats import COLUMNS
from pcbbench.reporting.rows import SCORES
from pcbbench.text import for_terminal

ALL = "all classes"
BY_CLASS = ("map50", "map50_95")


def print_comparison(a: Result, b: Result, as_json: bool) -> None:
    def outcome(interval: Interval) -> str:
        return f"{(a if interval.value > 0 else b).name} is higher" if interval.excludes_zero else "indistinguishable"

    def entries(scores: Mapping[str, Interval]) -> dict[str, object]:
        return {score: interval._asdict() | {"outcome": outcome(interval)} for score, interval in scores.items()}

    estimates = contrast([(1, a.outcome.seeds), (-1, b.outcome.seeds)])
    classes = dict(estimates.intervals)
    overall = classes.pop(OVERALL)
    if as_json:
        sides = {key: {"name": side.name, "conditions": side.conditions} for key, side in (("a", a), ("b", b))}
        scores = {"overall": entries(overall), "classes": {name: entries(each) for name, each in classes.items()}}
        typer.echo(json.dumps(sides | {"covers_seeds": estimates.covers_seeds} | scores, indent=2))
        return
    cells = [(ALL, score, overall[score]) for score in SCORES]
    cells += [(name, score, classes[name][score]) for score in BY_CLASS for name in classes]
    rows = [[name, COLUMNS[score].heading, _points(each, "+"), outcome(each)] for name, score, each in cells]
    lines = [f"{side.name}: {side.conditions}; seeds: {len(side.outcome.folders)}" for side in (a, b)]
    lines += ["", _table(["class", "score", f"{a.name} minus {b.name} [95% interval]", "outcome"], rows, 2)]
    lines += ["Each interval stands alone: of 20 between equal models, about one misses zero."]
    lines += ["With one seed, they leave out the noise between seeds."] * (not estimates.covers_seeds)
    typer.echo("\n".join(lines))


def print_score(
    source: str, path: Path, split: str | None, paper: str, confidence: float, name: str | None, as_json: bool
) -> None:
    workspace = current_workspace()
    if not 0 <= confidence <= 1:
        raise PcbbenchError("--confidence must be from 0 to 1")
    if source not in DATASETS and (name is not None or split):
        raise PcbbenchError(f"--name and --split need --truth to be a dataset: {', '.join(DATASETS)}")
    truth = _test_part(source, split, paper) if source in DATASETS else read_truth(Path(source))
    matches = match(truth.samples, truth.classes, read_predictions(path, truth))
    evaluation, intervals = evaluate(matches, confidence), estimate([(1, [resample(matches, confidence)])]).intervals
    theirs, loose, lost = as_ultralytics(matches)[0], at_loose_iou(matches, confidence), lost_ap(matches)
    sizes, older = by_size(matches, confidence), as_ultralytics(matches, older=True)[0]
    unanswered = len(truth.samples) - len({*matches.image.tolist()})
    if name is not None:
        save_external(workspace, name, matches, evaluation)
        for setting in Index(workspace).settings():
            refresh_csvs(Experiment(workspace, setting))
        say(f"{name} is now a row of the comparison tables on these test images.")
    if as_json:
        more = {
            "confidence": confidence,
            "intervals": {score: interval[1:] for score, interval in intervals[OVERALL].items()},
            "classes": evaluation.per_class,
            "covers_seeds": False,
            "images": len(truth.samples),
            "images_without_predictions": unanswered,
            "ultralytics": theirs,
            "ultralytics_older": older,
            "iou33": {"precision": loose.precision, "recall": loose.recall, "map": loose.map50, "f1": loose.f1},
            "lost_map50": lost,
            "sizes": sizes,
        }
        typer.echo(json.dumps(msgspec.to_builtins(evaluation.overall) | msgspec.to_builtins(more), indent=2))
        return
    rows = [[row or ALL, *(_points(each[score]) for score in SCORES)] for row, each in intervals.items()]
    others = {f"{size}, {part.defects:,} defects": part for size, part in sizes.items()}
    for row, scores in (others | {"as ultralytics 8.4.255": theirs, "as ultralytics 8.3.100": older}).items():
        rows.append([row, *(f"{100 * getattr(scores, name):.1f}" if hasattr(scores, name) else "-" for name in SCORES)])
    lines = [
        _table(["", *(COLUMNS[score].heading for score in SCORES)], rows),
        f"In brackets: 95% intervals over the {len(truth.samples):,} images; they leave out the noise between seeds.",
        f"Images without any prediction: {unanswered:,}.",
        f"Precision and recall are at confidence {confidence:g}; ultralytics picks the best on these very images.",
        f"At DeepPCB's IoU of 0.33: mAP {100 * loose.map50:.1f}, F1 {100 * loose.f1:.1f}.",
        f"Points of mAP50 lost to: {', '.join(f'{cause} {100 * share:.1f}' for cause, share in lost.items())}.",
    ]
    typer.echo("\n".join(lines))


def _test_part(dataset: str, split: str | None, paper: str) -> Truth:
    """Ids count from 1, as in the split's `test-labels.json`."""
    setting = Options(paper=paper, dataset=dataset, split=split).setting(paper, load_paper(paper).tables[0])
    experiment = Experiment(current_workspace(), setting)
    samples, classes = experiment.split.parts["test"], experiment.split.classes
    files = {image.name: image.file for image in experiment.dataset.images}
    names = [files.get(sample.name, f"{sample.name}.png") for sample in samples]
    return Truth(samples, classes, names, range(1, len(samples) + 1), range(1, len(classes) + 1))


def _points(interval: Interval, sign: str = "") -> str:
    value, low, high = (format(100 * end, f"{sign}.1f") for end in interval)
    return f"{value} [{low}, {high}]"


def _table(headings: list[str], rows: list[list[str]], right: int | None = None) -> str:
    sides = ["right" if column == right else "left" for column in range(len(headings))]
    cells = [[for_terminal(cell) for cell in row] for row in (headings, *rows)]
    return tabulate(cells, "firstrow", disable_numparse=True, colalign=sides)

"""Each claim of a paper, ruled on by the rules in docs/verdicts.md. They report measurements, never motives."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from pcbbench.data.catalog import SOURCES
from pcbbench.evaluation.conventions import as_ultralytics
from pcbbench.evaluation.intervals import OVERALL, Interval
from pcbbench.models.registry import find_model
from pcbbench.papers.audit import Span, has_fewer_modules
from pcbbench.papers.paper import Claim, Cumulative, Gain, Paper, Printed, Row, Smaller, Speed, Table
from pcbbench.reporting.formats import COLUMNS
from pcbbench.reporting.rows import SCORES
from pcbbench.reporting.sheet import Sheet

REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_TESTED = "reproduced", "not reproduced", "inconclusive", "not tested"
WIDEST_SHORTFALL = 2.0  # points below a printed score that its interval may reach, and still confirm it
TOLERANCE = 0.1  # of a printed size or speed


class Ruling(NamedTuple):
    verdict: str
    reason: str
    is_of_training: bool = False


class Verdict(NamedTuple):
    table: int
    claim: str
    is_cell: bool
    verdict: str
    reason: str
    assumed: list[str]


def verdicts(paper: Paper, sheet_of: Callable[[Table], Sheet]) -> list[Verdict]:
    """The prose's claims, then the printed cells. `sheet_of` gives the table that is nearest to the paper's setting."""
    found = []
    for claim in paper.claims:
        for words, models, ruling in _rule(claim, sheet_of(paper.table(claim.table))):
            stated = f"{words} ({claim.where})" if claim.where else words
            found.append(Verdict(claim.table, stated, False, *ruling[:2], _assumed(paper, models, ruling)))
    for table in paper.tables:
        for row in table.rows:
            for column, value in row.printed.items():
                words, ruling = f"{row.label}: {COLUMNS[column].heading} {value}", _cell(sheet_of(table), row, column)
                found.append(
                    Verdict(
                        table.number, words, True, *ruling[:2], _assumed(paper, [row.model or paper.proposed], ruling)
                    )
                )
    return found


def condensed(found: Sequence[Verdict]) -> list[Verdict]:
    """With a table's cells that are untested for one reason as one entry."""
    untested = [each for each in found if each.is_cell and each.verdict == NOT_TESTED]
    counts = Counter((each.table, each.reason) for each in untested)
    return [each for each in found if each not in untested] + [
        Verdict(table, f"{count} printed cell{'s' * (count > 1)}", True, NOT_TESTED, reason, [])
        for (table, reason), count in counts.items()
    ]


def _rule(claim: Claim, sheet: Sheet) -> Iterator[tuple[str, Sequence[str], Ruling]]:
    match claim:
        case Gain():
            score = " on ".join([COLUMNS[claim.score].heading, *claim.defect[:1]])
            for rival in claim.over:
                ruling = _accuracy(sheet, {claim.model: 1, rival: -1}, claim.score, claim.points, claim.defect)
                words = f"{claim.model} beats {rival} by {'at least ' * bool(claim.up_to)}{claim.points} in {score}"
                yield words, (claim.model, rival), ruling
        case Speed():
            yield f"{claim.model} runs at {claim.fps} FPS or more", [claim.model], _speed(sheet, claim)
        case Smaller():
            words = f"{claim.model} is {claim.percent}% smaller than {claim.than}"
            yield words, (claim.model, claim.than), _smaller(sheet, claim)
        case Cumulative():
            words = f"no module lowers {COLUMNS[claim.score].heading} when it is added"
            yield words, sheet.table.models, _cumulative(sheet, claim.score)


def _cell(sheet: Sheet, row: Row, column: str) -> Ruling:
    printed = row.printed[column]
    if column in SCORES:
        return _accuracy(sheet, {row.model: 1}, column, printed, row.defect)
    if column == "size_mb":
        return _weights(sheet, row.model, printed)
    measured = sheet.frame.set_index(sheet.name_column)[column].dropna().get(row.label)
    if column == "fps":
        if measured is None or not _on_papers_gpu(sheet):
            return Ruling(NOT_TESTED, f"it needs a measurement on the paper's GPU, {sheet.evidence.paper.gpu}")
        return _either(measured >= (1 - TOLERANCE) * printed, f"measured {measured:.1f}")
    if column == "saving":
        return _saving(measured, printed, sheet)
    if untested := _unfit(sheet, []):
        return untested
    return _either(measured == printed, f"counted {measured}")


def _accuracy(sheet: Sheet, weights: Mapping[str, int], score: str, printed: Printed, defect: Sequence[str]) -> Ruling:
    """Of one model's score, or of a gain."""
    if untested := _unfit(sheet, list(weights)):
        return untested
    estimates = sheet.evidence.estimates(weights)
    name = next((name for name in defect or [OVERALL] if name in estimates.intervals), None)
    if name is None:
        return Ruling(NOT_TESTED, "the test images have no such defect")
    ours = Interval(*(100 * end for end in estimates.intervals[name][score]))
    theirs = _by_ultralytics(sheet, weights, name, score)
    reason = (
        f"measured {ours.value:.1f} ({ours.low:.1f} to {ours.high:.1f}), and up to {theirs:.1f} by ultralytics' method"
    )
    least = Span.of(printed).low
    if not estimates.covers_seeds:
        return Ruling(INCONCLUSIVE, f"{reason}; one seed cannot show how far seeds differ", True)
    if ours.high < least:
        if theirs + ours.high - ours.value < least:
            return Ruling(NOT_REPRODUCED, reason, True)
        return Ruling(INCONCLUSIVE, f"{reason}; it falls short by our method alone", True)
    if ours.low > (0 if len(weights) > 1 else printed - WIDEST_SHORTFALL):
        return Ruling(REPRODUCED, reason, True)
    return Ruling(INCONCLUSIVE, f"{reason}; the interval is too wide", True)


def _by_ultralytics(sheet: Sheet, weights: Mapping[str, int], name: str, score: str) -> float:
    """The higher of what its older and newer releases give, since a paper does not say which it used."""

    def mean(model: str, older: bool) -> float:
        seeds = (as_ultralytics(matches, older) for matches in sheet.evidence.outcome(model).matches())
        return fmean(getattr(classes[name] if name != OVERALL else overall, score) for overall, classes in seeds)

    return 100 * max(sum(weight * mean(model, older) for model, weight in weights.items()) for older in (False, True))


def _cumulative(sheet: Sheet, score: str) -> Ruling:
    """By the row that adds a module to the least effect. The worst of many steps is low by chance, too, so one that
    seems to harm settles nothing unless its interval, doubled, says so."""
    if untested := _unfit(sheet, sheet.table.models):
        return untested
    rows = sheet.table.rows
    pairs = [(row, fewer) for row in rows for fewer in rows if has_fewer_modules(fewer, row)]
    steps = [(a.model, b.model) for a, b in pairs if a.switches.count("yes") == b.switches.count("yes") + 1]
    if not steps:
        return Ruling(NOT_TESTED, "no two rows of its table differ by one module")
    gains = {(more, fewer): sheet.evidence.estimates({more: 1, fewer: -1}) for more, fewer in steps}
    intervals = {step: Interval(*(100 * end for end in gain.intervals[OVERALL][score])) for step, gain in gains.items()}
    (more, fewer), worst = min(intervals.items(), key=lambda item: item[1].value)
    reason = f"the worst step, {fewer} to {more}, is {worst.value:+.1f} ({worst.low:+.1f} to {worst.high:+.1f})"
    theirs = _by_ultralytics(sheet, {more: 1, fewer: -1}, OVERALL, score)
    if all(gain.covers_seeds for gain in gains.values()):
        if all(interval.low >= 0 for interval in intervals.values()):
            return Ruling(REPRODUCED, reason, True)
        if max(worst.value, theirs) + 2 * (worst.high - worst.value) < 0:
            return Ruling(NOT_REPRODUCED, reason, True)
    return Ruling(INCONCLUSIVE, reason, True)


def _unfit(sheet: Sheet, models: Sequence[str]) -> Ruling | None:
    """Why this evidence cannot rule on an accuracy."""
    evidence, table = sheet.evidence, sheet.table
    setting, facts = evidence.setting, evidence.facts
    as_published = (setting.profile, setting.budget, setting.dataset, setting.split)
    if facts and facts.is_partial:
        return Ruling(NOT_TESTED, f"it needs all of {table.dataset}, and the workspace has {facts.coverage} images")
    is_measured = all(evidence.outcome(model).is_measured for model in models)
    if as_published != ("paper", 1, table.dataset, "published") or not facts or not is_measured:
        command = f"pcbbench run-all --profile paper --paper {evidence.paper.id} --table {table.number}"
        return Ruling(NOT_TESTED, f"it needs `{command}`")
    return None


def _speed(sheet: Sheet, claim: Speed) -> Ruling:
    cost, measurement = sheet.evidence.cost(claim.model), sheet.evidence.measurement
    if not cost or not measurement or sheet.evidence.setting.dataset not in SOURCES:
        return Ruling(NOT_TESTED, f"{claim.model} has not been timed on a public dataset")
    fps = 1000 / cost.end_to_end.median
    dataset, gpu = sheet.evidence.setting.dataset, sheet.evidence.paper.gpu
    reason = f"measured {fps:.1f} for {dataset} on {measurement.hardware}; the paper used {gpu}"
    if fps < claim.fps and not _on_papers_gpu(sheet):
        return Ruling(INCONCLUSIVE, reason)
    return _either(fps >= claim.fps, reason)


def _on_papers_gpu(sheet: Sheet) -> bool:
    measurement, gpu = sheet.evidence.measurement, sheet.evidence.paper.gpu
    is_its_data = sheet.evidence.setting.dataset == sheet.table.dataset
    return bool(is_its_data and measurement and gpu and measurement.hardware.partition(";")[0].endswith(gpu))


def _weights(sheet: Sheet, model: str, printed: Printed) -> Ruling:
    """A paper gives a file's size, and not its precision."""
    if not (params := _params(sheet, model)):
        return _not_counted(sheet)
    half, single = (params * width / 1e6 for width in (2, 4))
    fits = any(abs(size - printed) <= TOLERANCE * printed for size in (half, single))
    return _either(fits, f"its weights take {half:.1f} MB in fp16, and {single:.1f} MB in fp32")


def _smaller(sheet: Sheet, claim: Smaller) -> Ruling:
    own, other = _params(sheet, claim.model), _params(sheet, claim.than)
    return _saving(100 - 100 * own / other if own and other else None, claim.percent, sheet)


def _params(sheet: Sheet, model: str) -> int | None:
    counts, cost = sheet.evidence.counts, sheet.evidence.cost(model)
    return (counts.models.get(model) if counts else None) or (cost.size.params if cost else None)


def _saving(measured: float | None, printed: Printed, sheet: Sheet) -> Ruling:
    if measured is None:
        return _not_counted(sheet)
    return _either(measured >= (1 - TOLERANCE) * printed, f"counted {measured:.1f}% fewer parameters")


def _not_counted(sheet: Sheet) -> Ruling:
    paper = sheet.evidence.paper
    number = next((table.number for table in paper.tables if table.kind == "modules"), None)
    if number is None:
        return Ruling(NOT_TESTED, "its models have not been measured")
    return Ruling(NOT_TESTED, f"it needs `pcbbench run-all --paper {paper.id} --table {number}`, which trains nothing")


def _either(holds: bool, reason: str) -> Ruling:
    return Ruling(REPRODUCED if holds else NOT_REPRODUCED, reason)


def _assumed(paper: Paper, models: Sequence[str], ruling: Ruling) -> list[str]:
    if ruling.verdict == NOT_TESTED:
        return []
    rebuilt = [model for model in models if find_model(model).fidelity != "upstream"]
    return [
        *paper.assumptions * ruling.is_of_training,
        *([f"our rebuilding of {', '.join(rebuilt)}"] if rebuilt else []),
    ]

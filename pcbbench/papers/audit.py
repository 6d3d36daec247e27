"""Arithmetic on a paper's printed values. It needs no measurement, and nothing that rounding explains is a finding."""

import itertools
from collections.abc import Iterator, Sequence
from decimal import Decimal
from statistics import fmean
from typing import NamedTuple, get_args

from pcbbench.papers.paper import Cumulative, Gain, Paper, Printed, Row, Score, Table

SCORES = get_args(Score)
FEWEST_REPEATED = 3  # scores; two models can share fewer by chance


class Finding(NamedTuple):
    check: str
    place: str
    detail: str


class Span(NamedTuple):
    """The values that could have been printed so."""

    low: float
    high: float

    @classmethod
    def of(cls, printed: Printed) -> Span:
        """Papers round, and some cut off instead."""
        step = 10.0 ** int(Decimal(str(printed)).as_tuple().exponent)
        return cls(printed - step / 2, printed + step)

    def meets(self, other: Span) -> bool:
        return self.low <= other.high and other.low <= self.high

    def minus(self, other: Span) -> Span:
        return Span(self.low - other.high, self.high - other.low)


def audit(paper: Paper) -> list[Finding]:
    findings = [*_split_sizes(paper), *_repeats(paper)]
    for table in paper.tables:
        findings += [*_class_means(table), *_below_baseline(paper, table)]
        findings += [
            finding for row in table.rows for finding in _within_row(f"Table {table.number}, {row.label}", row)
        ]
    for claim in paper.claims:
        if isinstance(claim, Gain):
            findings += _gain(paper, claim)
        elif isinstance(claim, Cumulative):
            findings += _cumulative(paper.table(claim.table), claim.score)
    return findings


def _within_row(place: str, row: Row) -> Iterator[Finding]:
    printed = row.printed
    if not {"precision", "recall"} <= printed.keys():
        return
    p, r = printed["precision"], printed["recall"]
    precision, recall = Span.of(p), Span.of(r)
    if "f1" in printed and not Span.of(printed["f1"]).meets(Span(*map(_f1, precision, recall, strict=True))):
        yield Finding(
            "F1", place, f"precision {p} and recall {r} give F1 {_f1(p, r):.1f}, but {printed['f1']} is printed"
        )
    # A class's AP is at least P x R, which is at least P + R - 1. That bound is linear, so it holds for class means.
    if "map50" in printed and Span.of(printed["map50"]).high < precision.low + recall.low - 100:
        least = f"precision {p} and recall {r} need mAP50 {p + r - 100:.1f} or more"
        yield Finding("mAP50 bound", place, f"{least}, but {printed['map50']} is printed")


def _class_means(table: Table) -> Iterator[Finding]:
    """The overall F1 may be that of the overall precision and recall, so it is no mean."""
    for row, score in itertools.product((row for row in table.rows if not row.defect), SCORES[:-1]):
        classes = [each for each in table.rows if each.defect and each.model == row.model]
        if classes and all(score in each.printed for each in (row, *classes)):
            values = [each.printed[score] for each in classes]
            if not Span.of(row.printed[score]).meets(Span(*map(fmean, zip(*map(Span.of, values), strict=True)))):
                detail = f"the classes' mean {score} is {fmean(values):.1f}, but {row.printed[score]} is printed"
                yield Finding("class mean", f"Table {table.number}, {row.label}", detail)


def _repeats(paper: Paper) -> Iterator[Finding]:
    """Different experiments should differ, and one experiment should not."""
    rows = [(table, row) for table in paper.tables for row in table.rows if row.model and not row.defect]
    for (table, row), (other_table, other) in itertools.combinations(rows, 2):
        shared = [score for score in SCORES if score in row.printed and score in other.printed]
        place = f"Table {table.number}, {row.model} and Table {other_table.number}, {other.model}"
        same_data = (table.dataset, table.unexpanded) == (other_table.dataset, other_table.unexpanded)
        if row.model == other.model and same_data:
            for score in shared:
                if not Span.of(row.printed[score]).meets(Span.of(other.printed[score])):
                    yield Finding("conflict", place, f"{score} is {row.printed[score]} and {other.printed[score]}")
            continue
        is_repeated = all(row.printed[score] == other.printed[score] for score in shared)
        if is_repeated and len(shared) >= (1 if row.model == other.model else FEWEST_REPEATED):
            values = ", ".join(f"{score} {row.printed[score]}" for score in shared)
            yield Finding("repeated row", place, f"both have {values}" + ("" if same_data else ", on different data"))


def _gain(paper: Paper, claim: Gain) -> Iterator[Finding]:
    table, stated = paper.table(claim.table), Span(Span.of(claim.points).low, Span.of(claim.up_to or claim.points).high)
    words = f"{claim.points}" + (f" to {claim.up_to}" if claim.up_to else "")
    for rival in claim.over:
        in_table = (None if claim.defect else table.printed(model, claim.score) for model in (rival, claim.model))
        before, after = claim.between or in_table
        if before is not None and after is not None and not stated.meets(Span.of(after).minus(Span.of(before))):
            score = " ".join([*claim.defect[:1], claim.score])
            detail = f"{claim.model} is said to gain {words} in {score} over {rival}, but {before} to {after} is"
            yield Finding("stated gain", claim.where or f"Table {table.number}", f"{detail} {after - before:.1f}")


def _cumulative(table: Table, score: str) -> Iterator[Finding]:
    rows = [row for row in table.rows if score in row.printed]
    for row in rows:
        beaten_by = [
            f"{fewer.model} has {fewer.printed[score]}"
            for fewer in rows
            if has_fewer_modules(fewer, row) and Span.of(row.printed[score]).high < Span.of(fewer.printed[score]).low
        ]
        if beaten_by:
            detail = f"gains are said to add up, but its {score} is {row.printed[score]}, and {', '.join(beaten_by)}"
            yield Finding("cumulative gains", f"Table {table.number}, {row.model}", detail)


def has_fewer_modules(row: Row, other: Row) -> bool:
    return _modules(row.switches) < _modules(other.switches)


def _below_baseline(paper: Paper, table: Table) -> Iterator[Finding]:
    """An ablation without the baseline hides how its rows stand to it."""
    others = (other.printed(paper.baseline, "map50") for other in paper.tables if other.dataset == table.dataset)
    baseline = next(filter(None, others), None)
    if table.kind == "ablation" and baseline and paper.baseline not in table.models:
        scores = [row.printed["map50"] for row in table.rows if "map50" in row.printed and row.model != paper.proposed]
        if below := sum(Span.of(score).high < Span.of(baseline).low for score in scores):
            detail = f"{below} of its {len(scores)} variants have a lower map50 than {paper.baseline}'s {baseline}"
            yield Finding("below the baseline", f"Table {table.number}", detail)


def _split_sizes(paper: Paper) -> Iterator[Finding]:
    test = paper.images * Decimal(str(paper.test_share))
    if test % 1:
        detail = f"{paper.test_share:.0%} of {paper.images} images is {test}, so the parts' exact sizes are not known"
        yield Finding("split", "the data", detail)


def _modules(switches: Sequence[str]) -> set[int]:
    return {place for place, switch in enumerate(switches) if switch == "yes"}


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall > 0 else 0.0

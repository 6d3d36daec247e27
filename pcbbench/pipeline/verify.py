"""Checking that tables follow from the stored matches, and that no stored file has changed."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec.structs import astuple

from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.intervals import Estimates, Interval
from pcbbench.evaluation.metrics import Evaluation
from pcbbench.evaluation.scoring import Scored, rescore
from pcbbench.files import read_json, sha256
from pcbbench.pipeline.library import Library, Source
from pcbbench.pipeline.plan import setting_of
from pcbbench.reporting.evidence import Evidence, Outcome
from pcbbench.reporting.output import LEAKAGE_CSV, csv_files
from pcbbench.reporting.sheet import build_sheet, csv_path
from pcbbench.runs.run import Record
from pcbbench.runs.store import RunFolder


@dataclass
class Verification:
    runs: set[Path] = field(default_factory=set)
    tables: set[Path] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)


def verify(library: Library) -> Verification:
    """Of the reference results if the library has those alone, and otherwise of the workspace's."""
    found, anew = Verification(), TemporaryDirectory()
    library.sources = [source for source in library.sources if source.is_reference == library.reference_only]
    for evidence in map(library.evidence, library.sources):
        evidence.intervals = Path(anew.name)
        for outcome in (*evidence.outcomes.values(), *evidence.external.values()):
            _recompute(outcome, evidence, found)
    for path, text in dict(_tables(library)).items():
        found.tables.add(path)
        found.faults += _differences(path, text)
    root = library.reference if library.reference_only else library.workspace.results
    stored = {path for pattern in ("table*.csv", LEAKAGE_CSV) for path in root.glob(f"*/*/*/{pattern}")}
    found.faults += [f"{path}: no stored runs give this table" for path in sorted(stored - found.tables)]
    kept = library.reference / "intervals" if library.reference_only else library.workspace.intervals
    with anew:
        found.faults += _changed_intervals(kept, Path(anew.name))
    found.faults = list(dict.fromkeys(found.faults))
    return found


def _recompute(outcome: Outcome, evidence: Evidence, found: Verification) -> None:
    for number, folder in enumerate(outcome.folders):
        found.runs.add(folder.path)
        found.faults += _changed_files(folder, evidence.is_reference)
        try:
            evaluation = rescore(folder)
        except PcbbenchError as error:
            outcome.failure = str(error)
            found.faults.append(outcome.failure)
            continue
        if _figures(evaluation) != _figures(outcome.evaluations[number]):
            found.faults.append(f"{folder.scores}: its scores are not those of its matches")
        outcome.evaluations[number] = evaluation


def _figures(evaluation: Evaluation) -> list[float]:
    """Rounded, since machines differ in the last bits."""
    rows = (evaluation.overall, *evaluation.per_class.values())
    return [evaluation.threshold, *(round(value, 9) for scores in rows for value in astuple(scores))]


def _changed_files(folder: RunFolder, is_reference: bool) -> Iterator[str]:
    hashes = read_json(folder.scores, Scored).sha256
    if folder.record.exists():
        record = read_json(folder.record, Record)
        shipped = {folder.history.name: record.sha256[folder.history.name]}
        hashes = hashes | (shipped if is_reference else record.sha256)
        if record.run.id != folder.path.name:
            yield f"{folder.record}: its run is not the one that its folder names"
    for name, expected in hashes.items():
        if not (path := folder.path / name).exists():
            yield f"{path}: missing"
        elif sha256(path.read_bytes()) != expected:
            yield f"{path}: changed since it was written"


def _changed_intervals(kept: Path, anew: Path) -> Iterator[str]:
    """Tables print from these."""

    def ends(path: Path) -> list[Interval]:
        return [each for scores in read_json(path, Estimates).intervals.values() for each in scores.values()]

    for path in (kept / computed.name for computed in sorted(anew.iterdir())):
        if path.exists() and not np.allclose(ends(path), ends(anew / path.name), rtol=0, atol=1e-6):
            yield f"{path}: its figures are not those of the matches; delete it"


def _tables(library: Library) -> Iterator[tuple[Path, str]]:
    """Each CSV file that is there, with what it should hold. Tables without data have no prepared setting."""
    root = library.reference if library.reference_only else library.workspace.results
    settings = {setting for path in root.glob("*/*/*/table*.csv") if (setting := setting_of(path.parent))}
    for evidence in (
        library.evidence(Source(setting, library.reference_only)) for setting in sorted(settings, key=str)
    ):
        folder = library.results(evidence)
        for table in evidence.paper.tables:
            if csv_path(table, folder).exists():
                yield from csv_files(build_sheet(table, evidence), folder).items()
    for leakage, folder in library.leakages():
        if (folder / LEAKAGE_CSV).exists():
            yield folder / LEAKAGE_CSV, leakage.as_csv()


def _differences(path: Path, expected: str) -> Iterator[str]:
    if not path.exists():
        yield f"{path}: missing"
        return
    stored, computed = (list(csv.DictReader(io.StringIO(text))) for text in (path.read_text("utf-8-sig"), expected))
    for line, (was, should) in enumerate(zip_longest(stored, computed), 2):
        place = f"{path}, line {line} ({next(iter((should or was).values()))})"
        if not was or not should:
            yield f"{place}: the row is {'missing' if should else 'not among the results'}"
            continue
        for column in dict.fromkeys([*should, *was]):
            if not _same(was.get(column), should.get(column)):
                yield f"{place}, {column}: it has {was.get(column)!r}, but the store gives {should.get(column)!r}"


def _same(a: str | None, b: str | None) -> bool:
    """A spreadsheet saves 85.0 as 85, and True as TRUE."""
    try:
        return float(a or "") == float(b or "")
    except ValueError, TypeError:
        return str(a).lower() == str(b).lower()

"""`pcbbench predict` and `pcbbench export`."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path

import typer

from pcbbench.cli.terminal import current_workspace, say, show_progress
from pcbbench.data.dataset import load_dataset
from pcbbench.data.pictures import find_pictures, read_picture
from pcbbench.data.readers.finder import Finder
from pcbbench.errors import PcbbenchError, choose
from pcbbench.files import write_bytes
from pcbbench.inference.deployment import Deployment
from pcbbench.inference.predict import Finding, predict_files
from pcbbench.runs.lookup import find_run
from pcbbench.text import FORMULA_STARTS, for_spreadsheet


def predict(
    run: str,
    images: Sequence[Path],
    template: Path | None,
    style: str,
    confidence: float | None,
    recall: float | None,
    drawn_to: Path | None,
) -> None:
    render, workspace = choose("format", style, {"json": _as_json, "csv": _as_csv}), current_workspace()
    if not all(0 <= share <= 1 for share in (confidence or 0, recall or 0)) or None not in (confidence, recall):
        raise PcbbenchError("give either --confidence or --recall, from 0 to 1")
    deployment = Deployment(workspace, find_run(workspace, run))
    if deployment.uses_template != bool(template):
        raise PcbbenchError(f"{deployment.record.run.model} {'takes no' if template else 'needs a'} --template")
    files = _with_templates(find_pictures(images), template)
    confidence = deployment.threshold(recall) if confidence is None else confidence
    with show_progress() as progress:
        findings = predict_files(deployment, files, confidence, drawn_to, progress)
    typer.echo(render([finding for finding in findings if not finding.error], deployment.record.classes), nl=False)
    if errors := [finding.error for finding in findings if finding.error]:
        say("\n".join(errors))
        raise PcbbenchError(f"{len(errors)} of {len(files)} files could not be read, and are not in the output")


def export(run: str, like: Path | None, output: Path | None) -> None:
    workspace = current_workspace()
    record = find_run(workspace, run)
    output = output or Path(f"{record.run.model}-{record.run.id}.onnx")
    if output.suffix != ".onnx":
        raise PcbbenchError("--output must name a file that ends in .onnx")
    if not like:
        if not (dataset := load_dataset(workspace, record.dataset)):
            raise PcbbenchError(f"{record.dataset} is no longer in this workspace; give an image with --like")
        like = workspace.dataset(dataset.name) / dataset.images[0].file
    write_bytes(output, Deployment(workspace, record).onnx_file(read_picture(like)).read_bytes())
    typer.echo(output)


def _with_templates(files: Sequence[Path], template: Path | None) -> dict[Path, Path | None]:
    """`template` is one for all, or a folder with one named as each image."""
    if not template or template.is_file():
        return dict.fromkeys(files, template)
    finder = Finder(find_pictures([template]))
    found = {file: finder.find([f"{file.stem}."], file) for file in files}
    for file, candidates in found.items():
        if len(candidates) != 1:
            raise PcbbenchError(f"{template} has {len(candidates) or 'no'} templates named as {file}")
    return {file: candidates[0] for file, candidates in found.items()}


def _as_json(findings: Sequence[Finding], classes: Sequence[str]) -> str:
    def entry(finding: Finding) -> dict[str, object]:
        defects = [{"class": classes[label], "score": score, "box": box} for label, score, box in finding.defects]
        return {"image": str(finding.file), "defects": defects}

    return "[\n" + ",\n".join(json.dumps(entry(finding)) for finding in findings) + "\n]\n"


def _as_csv(findings: Sequence[Finding], classes: Sequence[str]) -> str:
    """A clean image has a row too, so that it differs from one that was never looked at."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["image", "class", "score", "x1", "y1", "x2", "y2"])
    for finding in findings:
        name = str(finding.file)
        name = (
            f"./{name}" if name.startswith(FORMULA_STARTS) else name
        )  # the same file, and no formula to a spreadsheet
        rows = [[name, for_spreadsheet(classes[label]), score, *box] for label, score, box in finding.defects]
        writer.writerows(rows or [[name, *[""] * 6]])
    return text.getvalue()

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
from pcbbench.errors import PcbbenchError, choose
from pcbbench.files import write_bytes
from pcbbench.inference.deployment import Deployment
from pcbbench.inference.predict import Finding, predict_files
from pcbbench.runs.lookup import find_run
from pcbbench.text import FORMULA_STARTS, for_spreadsheet


def predict(run: str, images: Sequence[Path], style: str, confidence: float | None, drawn_to: Path | None) -> None:
    render, workspace = choose("format", style, {"json": _as_json, "csv": _as_csv}), current_workspace()
    if confidence is not None and not 0 <= confidence <= 1:
        raise PcbbenchError("--confidence must be from 0 to 1")
    deployment, files = Deployment(workspace, find_run(workspace, run)), find_pictures(images)
    confidence = deployment.threshold() if confidence is None else confidence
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

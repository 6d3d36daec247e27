"""`pcbbench data`: a user's own boards."""

import json
import math
import tempfile
from pathlib import Path
from typing import Annotated, Any

import typer

from pcbbench.cli import options
from pcbbench.cli.terminal import current_workspace, say, show_progress
from pcbbench.errors import PcbbenchError
from pcbbench.text import for_terminal
lazy from pcbbench.data.contact_sheet import write_originals_sheet
lazy from pcbbench.data.readers.importing import store_dataset
lazy from pcbbench.data.readers.summary import catalog_entry, summarise
lazy from pcbbench.data.readers.survey import Request, Survey, survey
lazy from pcbbench.files import digest
lazy from pcbbench.pipeline.additions import Registrar
lazy from pcbbench.pipeline.execute import occupy

app = typer.Typer(help="Check and add your own labelled boards.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(help="Images with VOC, YOLO, COCO, LabelMe or CSV labels. It is only read.")]
Form = Annotated[str | None, typer.Option(help="voc, yolo, coco, labelme or csv, if it has several.", metavar="NAME")]
BoardPattern = Annotated[str | None, typer.Option(help="Finds the board's id in an image's path.", metavar="REGEX")]
BoardColumn = Annotated[str | None, typer.Option(help="The CSV column with the board's id.", metavar="NAME")]
Templates = Annotated[
    Path | None, typer.Option(help="Defect-free images, named as images or boards.", metavar="FOLDER")
]
Scale = Annotated[float | None, typer.Option(help="Resize by this, not to 640 px, and work in tiles.", metavar="X")]
SCALES = (0.01, 1.0)
SMALL_DEFECT = 12  # px


@app.command()
def check(
    path: Folder,
    form: Form = None,
    board_pattern: BoardPattern = None,
    board_column: BoardColumn = None,
    templates: Templates = None,
    scale: Scale = None,
    as_json: options.AsJson = False,
) -> None:
    """Count a folder's images and defects, draw some, and list all that is wrong."""
    found = _survey("", path, form, board_pattern, board_column, templates, scale)
    summary = summarise(found)
    if found.images:
        results = current_workspace().results.resolve()
        folder = Path(tempfile.mkdtemp()) if results.is_relative_to(path.resolve()) else results
        sheet = summary["contact_sheet"] = str(folder / f"data-check-{digest(str(path.resolve()))[:8]}.jpg")
        write_originals_sheet(found.images, found.dataset.classes, found.pixels, Path(sheet))
    typer.echo(json.dumps(summary, indent=2) if as_json else _as_text(summary))
    _require_sound(found)


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="For --dataset.")],
    path: Folder,
    form: Form = None,
    board_pattern: BoardPattern = None,
    board_column: BoardColumn = None,
    templates: Templates = None,
    scale: Scale = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a dataset of this name.")] = False,
) -> None:
    """Copy a folder into the workspace as a dataset, if nothing in it is wrong."""
    workspace = current_workspace()
    if workspace.store.resolve().is_relative_to(path.resolve()):
        raise PcbbenchError(f"the workspace would lie in {path}, which we never write to; run pcbbench from outside it")
    Registrar(workspace).require_dataset_name(name, replace)
    found = _survey(name, path, form, board_pattern, board_column, templates, scale)
    typer.echo(_as_text(summarise(found)))
    _require_sound(found)
    with occupy(workspace), show_progress() as progress:
        registrar = Registrar(workspace)
        registrar.dataset(name, catalog_entry(store_dataset(workspace, found, progress)))
        registrar.save()
    say(f"Added. Next: pcbbench run-all --dataset {name} --paper aeb --table 2 --models yolov10n")


def _survey(
    name: str,
    path: Path,
    form: str | None,
    pattern: str | None,
    column: str | None,
    templates: Path | None,
    scale: float | None,
) -> Survey:
    if scale is not None and not (math.isfinite(scale) and SCALES[0] <= scale <= SCALES[1]):
        raise PcbbenchError(f"--scale must be from {SCALES[0]:g} to {SCALES[1]:g}")
    with show_progress() as progress:
        return survey(name, Request(path, form, pattern, column, templates, scale), progress)


def _require_sound(found: Survey) -> None:
    if found.problems:
        raise PcbbenchError(f"problems to mend in the files: {len(found.problems)}")


def _as_text(summary: dict[str, Any]) -> str:
    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in counts.items())

    sizes = summary["defect_px"]
    lines = [
        f"Form: {summary['form']}. Images: {summary['images']:,}. Boxes: {summary['boxes']:,}.",
        f"Classes: {listed(summary['classes'])}.",
        f"Clean images: {summary['clean_images']:,} ({summary['images_without_labels']:,} without any labels).",
        f"Distinct source images: {summary['sources']:,}. Boards: {summary['boards'] or 'not known'}.",
        f"Split: your own ({listed(summary['parts'])})." if summary["parts"] else f"Split: {summary['split']}.",
    ]
    if sizes["median"]:
        advice = " That is small: give --scale to keep more of them." * (sizes["median"] < SMALL_DEFECT)
        lines.append("Defects after resizing: {smallest} to {largest} px, median {median}.".format(**sizes) + advice)
    if shared := summary["boards_in_train_and_test"]:
        lines.append(f"Boards in both training and test, which flatters scores: {', '.join(shared)}.")
    lines += [f"Left out, as a copy of {kept}: {copy}" for copy, kept in summary["copies_left_out"].items()]
    lines += [f"Contact sheet: {summary['contact_sheet']}"] if "contact_sheet" in summary else []
    return "\n".join(map(for_terminal, [*lines, *summary["problems"]]))

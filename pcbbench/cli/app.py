"""The `pcbbench` command. Its imports are lazy, so that `--help` is instant."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from pcbbench.cli import data, judge, options, runs, stage
from pcbbench.cli.terminal import current_workspace, say, show_progress, workspace_with_paper
from pcbbench.errors import PcbbenchError, choose
lazy from pcbbench.cli.models import print_models
lazy from pcbbench.cli.predict import export, predict
lazy from pcbbench.cli.run_all import Named, local_schedule, run_plan, slurm_schedule
lazy from pcbbench.data.catalog import SOURCES
lazy from pcbbench.data.sources.fetch import fetch
lazy from pcbbench.pipeline.library import Library
lazy from pcbbench.pipeline.plan import Options, make_plan
lazy from pcbbench.pipeline.slurm import Cluster
lazy from pcbbench.reporting.formats import FORMATS
lazy from pcbbench.reporting.output import refresh_files

app = typer.Typer(
    help="A reproducible benchmark for PCB defect detection. The current folder is the workspace.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(runs.app)
app.add_typer(judge.app)
app.add_typer(data.app, name="data")
app.add_typer(stage.app, name="stage", hidden=True)


@app.command("run-all")
def run_all(
    profile: options.Profile = "quick",
    paper: options.OnlyPaper = None,
    table: options.TableNumber = None,
    models: options.Models = None,
    dataset: options.Dataset = None,
    split: options.Split = None,
    seeds: options.Seeds = None,
    budget: options.Budget = None,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
    executor: Annotated[str, typer.Option(help="local or slurm.", metavar="NAME")] = "local",
    partition: Annotated[str | None, typer.Option(help="Slurm's partition.", metavar="NAME")] = None,
    time: Annotated[int, typer.Option(help="Slurm's limit, after which a job requeues.", metavar="MIN", min=2)] = 240,
    gpus: Annotated[int | None, typer.Option(help="For a Slurm job; 1, or 0 on the CPU.", metavar="N", min=0)] = None,
    cpus: Annotated[int, typer.Option(help="For a Slurm job.", metavar="N", min=1)] = 8,
    memory: Annotated[int | None, typer.Option(help="For a Slurm job.", metavar="GB", min=1)] = None,
    dry_run: options.DryRun = False,
) -> None:
    """Fetch, prepare, train, evaluate and measure, then print the tables. Finished work is not done again."""
    if choose("executor", executor, {"local": False, "slurm": True}):
        cluster = Cluster(partition, time, int(device != "cpu") if gpus is None else gpus, cpus, memory, jobs)
        schedule = slurm_schedule(device, cluster)
    elif (partition, gpus, memory) != (None, None, None):
        raise PcbbenchError("--partition, --gpus and --memory need --executor slurm")
    else:
        schedule = local_schedule(device, jobs)
    chosen = Options(profile, None, table, None, split, budget, (), seeds)
    run_plan(make_plan, chosen, Named(paper, dataset, models), schedule, dry_run)


@app.command("table")
def show_table(
    paper: Annotated[str, typer.Option(help="aeb, gtadh, extra or a YAML file.", metavar="ID")],
    table: options.TableNumber = None,
    profile: options.Profile = None,
    dataset: options.Dataset = None,
    split: options.Split = None,
    budget: options.Budget = None,
    reference: options.Reference = False,
    style: Annotated[str, typer.Option("--format", help="text, csv, md or latex.", metavar="NAME")] = "text",
) -> None:
    """Print a paper's tables from the best evidence at hand, with the printed values beside ours."""
    render, (workspace, name) = choose("format", style, FORMATS), workspace_with_paper(paper)
    sheets = Library(workspace, Options(profile, name, table, dataset, split, budget), reference).sheets(name or paper)
    typer.echo(render(sheets), nl=False)
    for sheet in (sheet for sheet in sheets if not sheet.evidence.is_reference):
        folder = workspace.results / sheet.evidence.setting.folder
        if sheet.is_measured:
            refresh_files(sheet, folder)
        elif sheet.csv_path(folder).exists():
            say(f"{sheet.csv_path(folder)} is left as it is: the store has no current run for it.")
    if not any(sheet.is_measured for sheet in sheets):
        say(
            f"Nothing is measured in {workspace.root}: run `pcbbench run-all --paper {paper}`, or try `--profile demo`."
        )


@app.command("fetch")
def fetch_dataset(
    name: Annotated[str, typer.Argument(help="hripcb or deeppcb.")],
    origin: Annotated[str | None, typer.Option("--from", help="A folder, archive or URL.", metavar="COPY")] = None,
    partial: Annotated[bool, typer.Option("--partial", help="Accept an incomplete copy.")] = False,
) -> None:
    """Download a public dataset, or take it from a copy, and verify every file."""
    source = choose("dataset", name, SOURCES)
    workspace = current_workspace()
    workspace.claim_store()
    with show_progress() as progress:
        dataset = fetch(workspace, source(), origin, partial, progress)
    images = dataset.coverage if dataset.is_partial else f"{len(dataset.images):,}"
    typer.echo(f"{name}: {images} images, {sum(len(image.boxes) for image in dataset.images):,} boxes")


@app.command("models")
def list_models(as_json: options.AsJson = False) -> None:
    """List the models with their fidelity, size (6 classes, 640 px) and the choices that we made."""
    print_models(as_json)


@app.command("predict")
def predict_images(
    run: options.RunName,
    images: Annotated[list[Path], typer.Argument(help="Image files, or folders of them.")],
    style: Annotated[str, typer.Option("--format", help="json or csv.", metavar="NAME")] = "json",
    confidence: Annotated[float | None, typer.Option(help="By default the best on validation.", metavar="X")] = None,
    recall: Annotated[float | None, typer.Option(help="Or the confidence that gave this there.", metavar="X")] = None,
    template: Annotated[Path | None, typer.Option(help="A defect-free image, or a folder of them.")] = None,
    draw: Annotated[Path | None, typer.Option(help="Write annotated pictures here.", metavar="FOLDER")] = None,
) -> None:
    """Print the defects that a trained run finds in images."""
    predict(run, images, template, style, confidence, recall, draw)


@app.command("export")
def export_run(
    run: options.RunName,
    like: Annotated[Path | None, typer.Option(help="An image of the shape to export for.", metavar="IMAGE")] = None,
    output: Annotated[Path | None, typer.Option(help="By default <model>-<run>.onnx.", metavar="FILE")] = None,
) -> None:
    """Write a trained run as an ONNX file, checked against PyTorch box by box."""
    export(run, like, output)


def _skip_last_collection() -> None:
    """It is a sixth of a short command. triton, which comes with torch, would report its objects as leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    atexit.register(_skip_last_collection)
    try:
        sys.exit(app(standalone_mode=False))
    except (PcbbenchError, OSError) as error:
        say(f"error: {error}")
        sys.exit(1)
    except typer.TyperException as error:
        if message := error.format_message():
            say(f"error: {message} See `pcbbench --help`.")
        sys.exit(2)

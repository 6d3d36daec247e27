"""The commands that weigh results and claims. Only `leakage` trains, and the others never import torch."""

from pathlib import Path
from typing import Annotated

import typer

from pcbbench.cli import options
from pcbbench.cli.terminal import current_workspace, show_progress, workspace_with_paper
from pcbbench.errors import PcbbenchError
lazy from pcbbench.cli.claims import print_audit, print_verdicts
lazy from pcbbench.cli.line import print_line
lazy from pcbbench.cli.run_all import Named, local_schedule, run_plan
lazy from pcbbench.cli.scores import print_comparison, print_score
lazy from pcbbench.files import write_bytes
lazy from pcbbench.papers.paper import FILES, OWN_PAPERS
lazy from pcbbench.pipeline.library import Library
lazy from pcbbench.pipeline.pairing import find_pair
lazy from pcbbench.pipeline.plan import Options, leakage_plan
lazy from pcbbench.pipeline.report import report_page
lazy from pcbbench.pipeline.verify import verify
lazy from pcbbench.text import for_terminal

app = typer.Typer()

ResultName = Annotated[str, typer.Argument(help="A model, with all its seeds; an external row; or a run's id.")]


@app.command()
def compare(
    a: ResultName,
    b: ResultName,
    profile: options.Profile = None,
    dataset: options.Dataset = None,
    split: options.Split = None,
    budget: options.Budget = None,
    reference: options.Reference = False,
    as_json: options.AsJson = False,
) -> None:
    """Print A minus B on the same test images, with 95% intervals, overall and by class."""
    library = Library(current_workspace(), Options(profile, dataset=dataset, split=split, budget=budget), reference)
    print_comparison(*find_pair(library, a, b), as_json)


@app.command()
def score(
    truth: Annotated[str, typer.Option(help="A COCO annotation file, or a dataset for its test part.", metavar="PATH")],
    predictions: Annotated[Path, typer.Option(help="A COCO results file, or YOLO text files.", metavar="PATH")],
    split: options.Split = None,
    paper: Annotated[str, typer.Option(help="Whose split of the dataset: aeb or gtadh.", metavar="ID")] = "aeb",
    confidence: Annotated[float, typer.Option(help="For precision and recall; choose it on validation.")] = 0.25,
    name: Annotated[str | None, typer.Option(help="Keep it as a row of the comparison tables.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Score anyone's predictions with our evaluator."""
    print_score(truth, predictions, split, paper, confidence, name, as_json)


@app.command()
def line(
    recall: Annotated[float, typer.Option(help="The share of defects to find on validation.", metavar="X")] = 0.99,
    dataset: options.Dataset = None,
    profile: options.Profile = None,
    split: options.Split = None,
    budget: options.Budget = None,
    as_json: options.AsJson = False,
) -> None:
    """Print each model's misses and false calls per board, at the threshold that gives a recall on validation."""
    library = Library(current_workspace(), Options(profile, dataset=dataset, split=split, budget=budget))
    print_line(library, recall, as_json)


@app.command()
def leakage(
    models: options.Models = None,
    profile: options.Profile = "quick",
    paper: Annotated[str, typer.Option(help="Whose pair and augmentation: aeb or gtadh.", metavar="ID")] = "aeb",
    dataset: options.Dataset = None,
    seeds: options.Seeds = None,
    budget: options.Budget = None,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
    dry_run: options.DryRun = False,
    reference: Annotated[bool, typer.Option("--reference", help="Print what we measured, and train nothing.")] = False,
) -> None:
    """Measure what copies and shared boards add to a score, with three trainings for each model."""
    if reference:
        library = Library(current_workspace(), Options(profile, paper, dataset=dataset, budget=budget), True)
        if models or seeds or not (texts := [shipped.as_text() for shipped, _ in library.leakages()]):
            raise PcbbenchError("the reference results have no such experiment; give --reference alone")
        typer.echo("\n".join(texts), nl=False)
        return
    run_plan(
        leakage_plan,
        Options(profile, budget=budget, seeds=seeds),
        Named(paper, dataset, models),
        local_schedule(device, jobs),
        dry_run,
    )


@app.command()
def verdicts(paper: options.OnlyPaper = None, as_json: options.AsJson = False) -> None:
    """Rule on each of the papers' claims: reproduced, not reproduced, inconclusive or not tested."""
    print_verdicts(paper, as_json)


@app.command()
def audit(
    paper: Annotated[str, typer.Option(help="aeb, gtadh, or a paper's YAML file.", metavar="ID")],
    as_json: options.AsJson = False,
) -> None:
    """Check the arithmetic of a paper's printed values."""
    print_audit(paper, as_json)


@app.command("verify")
def verify_results(reference: options.Reference = False) -> None:
    """Recompute every table from the stored matches, and check the stored files' hashes."""
    workspace = current_workspace()
    found = verify(Library(workspace, Options(), reference))
    for fault in found.faults:
        typer.echo(for_terminal(fault))
    if found.faults:
        raise PcbbenchError(
            f"differences: {len(found.faults)}. If runs are out of date, `pcbbench run-all` renews them"
        )
    if not found.tables:
        raise PcbbenchError(
            "there are no reference tables" if reference else f"{workspace.root} has no tables to verify"
        )
    typer.echo(f"All agree. Tables: {len(found.tables)}. Runs: {len(found.runs)}.")


@app.command()
def report(
    paper: options.OnlyPaper = None,
    profile: options.Profile = None,
    dataset: options.Dataset = None,
    split: options.Split = None,
    budget: options.Budget = None,
    reference: options.Reference = False,
    output: Annotated[Path | None, typer.Option(help="By default results/report.html.", metavar="FILE")] = None,
) -> None:
    """Write verdicts, tables, leakage, figures and recipes as one HTML page that works offline."""
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise PcbbenchError("--output must name a file that ends in .html")
    workspace, paper = workspace_with_paper(paper)
    library = Library(workspace, Options(profile, paper, None, dataset, split, budget), reference)
    with show_progress() as progress:
        page = report_page(library, [paper] if paper else [*FILES, *OWN_PAPERS], progress)
    write_bytes(path := output or workspace.results / "report.html", page.encode())
    typer.echo(path)

"""`pcbbench run-all`: say what it will cost, run it, and print the tables."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import typer
from tabulate import tabulate

from pcbbench.cli.terminal import current_workspace, duration, say, show_progress
from pcbbench.errors import PcbbenchError
from pcbbench.models.registry import find_model
from pcbbench.pipeline.additions import Registrar
from pcbbench.pipeline.estimate import Estimate, estimate, unfinished
from pcbbench.pipeline.evidence import gather
from pcbbench.pipeline.execute import occupy, repro, salvage, set_up
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.plan import Options, Plan
from pcbbench.reporting.formats import as_text
from pcbbench.reporting.leakage import build_leakage
from pcbbench.reporting.sheet import build_sheet


class Named(NamedTuple):
    """The options that may name something of the user's own."""

    paper: str | None
    dataset: str | None
    models: str | None


def run_plan(planner: Callable[[Options], Plan], options: Options, named: Named, device: str, dry_run: bool) -> None:
    registrar = Registrar(workspace := current_workspace())
    specs = [spec.strip() for spec in (named.models or "").split(",") if spec.strip()]
    if named.models is not None and not specs:
        raise PcbbenchError("--models names no model; `pcbbench models` lists them")
    paper, models = named.paper and registrar.paper(named.paper), tuple(dict.fromkeys(map(registrar.model, specs)))
    plan = planner(dataclasses.replace(options, paper=paper, dataset=named.dataset, models=models))
    for model in dict.fromkeys(job.model for job in unfinished(workspace, plan)):
        if find_model(model).is_added:
            registrar.check(model)
    if device not in ("auto", "cpu"):
        from pcbbench.training.device import find_device

        find_device(device)
    typer.echo(_describe(plan, estimate(workspace, plan, device)), err=not dry_run)
    if dry_run:
        return
    with occupy(workspace):
        registrar.save()
        with show_progress() as progress:
            set_up(workspace, plan, device, progress)
        succeeded = repro(workspace)
        if not succeeded:
            with show_progress() as progress:
                salvage(workspace, plan, device, progress)
    evidence = {setting: gather(Experiment(workspace, setting)) for setting in dict(plan.tables)}
    typer.echo(as_text([build_sheet(table, evidence[setting]) for setting, table in plan.tables]), nl=False)
    for setting in plan.leakages:
        arms = {arm: gather(Experiment(workspace, each)) for arm, each in setting.arms.items()}
        typer.echo(build_leakage(arms).as_text(), nl=False)
    for setting in (*evidence, *plan.leakages):
        say(f"CSV files and plots: {workspace.results.name}/{setting.folder}")
    if not succeeded:
        raise PcbbenchError("a stage failed, as shown above; the same command tries again and keeps what is finished")


def _describe(plan: Plan, cost: Estimate) -> str:
    tables = len(plan.tables) + len(plan.leakages)
    rows = [
        (job.setting.folder, job.model, job.seed, duration(cost.seconds[job]) if job in cost.seconds else "done")
        for job in plan.jobs
    ]
    summary = f"Tables: {tables}. Runs: {len(plan.jobs)}, of which {len(cost.seconds)} to train"
    if cost.seconds:
        summary += (
            f", in about {duration(sum(cost.seconds.values()))} on this {'GPU' if cost.device == 'cuda' else 'CPU'}"
        )
    if cost.download_mb:
        summary += f". Download: about {cost.download_mb:,} MB"
    if cost.disk_mb:
        summary += f". Disk: about {cost.disk_mb / 1000:.1f} GB" if cost.disk_mb >= 100 else ". Disk: under 0.1 GB"
    listing = [tabulate(rows, ["setting", "model", "seed", "time"])] if rows else []
    return "\n".join([*listing, f"{summary}."])

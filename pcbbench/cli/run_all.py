"""`pcbbench run-all`: say what it will cost, run it, and print the tables."""

import dataclasses
import re
from collections.abc import Callable
from typing import NamedTuple

import typer
from tabulate import tabulate

from pcbbench.cli.terminal import current_workspace, duration, plain_progress, say, show_progress
from pcbbench.errors import PcbbenchError
from pcbbench.files import write_json
from pcbbench.models.registry import find_model
from pcbbench.pipeline.additions import Registrar
from pcbbench.pipeline.estimate import Estimate, estimate, unfinished
from pcbbench.pipeline.evidence import gather, gather_leakage
from pcbbench.pipeline.execute import occupy, set_up
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.plan import Options, Plan
from pcbbench.pipeline.schedule import Schedule, carry_out
from pcbbench.pipeline.slurm import Cluster, require_slurm
from pcbbench.pipeline.status import Agenda
from pcbbench.reporting.formats import as_text
from pcbbench.reporting.sheet import build_sheet
lazy from pcbbench.training.device import find_device, gpus


class Named(NamedTuple):
    """The options that may name something of the user's own."""

    paper: str | None
    dataset: str | None
    models: str | None


def local_schedule(device: str, jobs: int | None) -> Schedule:
    """Each device named gets one job at least. With several jobs, `auto` means all the GPUs."""
    devices = tuple(name.strip() for name in device.lower().split(","))
    if {*devices} - {"auto", "cpu"} or (device == "auto" and (jobs or 1) > 1):
        for name in devices:
            find_device(name)
        return Schedule(devices[0], gpus() or ("cpu",) if device == "auto" else devices, jobs or len(devices))
    return Schedule(devices[0], devices, jobs or 1)


def slurm_schedule(device: str, cluster: Cluster) -> Schedule:
    require_slurm()
    if device not in ("auto", "cpu", "cuda"):
        raise PcbbenchError("Slurm chooses the GPUs; give --device auto, cpu or cuda")
    if cluster.partition is not None and not re.fullmatch(r"[\w.,-]+", cluster.partition):
        raise PcbbenchError(f"{cluster.partition!r} is no name of a partition")
    return Schedule(device, (device,), cluster.at_once or 1, cluster)


def run_plan(
    planner: Callable[[Options], Plan], options: Options, named: Named, schedule: Schedule, dry_run: bool
) -> None:
    registrar = Registrar(workspace := current_workspace())
    specs = [spec.strip() for spec in (named.models or "").split(",") if spec.strip()]
    if named.models is not None and not specs:
        raise PcbbenchError("--models names no model; `pcbbench models` lists them")
    paper, models = named.paper and registrar.paper(named.paper), tuple(dict.fromkeys(map(registrar.model, specs)))
    plan = planner(dataclasses.replace(options, paper=paper, dataset=named.dataset, models=models))
    for model in dict.fromkeys(job.model for job in unfinished(workspace, plan)):
        if find_model(model).is_added:
            registrar.check(model)
    cost = estimate(workspace, plan, "auto" if schedule.cluster else schedule.device)
    typer.echo(_describe(plan, cost), err=not dry_run)
    if dry_run:
        return
    with occupy(workspace):
        registrar.save()
        with show_progress() as progress:
            set_up(workspace, plan, schedule.device, progress)
        write_json(workspace.agenda, Agenda(plan.jobs, [cost.seconds.get(job) for job in plan.jobs], schedule.jobs))
        succeeded = carry_out(workspace, plan, schedule, plain_progress())
    evidence = {setting: gather(Experiment(workspace, setting)) for setting in dict(plan.tables)}
    typer.echo(as_text([build_sheet(table, evidence[setting]) for setting, table in plan.tables]), nl=False)
    for setting in plan.leakages:
        typer.echo(gather_leakage(workspace, setting).as_text(), nl=False)
    for setting in (*evidence, *plan.leakages):
        say(f"CSV files and plots: {workspace.results.name}/{setting.folder}")
    if not succeeded:
        raise PcbbenchError(
            "a stage failed; see `pcbbench status`. The same command tries again, and keeps what is done"
        )


def _describe(plan: Plan, cost: Estimate) -> str:
    tables = len(plan.tables) + len(plan.leakages)
    rows = [
        (job.setting.folder, job.model, job.seed, duration(cost.seconds[job]) if job in cost.seconds else "done")
        for job in plan.jobs
    ]
    summary = f"Tables: {tables}. Runs: {len(plan.jobs)}, of which {len(cost.seconds)} to train"
    if cost.seconds:
        device = "GPU" if cost.device == "cuda" else "CPU"
        summary += f", in about {duration(sum(cost.seconds.values()))} one by one on this {device}"
    if cost.download_mb:
        summary += f". Download: about {cost.download_mb:,} MB"
    if cost.disk_mb:
        summary += f". Disk: about {cost.disk_mb / 1000:.1f} GB" if cost.disk_mb >= 100 else ". Disk: under 0.1 GB"
    listing = [tabulate(rows, ["setting", "model", "seed", "time"])] if rows else []
    return "\n".join([*listing, f"{summary}."])

"""The commands that `dvc.yaml` calls. They are no part of the interface."""

from typing import Annotated

import typer

from pcbbench.cli.terminal import current_workspace, show_progress
from pcbbench.errors import PcbbenchError
lazy from pcbbench.models.registry import OUR_MODELS
lazy from pcbbench.pipeline import stages
lazy from pcbbench.pipeline.experiment import Experiment
lazy from pcbbench.pipeline.index import Index
lazy from pcbbench.pipeline.lifeline import follow_parents
lazy from pcbbench.pipeline.pages import PAGES, refresh_pages
lazy from pcbbench.pipeline.publish import publish_costs, publish_workspace
lazy from pcbbench.runs.setting import Job, Setting

app = typer.Typer()

SettingFields = Annotated[tuple[str, float, str, str, str], typer.Argument()]
Names = Annotated[list[str], typer.Option(default_factory=list)]


@app.callback()
def follow() -> None:
    follow_parents()


@app.command()
def fetch(dataset: str) -> None:
    with show_progress() as progress:
        stages.fetch_dataset(current_workspace(), dataset, progress)


@app.command()
def prepare(setting: SettingFields, model: Names, extra: Names, seeds: int = 1) -> None:
    experiment = _experiment(setting)
    jobs = [Job(experiment.setting, name, seed, name in extra) for name in model + extra for seed in range(seeds)]
    with show_progress() as progress:
        stages.prepare_jobs(experiment, jobs, progress)


@app.command()
def train(key: str, device: str = "auto") -> None:
    with show_progress() as progress:
        stages.train_job(current_workspace(), _job(key), device, progress)


@app.command()
def evaluate(key: str) -> None:
    stages.evaluate_job(current_workspace(), _job(key))


@app.command()
def measure(setting: SettingFields, device: str = "auto") -> None:
    with show_progress() as progress:
        stages.measure(_experiment(setting), device, progress)


@app.command()
def modules() -> None:
    stages.measure_modules(current_workspace())


@app.command()
def tables(setting: SettingFields, table: Annotated[list[int], typer.Option()]) -> None:
    with show_progress() as progress:
        stages.write_tables(_experiment(setting), table, progress)


@app.command()
def leakage(setting: SettingFields) -> None:
    stages.write_leakage(_experiment(setting))


@app.command()
def figures(setting: SettingFields) -> None:
    with show_progress() as progress:
        stages.draw_figures(_experiment(setting), progress)


@app.command()
def publish(
    time: Annotated[list[str], typer.Option(default_factory=list, help="Time every model anew on this dataset.")],
) -> None:
    """Add the workspace's results on real data to the reference results of this clone, and to its manual."""
    if not all(page.exists() for page in PAGES):
        raise PcbbenchError("only a clone's reference results can be added to")
    with show_progress() as progress:
        for dataset in time:
            publish_costs(current_workspace(), dataset, list(OUR_MODELS), progress)
        publish_workspace(current_workspace(), progress)
    refresh_pages()


def _experiment(fields: SettingFields) -> Experiment:
    return Experiment(current_workspace(), Setting(*fields))


def _job(key: str) -> Job:
    return Index(current_workspace()).job(key)

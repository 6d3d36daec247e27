"""Messages and progress, on standard error."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer
lazy from rich import progress
lazy from rich.console import Console

from pcbbench.progress import Progress
from pcbbench.workspace import Workspace
lazy from pcbbench.pipeline.additions import Registrar

LOG_SECONDS = 20  # between lines of progress, where there is no terminal to draw on


def current_workspace() -> Workspace:
    """With its own models, tables and datasets known."""
    workspace = Workspace.around(Path.cwd())
    if workspace.additions.exists():
        Registrar(workspace)
    return workspace


def workspace_with_paper(name: str | None) -> tuple[Workspace, str | None]:
    """For a paper's file, its id."""
    workspace = Workspace.around(Path.cwd())
    registrar = Registrar(workspace)
    return workspace, name and registrar.paper(name)


def say(message: str) -> None:
    typer.echo(message, err=True)


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"


def plain_progress() -> Progress:
    """In lines, for when other processes write to the terminal too."""
    said, last = -math.inf, ""

    def report(task: str, done: int, total: int) -> None:
        nonlocal said, last
        if (line := f"{task}: {done:,} of {total:,}") != last and time.monotonic() - said >= LOG_SECONDS:
            said, last = time.monotonic(), line
            say(line)

    return report


@contextmanager
def show_progress() -> Iterator[Progress]:
    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    bars = progress.Progress(*columns, console=Console(stderr=True), disable=not sys.stderr.isatty())
    tasks: dict[str, progress.Task] = {}
    logged = time.monotonic()

    def report(task: str, done: int, total: int) -> None:
        nonlocal logged
        if task not in tasks:
            bars.add_task(task, completed=done)
            tasks[task] = bars.tasks[-1]
        bars.update(tasks[task].id, completed=done, total=total or None)
        if bars.disable and time.monotonic() - logged > LOG_SECONDS:
            logged, left = time.monotonic(), tasks[task].time_remaining
            say(f"{task}: {done:,}" + (f" of {total:,}, {duration(left)} left" if total and left else ""))

    with bars:
        yield report

"""The commands that look after stored runs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from pcbbench.cli import options
from pcbbench.cli.terminal import current_workspace, duration, say
from pcbbench.errors import PcbbenchError
from pcbbench.text import for_terminal
from pcbbench.workspace import Workspace
lazy from pcbbench.pipeline.execute import occupy
lazy from pcbbench.pipeline.status import DONE, STATES, Standing, standings
lazy from pcbbench.pipeline.transfer import copy_runs

app = typer.Typer()


@app.command()
def status(as_json: options.AsJson = False) -> None:
    """Show the last plan's runs: done, running, failed and left, with the time remaining."""
    found, seconds = standings(current_workspace())
    counts = {state: sum(each.state == state for each in found) for state in STATES}
    if as_json:
        runs = [each._asdict() | {"job": each.job.key, "log": each.log and str(each.log)} for each in found]
        typer.echo(json.dumps(counts | {"seconds_left": seconds, "runs": runs}, indent=2))
        return
    for each in sorted(found, key=lambda each: STATES.index(each.state)):
        typer.echo(
            for_terminal(f"{each.state:8} {each.run}  {each.job.key}{'' if each.state == DONE else _detail(each)}")
        )
    remaining = f" About {duration(seconds)} of training remain." if seconds else ""
    typer.echo(f"Runs: {', '.join(f'{count} {state}' for state, count in counts.items())}.{remaining}")


@app.command()
def merge(source: Annotated[Path, typer.Argument(help="Another workspace, a packed folder, or run folders.")]) -> None:
    """Take in finished runs from elsewhere. Those that this workspace has are kept."""
    with occupy(workspace := current_workspace()):
        _copy(source, workspace)
    say("Repeat their `pcbbench run-all` here to time them and to write their tables; it trains none of them again.")


@app.command()
def pack(folder: Annotated[Path, typer.Argument(help="It is made, or added to.")]) -> None:
    """Copy the finished runs, with their weights and without the data, into a folder to share."""
    _copy(current_workspace().root, Workspace(folder))
    for ignore in (".dvcignore", ".gitignore"):  # DVC would leave the runs out
        (Workspace(folder).store / ignore).unlink(missing_ok=True)


def _copy(source: Path, target: Workspace) -> None:
    if source.resolve() == target.root.resolve():
        raise PcbbenchError(f"{source} is this very workspace; name another folder")
    transfer = copy_runs(source, target)
    typer.echo(f"Runs copied: {transfer.copied}. There already: {transfer.present}.")
    if transfer.refused:
        say("\n".join(map(for_terminal, transfer.refused)))
        raise PcbbenchError(f"runs left out: {len(transfer.refused)}")


def _detail(standing: Standing) -> str:
    if standing.failure:
        return f"  {standing.failure} (log: {standing.log})"
    left = "" if standing.seconds_left is None else f", {duration(standing.seconds_left)} left"
    return f"  {standing.share:.0%}{left}"

"""Options that several commands share."""

from typing import Annotated

import typer

from pcbbench.errors import PcbbenchError

Profile = Annotated[str | None, typer.Option(help="demo, smoke, quick or paper.", metavar="NAME")]
OnlyPaper = Annotated[str | None, typer.Option(help="Only this paper: aeb or gtadh.", metavar="ID")]
TableNumber = Annotated[int | None, typer.Option("--table", help="Only this table, 1 to 5.", metavar="N")]
Models = Annotated[str | None, typer.Option(help="Only these, as `pcbbench models` lists.", metavar="A,B")]
Dataset = Annotated[str | None, typer.Option(help="hripcb, deeppcb or generated, for every table.", metavar="NAME")]
Split = Annotated[str | None, typer.Option(help="published, by-image or by-board.", metavar="NAME")]
Seeds = Annotated[int | None, typer.Option(help="Runs for each model; 1, or 3 for paper.", metavar="N")]
Budget = Annotated[float | None, typer.Option(help="Multiplies the number of training samples.", metavar="X")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.", metavar="NAME")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="List the runs, and change nothing.")]
Reference = Annotated[bool, typer.Option("--reference", help="Use only the results that ship with pcbbench.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RunName = Annotated[str, typer.Argument(help="A run's id, or the id of a model that has one run.")]


def model_names(models: str | None) -> tuple[str, ...]:
    names = tuple(dict.fromkeys((models or "").lower().replace(",", " ").split()))
    if models is not None and not names:
        raise PcbbenchError("--models names no model; `pcbbench models` lists them")
    return names

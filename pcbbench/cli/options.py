"""Options that several commands share."""

from typing import Annotated

import typer

Profile = Annotated[str | None, typer.Option(help="demo, smoke, quick or paper.", metavar="NAME")]
OnlyPaper = Annotated[str | None, typer.Option(help="Only this one: aeb, gtadh, extra or a YAML file.", metavar="ID")]
TableNumber = Annotated[int | None, typer.Option("--table", help="Only this table, 1 to 5.", metavar="N")]
Models = Annotated[str | None, typer.Option(help="Only these: ids, net.py:build or net.yaml.", metavar="A,B")]
Dataset = Annotated[str | None, typer.Option(help="hripcb, deeppcb, generated or one of yours.", metavar="NAME")]
Split = Annotated[str | None, typer.Option(help="published, by-image or by-board.", metavar="NAME")]
Seeds = Annotated[int | None, typer.Option(help="Runs for each model; 1, or 3 for paper.", metavar="N")]
Budget = Annotated[float | None, typer.Option(help="Multiplies the number of training samples.", metavar="X")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, or a list such as cuda:0,cuda:1.", metavar="NAME")]
Jobs = Annotated[int | None, typer.Option(help="Train so many runs at once.", metavar="N", min=1, max=1000)]
DryRun = Annotated[bool, typer.Option("--dry-run", help="List the runs, and change nothing.")]
Reference = Annotated[bool, typer.Option("--reference", help="Use only the results that ship with pcbbench.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RunName = Annotated[str, typer.Argument(help="A run's id, or the id of a model that has one run.")]

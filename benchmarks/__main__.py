from pathlib import Path
from typing import Annotated

import typer

from benchmarks import commands, predicting, steps, training
from pcbbench.errors import choose
from pcbbench.workspace import Workspace

BENCHMARKS = {"commands": commands, "predicting": predicting, "steps": steps, "training": training}


def main(
    names: Annotated[list[str] | None, typer.Argument()] = None, workspace: Path = Path(), rounds: int = 3
) -> None:
    """The workspace needs both datasets, and a `quick` run of yolov10n on DeepPCB."""
    for name in names or BENCHMARKS:
        for line in choose("benchmark", name, BENCHMARKS).run(Workspace(workspace.resolve()), rounds):
            typer.echo(line)


typer.run(main)

from pathlib import Path
from typing import Annotated

import typer

from benchmarks import accuracy, commands, crops, finished, predicting, resources, steps, template, training
from pcbbench.errors import choose
from pcbbench.workspace import Workspace

MODULES = (commands, crops, finished, predicting, resources, steps, template, training, accuracy)
BENCHMARKS = {module.__name__.rpartition(".")[2]: module for module in MODULES}


def main(
    names: Annotated[list[str] | None, typer.Argument()] = None, workspace: Path = Path(), rounds: int = 3
) -> None:
    """The workspace needs both datasets, and one run each of yolov10n and yolo-ref on DeepPCB."""
    for name in names or BENCHMARKS:
        for line in choose("benchmark", name, BENCHMARKS).run(Workspace(workspace.resolve()), rounds):
            typer.echo(line)


typer.run(main)

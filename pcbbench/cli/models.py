"""`pcbbench models`."""

import json
import textwrap

import typer
from tabulate import tabulate

from pcbbench.cli.terminal import show_progress
from pcbbench.inference.size import model_size
from pcbbench.models.registry import MODELS

CLASSES = 6


def print_models(as_json: bool) -> None:
    entries = []
    with show_progress() as progress:
        for model in MODELS.values():
            size = model_size(model, CLASSES)
            figures = {"params": size.params, "gflops": round(size.gflops, 2), "size_mb": round(size.size_mb, 2)}
            about = {"source": model.source, "choices": model.choices}
            entries.append({"id": model.id, "fidelity": model.fidelity, **figures, **about})
            progress("counting FLOPs, once", len(entries), len(MODELS))
    if as_json:
        typer.echo(json.dumps(entries, indent=2))
        return
    columns = ["id", "fidelity", "params", "gflops", "source"]
    typer.echo(tabulate([[entry[name] for name in columns] for entry in entries], columns, intfmt=",", floatfmt=".1f"))
    choices_of: dict[tuple[str, ...], list[str]] = {}
    for choice in dict.fromkeys(choice for model in MODELS.values() for choice in model.choices):
        choices_of.setdefault(tuple(model.id for model in MODELS.values() if choice in model.choices), []).append(
            choice
        )
    for models, choices in choices_of.items():
        typer.echo("\n" + textwrap.fill(f"Our choices for {', '.join(models)}:", 100, break_on_hyphens=False))
        for choice in choices:
            typer.echo(textwrap.fill(choice, 100, initial_indent="  - ", subsequent_indent="    "))

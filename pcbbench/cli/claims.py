"""`pcbbench audit` and `pcbbench verdicts`."""

import json

import typer

from pcbbench.cli.terminal import workspace_with_paper
from pcbbench.papers.audit import audit
from pcbbench.papers.paper import PUBLISHED, load_paper
from pcbbench.text import for_terminal
lazy from pcbbench.pipeline.library import Library
lazy from pcbbench.pipeline.plan import Options
lazy from pcbbench.pipeline.report import paper_verdicts
lazy from pcbbench.reporting.verdicts import condensed


def print_audit(name: str, as_json: bool) -> None:
    findings = audit(load_paper(name))
    lines = [for_terminal(f"{finding.place}: {finding.detail}.") for finding in findings]
    text = "\n".join(lines) or "Nothing that rounding does not explain."
    typer.echo(json.dumps([finding._asdict() for finding in findings], indent=2) if as_json else text)


def print_verdicts(name: str | None, as_json: bool) -> None:
    workspace, name = workspace_with_paper(name)
    library = Library(workspace, Options(paper=name))
    found = {paper: paper_verdicts(library, paper) for paper in ([name] if name else PUBLISHED)}
    if as_json:
        entries = [{"paper": paper, **verdict._asdict()} for paper in found for verdict in found[paper]]
        typer.echo(json.dumps(entries, indent=2))
        return
    for paper, verdicts in found.items():
        for each in condensed(verdicts):
            typer.echo(f"{each.verdict.upper():14}  {load_paper(paper).name} Table {each.table}: {each.claim}")
            typer.echo(f"{'':16}{each.reason}." + (f" Assumed: {'; '.join(each.assumed)}." if each.assumed else ""))

"""A workspace's own models, tables and datasets. They join the registries, and so work wherever ours do."""

import dataclasses
import re
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pcbbench.data.catalog import DATASETS, OUR_DATASETS, Entry
from pcbbench.errors import PcbbenchError
from pcbbench.files import read_json, write_json
from pcbbench.models.model import Model
from pcbbench.models.registry import MODELS, OUR_MODELS, find_model
from pcbbench.papers.paper import FILES, OWN_PAPERS, Paper, Table, load_paper
from pcbbench.reporting.formats import COLUMNS
from pcbbench.reporting.rows import MODEL_COLUMNS
from pcbbench.workspace import Workspace
lazy from pcbbench.inference.check import check_model

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,59}")  # it goes into paths and commands
SPEC = re.compile(r"(?P<model>.+?\.(?:py|ya?ml)|[\w-]+)(?::(?P<function>\w+))?(?:@(?P<weights>.+))?", re.IGNORECASE)
UNKNOWN_GFLOPS = 8.0


class OwnModel(Struct, frozen=True):
    """Paths within the workspace are relative, so that it can be moved."""

    base: str = ""  # one of our models, or else:
    file: str = ""
    function: str = ""  # none for a YAML file
    weights: str = ""
    gflops: float = UNKNOWN_GFLOPS


class Additions(Struct):
    models: dict[str, OwnModel] = {}
    papers: dict[str, Paper] = {}
    datasets: dict[str, Entry] = {}
    format: int = 1


class Registrar:
    """What it adds holds in this process at once, and in later ones after `save`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.path = workspace, workspace.additions
        self.added = read_json(self.path, Additions) if self.path.exists() else Additions()
        self.stored = msgspec.json.encode(self.added)
        MODELS.update({name: self._model(name, own) for name, own in self.added.models.items()})
        OWN_PAPERS.update(self.added.papers)
        DATASETS.update(self.added.datasets)

    def save(self) -> None:
        if msgspec.json.encode(self.added) != self.stored:
            self.workspace.claim_store()
            write_json(self.path, self.added)

    def model(self, spec: str, folder: Path = Path()) -> str:
        """The id for `net.py:build`, `net.yaml` or an id, each with `@weights.pt` if it starts from some."""
        match = SPEC.fullmatch(spec)
        if not match or not ("." in match["model"] or match["weights"]):
            return find_model(spec.lower()).id
        source, weights = match["model"], match["weights"]
        own = OwnModel(weights=self._stored(folder / weights) if weights else "")
        if "." in source:
            function = (match["function"] or "build") if source.lower().endswith(".py") else ""
            own = replace(own, file=self._stored(folder / source), function=function)
        else:
            base = find_model(source.lower())
            own = replace(self.added.models.get(base.id, OwnModel(base.id)), weights=own.weights, gflops=base.gflops)
        words = [Path(source).stem, *{own.function} - {"build"}, *([Path(weights).stem] if weights else [])]
        name = re.sub(r"[^a-z0-9_]+", "-", " ".join(words).lower()).strip("-_")
        earlier = self.added.models.get(name, own)
        is_taken = any(
            old != new and (self.workspace.root / old).is_file()
            for old, new in ((earlier.file, own.file), (earlier.weights, own.weights))
        )
        if name in OUR_MODELS or is_taken or not NAME.fullmatch(name):
            raise PcbbenchError(f"{spec} would be called {name!r}, which is taken or is no valid id; rename the file")
        self.note(name, replace(own, gflops=earlier.gflops))
        return name

    def note(self, name: str, own: OwnModel) -> None:
        self.added.models[name], MODELS[name] = own, self._model(name, own)

    def check(self, name: str) -> None:
        self.note(name, replace(self.added.models[name], gflops=round(check_model(MODELS[name]), 2)))

    def paper(self, name: str) -> str:
        """The id for an id, or for a YAML file. Its rows name models as `--models` does, from its own folder."""
        paper = load_paper(name)
        if name == paper.id:
            return name
        if paper.id in FILES or not NAME.fullmatch(paper.id):
            raise PcbbenchError(f"{name}: its id must be of a-z, 0-9, _ and -, and none of {', '.join(FILES)}")
        folder, tables = Path(name).parent, []
        for table in paper.tables:
            _require_usable(name, table)
            rows = [replace(row, model=self.model(row.model, folder)) for row in table.rows]
            tables.append(replace(table, rows=tuple(rows)))
        if not tables:
            raise PcbbenchError(f"{name} has no tables")
        baseline, proposed = (
            self.model(spec, folder) if spec else tables[0].models[end]
            for spec, end in ((paper.baseline, 0), (paper.proposed, -1))
        )
        paper = replace(paper, tables=tuple(tables), baseline=baseline, proposed=proposed)
        self.added.papers[paper.id] = OWN_PAPERS[paper.id] = paper
        return paper.id

    def require_dataset_name(self, name: str, may_replace: bool) -> None:
        if name in OUR_DATASETS or not NAME.fullmatch(name):
            raise PcbbenchError(f"a dataset's name is of a-z, 0-9, _ and -, and none of {', '.join(OUR_DATASETS)}")
        if name in self.added.datasets and not may_replace:
            raise PcbbenchError(f"this workspace has a dataset {name}; choose another name, or give --replace")

    def dataset(self, name: str, entry: Entry) -> None:
        self.added.datasets[name] = DATASETS[name] = entry

    def _stored(self, path: Path) -> str:
        if not path.is_file():
            raise PcbbenchError(f"{path} does not exist")
        path, root = path.resolve(), self.workspace.root.resolve()
        return str(path.relative_to(root) if path.is_relative_to(root) else path)

    def _model(self, name: str, own: OwnModel) -> Model:
        weights = self.workspace.root / own.weights if own.weights else None
        if own.base:
            return dataclasses.replace(OUR_MODELS[own.base], id=name, weights=weights)
        file = self.workspace.root / own.file
        return Model(name, "own", "own", own.file, own.gflops, {"function": own.function}, file=file, weights=weights)


def _require_usable(file: str, table: Table) -> None:
    place = f"{file}, table {table.number}"
    if table.kind in ("parts", "modules") or not table.rows or not all(row.model for row in table.rows):
        raise PcbbenchError(f"{place}: it must be a comparison, an ablation or classes, with a model in each row")
    if table.dataset not in DATASETS:
        raise PcbbenchError(f"{place}: unknown dataset {table.dataset!r}; choose from {', '.join(DATASETS)}")
    if any(len(row.switches) != len(table.switches) for row in table.rows):
        raise PcbbenchError(f"{place}: each row needs a value for each of the table's switches")
    shown = [name for name in COLUMNS if name in MODEL_COLUMNS]
    if unknown := {*table.columns, *(name for row in table.rows for name in row.printed)} - {*shown}:
        raise PcbbenchError(f"{place}: unknown column {min(unknown)!r}; choose from {', '.join(shown)}")

"""Where things live. DVC deletes a stage's outputs, so it sees only indexes; all that is costly lies beside them."""

from dataclasses import dataclass
from pathlib import Path

from pcbbench.errors import PcbbenchError

STORE_IGNORES = {
    ".gitignore": "*\n",
    # DVC would walk them on every command.
    ".dvcignore": "/datasets/*/*/\n/external/\n/intervals/\n/pixels/\n/runs/\n/slurm/\n/splits/\n",
}


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> Workspace:
        """The workspace whose results or store `folder` lies in; otherwise `folder` itself."""
        for outer in map(cls, folder.parents):
            if outer.index.is_dir() and (folder.is_relative_to(outer.results) or folder.is_relative_to(outer.store)):
                return outer
        return cls(folder)

    def claim_store(self) -> None:
        if any(self.store.glob("*")) and not (self.index.is_dir() or self.datasets.is_dir()):
            raise PcbbenchError(f"{self.store} belongs to another project; run pcbbench in a folder of its own")
        self.index.mkdir(parents=True, exist_ok=True)
        for name, patterns in STORE_IGNORES.items():
            if not (self.store / name).exists():
                (self.store / name).write_text(patterns)

    @property
    def store(self) -> Path:
        return self.root / "store"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def index(self) -> Path:
        return self.store / "index"

    @property
    def splits(self) -> Path:
        return self.store / "splits"

    @property
    def pixels(self) -> Path:
        return self.store / "pixels"

    @property
    def runs(self) -> Path:
        return self.store / "runs"

    @property
    def measurements(self) -> Path:
        return self.store / "measurements"

    @property
    def intervals(self) -> Path:
        return self.store / "intervals"

    @property
    def external(self) -> Path:
        return self.store / "external"

    @property
    def additions(self) -> Path:
        return self.store / "additions.json"

    @property
    def agenda(self) -> Path:
        return self.store / "agenda.json"

    @property
    def slurm(self) -> Path:
        return self.store / "slurm"

    @property
    def datasets(self) -> Path:
        return self.store / "datasets"

    def dataset(self, name: str) -> Path:
        return self.datasets / name

"""Where things live. DVC deletes a stage's outputs, so it sees only indexes; all that is costly lies beside them."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workspace:
    root: Path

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

    def dataset(self, name: str) -> Path:
        return self.store / "datasets" / name

"""A run's folder. Its record is written last, so a run with a record is whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from pcbbench.data.dataset import Part
from pcbbench.files import write_bytes

SCORED_PARTS: tuple[Part, ...] = ("val", "test")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoint = self.path / "checkpoint.pt"  # only while it trains
        self.weights = self.path / "weights.pt"
        self.history = self.path / "history.json"
        self.record = self.path / "record.json"
        self.scores = self.path / "scores.json"
        self.failure = self.path / "failure.txt"

    def predictions(self, part: Part) -> Path:
        return self.path / f"{part}-predictions.json"

    def matches(self, part: Part) -> Path:
        return self.path / f"{part}-matches.npz"

    def note_silent_death(self) -> None:
        """Call it when no process is at work on the run: one that was killed could leave no word itself."""
        if self.path.exists() and not (self.record.exists() or self.failure.exists()):
            write_bytes(self.failure, b"its process ended without a message, as it does when memory runs out\n")

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Work on the run alone, and leave word of a failure for the tables."""
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / ".lock"):
            self.failure.unlink(missing_ok=True)
            try:
                yield
            except Exception as error:
                write_bytes(self.failure, f"{type(error).__name__}: {error}\n".encode())
                raise

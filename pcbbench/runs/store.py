"""A run's folder. Its record is written last, so a run with a record is whole."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pcbbench.data.dataset import Part
from pcbbench.files import TEMPORARY, earlier, write_bytes

SCORED_PARTS: tuple[Part, ...] = ("val", "test")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoint = self.path / "checkpoint.pt"  # only while it trains
        self.advance = self.path / "advance.json"  # likewise
        self.weights = self.path / "weights.pt"
        self.history = self.path / "history.json"
        self.record = self.path / "record.json"
        self.scores = self.path / "scores.json"
        self.failure = self.path / "failure.txt"

    def predictions(self, part: Part) -> Path:
        return self.path / f"{part}-predictions.json"

    def matches(self, part: Part) -> Path:
        return self.path / f"{part}-matches.npz"

    def recorded_files(self) -> list[Path]:
        """Those whose checksums are in the record."""
        return [self.weights, self.history, *map(self.predictions, SCORED_PARTS)]

    def drop_unfinished_state(self) -> None:
        for path in (self.checkpoint, earlier(self.checkpoint), self.advance):
            path.unlink(missing_ok=True)

    def read_failure(self) -> str:
        """The first line of the last attempt's log, if that failed."""
        return self.failure.read_text().partition("\n")[0] if self.failure.exists() else ""

    def is_busy(self) -> bool:
        if not self.path.exists():
            return False
        try:
            with FileLock(self.path / ".lock", blocking=False):
                return False
        except Timeout:
            return True

    def note_silent_death(self) -> None:
        """A process that was killed could leave no word itself."""
        if self.path.exists() and not (self.record.exists() or self.failure.exists() or self.is_busy()):
            write_bytes(self.failure, b"its process ended without a message, as it does when memory runs out\n")

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Work on the run alone, and leave word of a failure for the tables."""
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / ".lock"):
            self.failure.unlink(missing_ok=True)
            for leftover in self.path.glob(TEMPORARY):  # of a write that was killed
                leftover.unlink()
            try:
                yield
            except Exception as error:
                with suppress(OSError):  # on a full disk, the first error is the one to show
                    write_bytes(self.failure, f"{type(error).__name__}: {error}\n\n{traceback.format_exc()}".encode())
                raise

"""The conditions that the rows of a table share."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pcbbench.data.splits import LEAKAGE, LEAKAGE_ARMS


class Setting(Struct, frozen=True):
    profile: str
    budget: float
    dataset: str
    split: str
    paper: str

    @property
    def folder(self) -> Path:
        """Under `results/`."""
        profile = self.profile if self.budget == 1 else f"{self.profile}-x{self.budget:g}"
        return Path(profile, f"{self.dataset}-{self.split}", self.paper)

    @property
    def is_leakage(self) -> bool:
        """Whether it is the leakage experiment, or one of its arms. Those fill no table of the paper."""
        return self.split.startswith(LEAKAGE)

    @property
    def arms(self) -> dict[str, Setting]:
        return {arm: replace(self, split=split) for arm, split in LEAKAGE_ARMS.items()}

    @property
    def key(self) -> str:
        """Fit for the name of a DVC stage."""
        return "-".join(self.folder.parts).replace(".", "_")


class Job(Struct, frozen=True):
    """A run as a plan asks for it. Its id is known only once the data is there."""

    setting: Setting
    model: str
    seed: int
    extra: bool = False  # asked for by name, though none of the chosen tables has it

    @property
    def key(self) -> str:
        return f"{self.setting.key}-{self.model}-s{self.seed}"

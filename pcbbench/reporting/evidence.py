"""All that is known of one setting: what tables and figures are made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pcbbench.data.facts import Facts
from pcbbench.evaluation.contrasts import Seed, contrast
from pcbbench.evaluation.intervals import Estimates
from pcbbench.evaluation.matches import Matches
from pcbbench.evaluation.metrics import Evaluation
from pcbbench.papers.paper import Paper
from pcbbench.runs.costs import Cost, Counts, Measurement
from pcbbench.runs.setting import Setting
from pcbbench.runs.store import RunFolder


@dataclass
class Outcome:
    """A model's runs. `folders` and `evaluations` have one entry for each finished seed."""

    folders: list[RunFolder] = field(default_factory=list)
    evaluations: list[Evaluation] = field(default_factory=list)
    failure: str = ""
    stale: bool = False  # it has a result of other data or code
    extra: bool = False

    @property
    def is_measured(self) -> bool:
        """A mean over the seeds that survived would flatter a model, so a failed seed leaves it without a result."""
        return bool(self.folders) and not self.failure

    @property
    def seeds(self) -> list[Seed]:
        pairs = zip(self.folders, self.evaluations, strict=True)
        return [Seed(folder.matches("test"), evaluation.threshold) for folder, evaluation in pairs]

    def matches(self) -> list[Matches]:
        return [Matches.load(seed.matches) for seed in self.seeds]


@dataclass
class Evidence:
    setting: Setting
    paper: Paper
    caveat: str
    facts: Facts | None = None
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by model
    external: dict[str, Outcome] = field(default_factory=dict)  # others' predictions on the same test images, by name
    measurement: Measurement | None = None
    counts: Counts | None = None
    intervals: Path | None = None  # where they are kept, if anywhere
    is_reference: bool = False

    def outcome(self, model: str) -> Outcome:
        return self.outcomes.get(model) or self.external.get(model) or Outcome()

    def cost(self, model: str) -> Cost | None:
        costs = self.measurement.costs if self.measurement else {}
        keys = [*(folder.path.name for folder in self.outcome(model).folders), model]
        return next((costs[key] for key in keys if key in costs), None)

    def estimates(self, weights: Mapping[str, float]) -> Estimates:
        """Of a weighted sum of measured models."""
        cache = None if self.external.keys() & weights.keys() else self.intervals  # the reference must stay as it is
        return contrast([(weight, self.outcome(model).seeds) for model, weight in weights.items()], cache)

    @property
    def conditions(self) -> str:
        """What every table and figure says of its data: "hripcb (117 of 693 images), by-board split, ..."."""
        setting, facts = self.setting, self.facts
        partial = f" ({facts.coverage} images)" if facts and facts.is_partial else ""
        budget = f" at budget {setting.budget:g}" if setting.budget != 1 else ""
        cut = f" cut to {facts.cut} images a part" if facts and facts.cut else ""
        origin = ", reference results" if self.is_reference else ""
        return f"{setting.dataset}{partial}, {setting.split} split{cut}, {setting.profile} profile{budget}{origin}"

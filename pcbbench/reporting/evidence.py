"""All that is known of one setting: what tables and figures are made from."""

from dataclasses import dataclass, field

from pcbbench.data.dataset import Dataset
from pcbbench.data.prepared import Split
from pcbbench.evaluation.metrics import Evaluation
from pcbbench.papers.paper import Paper
from pcbbench.runs.costs import Cost, Measurement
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


@dataclass
class Evidence:
    setting: Setting
    paper: Paper
    caveat: str
    dataset: Dataset | None = None
    split: Split | None = None
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by model
    measurement: Measurement | None = None
    module_params: dict[str, int] = field(default_factory=dict)

    def outcome(self, model: str) -> Outcome:
        return self.outcomes.get(model, Outcome())

    def cost(self, model: str) -> Cost | None:
        costs = self.measurement.costs if self.measurement else {}
        return next((costs[run.path.name] for run in self.outcome(model).folders if run.path.name in costs), None)

    @property
    def conditions(self) -> str:
        """What every table and figure says of its data: "hripcb (117 of 693 images), by-board split, ..."."""
        setting, dataset = self.setting, self.dataset
        partial = f" ({dataset.coverage} images)" if dataset and dataset.is_partial else ""
        budget = f" at budget {setting.budget:g}" if setting.budget != 1 else ""
        most = self.split and self.split.spec.most_per_part
        cut = f" cut to {most} images a part" if most else ""
        return f"{setting.dataset}{partial}, {setting.split} split{cut}, {setting.profile} profile{budget}"

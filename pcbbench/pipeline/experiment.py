"""A setting in a workspace: its data, its recipe and its runs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pcbbench.data.catalog import DATASETS
from pcbbench.data.dataset import Dataset, dataset_index, load_dataset
from pcbbench.data.prepared import Pixels, Split, load_split
from pcbbench.data.splits import SplitSpec
from pcbbench.errors import PcbbenchError
from pcbbench.files import digest
from pcbbench.fingerprint import fingerprint
from pcbbench.models.registry import find_model
from pcbbench.papers.paper import Paper, load_paper
from pcbbench.pipeline.profiles import PROFILES, Profile
from pcbbench.runs.recipe import Recipe
from pcbbench.runs.run import Run
from pcbbench.runs.setting import Job, Setting
from pcbbench.runs.store import RunFolder
from pcbbench.workspace import Workspace

LOOP_CODE = ("pcbbench.training", "pcbbench.data.augment")


@dataclass(frozen=True)
class Experiment:
    workspace: Workspace
    setting: Setting

    @property
    def paper(self) -> Paper:
        return load_paper(self.setting.paper)

    @property
    def profile(self) -> Profile:
        return PROFILES[self.setting.profile]

    @property
    def recipe(self) -> Recipe:
        return (self.profile.recipe or self.paper.epoch_recipe()).scaled(self.setting.budget)

    @property
    def spec(self) -> SplitSpec:
        entry = DATASETS[self.setting.dataset]
        return SplitSpec(
            self.setting.dataset,
            self.setting.split,
            self.paper.test_share,
            self.paper.operations if entry.expanded or self.setting.is_leakage else (),
            entry.sizing,
            self.profile.most_per_part,
        )

    @property
    def caveat(self) -> str:
        """What a reader must know before holding its scores against printed ones."""
        sentences = [self.profile.caveat]
        if not self.profile.recipe and self.setting.budget != 1:
            sentences.append("At this budget it is not the paper's recipe, and does not rule on the printed values.")
        if self.setting.split == "published" and self.spec.operations:
            sentences.append("In this split, augmented copies of the test images are in training.")
        return " ".join(filter(None, sentences))

    @property
    def has_data(self) -> bool:
        return dataset_index(self.workspace, self.setting.dataset).exists()

    @cached_property
    def dataset(self) -> Dataset:
        dataset = load_dataset(self.workspace, self.setting.dataset)
        if not dataset:
            raise PcbbenchError(f"{self.setting.dataset} is not in this workspace; `pcbbench run-all` fetches it")
        return dataset

    @cached_property
    def split(self) -> Split:
        return load_split(self.workspace, self.dataset, self.spec)

    @property
    def pixels(self) -> Pixels:
        return Pixels(self.workspace, self.spec.sizing)

    def pixels_for(self, model: str) -> Pixels:
        if not find_model(model).uses_template:
            return self.pixels
        if missing := [image.name for image in self.dataset.images if not image.template]:
            raise PcbbenchError(f"{model} needs templates, and {len(missing)} images have none, such as {missing[0]}")
        return Pixels(self.workspace, self.spec.sizing, self._templates)

    @cached_property
    def _templates(self) -> dict[str, str]:
        """A template's path stands for its content: checksums pin ours, and users' are named by theirs."""
        return {image.sha256: image.template or "" for image in self.dataset.images}

    @property
    def results(self) -> Path:
        return self.workspace.results / self.setting.folder

    @property
    def figures(self) -> Path:
        return self.results / "figures"

    @property
    def contact_sheet(self) -> Path:
        return self.results / "contact-sheet.jpg"

    @property
    def measurement(self) -> Path:
        return self.workspace.measurements / f"{self.setting.key}.json"

    def run(self, job: Job) -> Run:
        model = find_model(job.model)
        stacking = [self._templates, fingerprint("pcbbench.data.template")] if model.uses_template else []
        code = digest(model.fingerprint(), fingerprint("pcbbench.training.fit", LOOP_CODE), *stacking)
        return Run(job.model, self.split.id, self.recipe, job.seed, code)

    def folder(self, job: Job) -> RunFolder:
        return RunFolder(self.workspace.runs / self.run(job).id)

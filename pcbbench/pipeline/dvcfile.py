"""A plan as `dvc.yaml`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from pcbbench.data.dataset import dataset_index
from pcbbench.data.sources.source import CHECKSUMS
from pcbbench.fingerprint import PACKAGE, own_files
from pcbbench.models.registry import find_model
from pcbbench.papers.paper import OWN_PAPERS
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.index import COUNTS, Index
from pcbbench.pipeline.plan import Plan
from pcbbench.reporting.output import LEAKAGE_CSV
from pcbbench.runs.setting import Job, Setting
from pcbbench.workspace import Workspace

MARK = "# Written by `pcbbench run-all`"
HEADER = f"""{MARK}, which replaces it. `dvc repro` runs the same plan.
# fetch > prepare > train > evaluate > measure > tables, figures
# DVC starts from the first stage here, so each run is scored as soon as it is trained.
"""


def dvc_yaml(workspace: Workspace, plan: Plan, device: str = "auto") -> str:
    stages = _Stages(workspace, plan, "" if device == "auto" else f" --device {device}").all()
    return HEADER + yaml.safe_dump({"stages": stages}, sort_keys=False, width=1000)


class _Stages:
    def __init__(self, workspace: Workspace, plan: Plan, device_option: str) -> None:
        self.workspace, self.plan, self.device_option = workspace, plan, device_option
        self.index = Index(workspace)

    def all(self) -> dict[str, Any]:
        plan = self.plan
        stages = self._runs() if plan.jobs else {}
        if datasets := list(dict.fromkeys(setting.dataset for setting in plan.settings)):
            stages["fetch"] = {"foreach": datasets, "do": self._fetch()}
        stages |= {f"prepare-{setting.key}": self._prepare(setting) for setting in plan.settings}
        trained = [setting for setting in plan.settings if plan.jobs_of(setting) and not setting.is_leakage]
        stages |= {f"measure-{setting.key}": self._measure(setting) for setting in trained}
        if any(table.kind == "modules" for _, table in plan.tables):
            stages["measure-modules"] = self._stage("modules", [PACKAGE], [self.index.file(*COUNTS)], True)
        stages |= {f"tables-{setting.key}": self._tables(setting) for setting in dict(plan.tables)}
        stages |= {f"leakage-{setting.key}": self._leakage(setting) for setting in plan.leakages}
        return stages | {f"figures-{setting.key}": self._figures(setting) for setting in trained}

    def _fetch(self) -> dict[str, Any]:
        index = dataset_index(self.workspace, "${item}")
        return self._stage("fetch ${item}", [CHECKSUMS, PACKAGE / "data" / "boards"], [index], persist=True)

    def _prepare(self, setting: Setting) -> dict[str, Any]:
        jobs = self.plan.jobs_of(setting)
        arguments = [f"--{'extra' if job.extra else 'model'} {job.model}" for job in jobs if job.seed == 0]
        seeds = 1 + max((job.seed for job in jobs), default=0)
        outputs = [self.index.file("prepared", setting.key), Experiment(self.workspace, setting).contact_sheet]
        return self._stage(
            " ".join(["prepare", _arguments(setting), f"--seeds {seeds}", *arguments]),
            [dataset_index(self.workspace, setting.dataset), PACKAGE, *_own_files(jobs)],
            [*outputs, *(self.index.file("jobs", job.key) for job in jobs)],
            persist=True,
        )

    def _runs(self) -> dict[str, Any]:
        job, trained, scored = (self.index.file(stage, "${item}") for stage in ("jobs", "trained", "scored"))
        evaluate = self._stage("evaluate ${item}", [trained, PACKAGE / "evaluation"], [scored])
        evaluate["metrics"] = evaluate.pop("outs")
        train = self._stage("train ${item}" + self.device_option, [job], [trained])
        keys = [job.key for job in self.plan.jobs]
        return {"evaluate": {"foreach": keys, "do": evaluate}, "train": {"foreach": keys, "do": train}}

    def _measure(self, setting: Setting) -> dict[str, Any]:
        return self._stage(
            f"measure {_arguments(setting)}{self.device_option}",
            [*(self.index.file("scored", job.key) for job in self.plan.jobs_of(setting)), PACKAGE / "inference"],
            [self.index.file("measured", setting.key)],
        )

    def _tables(self, setting: Setting) -> dict[str, Any]:
        tables = self.plan.tables_of(setting)
        inputs = [PACKAGE, *([self.workspace.additions] if setting.paper in OWN_PAPERS else [])]
        if setting in self.plan.settings:
            inputs.append(self.index.file("measured" if self.plan.jobs_of(setting) else "prepared", setting.key))
        if any(table.kind == "modules" for table in tables):
            inputs.append(self.index.file(*COUNTS))
        return self._stage(
            " ".join(["tables", _arguments(setting), *(f"--table {table.number}" for table in tables)]),
            inputs,
            [Experiment(self.workspace, setting).results / f"table{table.number}.csv" for table in tables],
            persist=True,
        )

    def _leakage(self, setting: Setting) -> dict[str, Any]:
        jobs = [job for arm in setting.arms.values() for job in self.plan.jobs_of(arm)]
        return self._stage(
            f"leakage {_arguments(setting)}",
            [PACKAGE, *(self.index.file("scored", job.key) for job in jobs)],
            [Experiment(self.workspace, setting).results / LEAKAGE_CSV],
            persist=True,
        )

    def _figures(self, setting: Setting) -> dict[str, Any]:
        return self._stage(
            f"figures {_arguments(setting)}",
            [self.index.file("measured", setting.key), PACKAGE / "inference", PACKAGE / "reporting"],
            [Experiment(self.workspace, setting).figures],
        )

    def _stage(self, command: str, inputs: list[Path], outputs: list[Path], persist: bool = False) -> dict[str, Any]:
        flags = {"cache": False, "persist": True} if persist else {"cache": False}
        return {
            "cmd": f"pcbbench stage {command}",
            "deps": [self._path(path) for path in inputs],
            "outs": [{self._path(path): dict(flags)} for path in outputs],
        }

    def _path(self, path: Path) -> str:
        inside = path.is_relative_to(self.workspace.root)
        return path.relative_to(self.workspace.root).as_posix() if inside else os.fspath(path).replace("${", "\\${")


def _own_files(jobs: Sequence[Job]) -> list[Path]:
    models = [find_model(job.model) for job in jobs]
    code = [path for model in models if model.file for path in own_files(model.file)]
    return list(dict.fromkeys([*code, *(model.weights for model in models if model.weights)]))


def _arguments(setting: Setting) -> str:
    return f"{setting.profile} {setting.budget:g} {setting.dataset} {setting.split} {setting.paper}"

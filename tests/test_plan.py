import hashlib
import subprocess
from pathlib import Path

import pytest
import yaml

from pcbbench import fingerprint
from pcbbench.errors import PcbbenchError
from pcbbench.models.registry import MODELS
from pcbbench.papers.paper import PUBLISHED, load_paper
from pcbbench.pipeline.dvcfile import dvc_yaml
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.plan import Options, make_plan
from pcbbench.workspace import Workspace

REPOSITORY = Path(__file__).parent.parent


def models(**options):
    return [job.model for job in make_plan(Options(**options)).jobs]


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_paper_has_five_tables_of_known_models_and_a_whole_recipe(name):
    paper = load_paper(name)
    assert [table.number for table in paper.tables] == [1, 2, 3, 4, 5]
    assert {model for table in paper.tables for model in table.models} <= MODELS.keys()
    assert not paper.recipe.stated.keys() & paper.recipe.assumed.keys()
    assert paper.epoch_recipe().size == 640


def test_baselines_and_proposed_models_come_first():
    assert models()[:6] == ["yolov10n", "yolo-aeb", "yolov10n", "yolo-aeb", "yolov8s", "yolo-gtadh"]
    assert models(profile="demo") == ["yolov10n", "yolo-aeb"]


def test_only_the_paper_profile_leaks_by_default():
    def splits(profile):
        return {(setting.dataset, setting.split) for setting in make_plan(Options(profile)).settings}

    assert splits("quick") == {("deeppcb", "published"), ("hripcb", "by-board")}
    arms = {("hripcb", f"leakage-{arm}") for arm in ("copies", "boards", "neither")}
    assert splits("paper") == {("deeppcb", "published"), ("hripcb", "published"), *arms}
    in_arms = {job.model for job in make_plan(Options("paper")).jobs if job.setting.is_leakage}
    assert in_arms == {"yolov10n", "yolo-aeb", "yolov8s", "yolo-gtadh"}
    assert {job.seed for job in make_plan(Options("paper")).jobs} == {0, 1, 2}


def test_a_leaking_split_and_a_changed_budget_are_stated(tmp_path):
    def caveat(table, budget):
        [setting] = make_plan(Options("paper", "aeb", table, budget=budget)).settings
        return Experiment(Workspace(tmp_path), setting).caveat

    assert "copies of the test images" in caveat(table=2, budget=1)
    assert "does not rule" in caveat(table=3, budget=0.5)
    assert caveat(table=3, budget=1) == ""


def test_a_model_outside_the_table_joins_a_comparison():
    plan = make_plan(Options(paper="aeb", table=3, models=("yolov10n", "yolov10s")))
    assert [(job.model, job.extra) for job in plan.jobs] == [("yolov10n", False), ("yolov10s", True)]
    with pytest.raises(PcbbenchError, match="table 1 has no row for yolov10s"):
        make_plan(Options(paper="aeb", table=1, models=("yolov10s",)))


def test_size_tables_need_no_data():
    plan = make_plan(Options(paper="gtadh", table=3))
    assert (plan.jobs, plan.settings, len(plan.tables)) == ([], [], 1)


def test_a_run_id_follows_its_definition(boards):
    def run_id(paper="aeb", seed=0, model="yolov8s", **options):
        job = make_plan(Options("smoke", paper, models=(model,), seeds=seed + 1, **options)).jobs[-1]
        return Experiment(boards, job.setting).run(job).id

    assert run_id() == run_id(paper="gtadh"), "papers share identical runs"
    others = [run_id(seed=1), run_id(model="yolov8n"), run_id(budget=2), run_id(split="by-image")]
    assert len({run_id(), *others}) == 5


def test_a_fingerprint_ignores_comments_but_follows_imports(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint, "PACKAGE", tmp_path / "package")

    def of(package, block):
        (tmp_path / package).mkdir()
        (tmp_path / package / "model.py").write_text("from shared.block import size\n")
        (tmp_path / "shared").mkdir(exist_ok=True)
        (tmp_path / "shared" / "block.py").write_text(block)
        fingerprint._parse.cache_clear()
        fingerprint._module_digest.cache_clear()
        return fingerprint.fingerprint(f"{package}.model", ("shared",))

    assert of("a", "size = 1") == of("b", '"""Words."""\nsize = (1)  # more words') != of("c", "size = 2")


def test_the_committed_pipeline_is_the_default_plan():
    path = REPOSITORY / "dvc.yaml"
    if not fingerprint.PACKAGE.is_relative_to(REPOSITORY / "pcbbench"):
        pytest.skip("the package is installed from elsewhere, so its paths differ")
    committed = subprocess.run(["git", "show", ":dvc.yaml"], cwd=REPOSITORY, capture_output=True, text=True).stdout
    if not committed:
        pytest.skip(f"`run-all` rewrites {path.name}, and there is no git to show the committed one")
    assert committed == dvc_yaml(Workspace(REPOSITORY), make_plan(Options())), "see docs/architecture.md"


def test_datasets_dvc_pins_the_checksums():
    [pin] = yaml.safe_load((REPOSITORY / "datasets.dvc").read_text())["outs"]
    assert hashlib.md5((REPOSITORY / pin["path"]).read_bytes()).hexdigest() == pin["md5"]

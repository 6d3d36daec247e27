"""A user's own models, tables and boards."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from boards_of_users import put, voc_text
from torch.utils.flop_counter import flop_registry

from pcbbench.data.catalog import DATASETS, Entry
from pcbbench.data.dataset import load_dataset
from pcbbench.errors import PcbbenchError
from pcbbench.fingerprint import own_files
from pcbbench.inference.size import model_size
from pcbbench.models.registry import MODELS, OUR_MODELS, find_model
from pcbbench.models.weights import starting_network
from pcbbench.models.yolo import stock_graph
from pcbbench.papers.paper import OWN_PAPERS, load_paper
from pcbbench.pipeline.additions import Registrar
from pcbbench.pipeline.plan import Options, make_plan
from pcbbench.workspace import Workspace

EXAMPLE = Path(__file__).parent.parent / "docs" / "example"
FAULTY = """
import torch
from pcbbench.api import AMBA, Detector, stock, swap

class Net(Detector):
    def __init__(self):
        super().__init__()
        self.conv = torch.nn.Conv2d(3, 6, 32, 32)
    def forward(self, images):
        return self.conv(images)
    def loss(self, batch):
        return {{"all": self(batch.images){reduction}}}
    def {method}(self, images):
        return [torch.zeros(1, {width}) for _ in images]

def build(classes):
    return {result}
"""
FORMULA = """
from torch.utils.flop_counter import flop_registry, register_flop_formula
if torch.ops.aten._fft_r2c not in flop_registry:
    register_flop_formula(torch.ops.aten._fft_r2c)(lambda *_, **__: 10**9)
"""
SOUND = {"reduction": ".mean()", "method": "predict", "width": 6, "result": "Net()"}


@pytest.fixture
def registrar(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield Registrar(Workspace(tmp_path))
    OWN_PAPERS.clear()
    for name in MODELS.keys() - OUR_MODELS.keys():
        del MODELS[name]


@pytest.mark.parametrize(
    "fault, named",
    [
        ({"reduction": ""}, r"loss\(\) must return a dict of finite scalar"),
        ({"method": "detect"}, "net.py, line 17: .*abstract method.*predict"),
        ({"width": 5}, r"predict\(\) must return a \(detections, 6\)"),
        ({"result": "torch.nn.Linear(1, 1)"}, "returned Linear; it must return a pcbbench.api.Detector"),
        ({"result": "swap(stock('yolov8n', classes), 9, lambda old: AMBA(64))"}, r"in loss\(\) of 64 x 64 .*shapes"),
        ({"result": "("}, "SyntaxError"),
    ],
)
def test_a_mistake_is_named_before_training(registrar, fault, named):
    put(Path("net.py"), FAULTY.format(**SOUND | fault))
    with pytest.raises(PcbbenchError, match=named):
        registrar.check(registrar.model("net.py:build"))


def test_a_users_layers_are_never_recorded_on_a_gpu(registrar):
    put(Path("net.py"), FAULTY.format(**SOUND | {"result": "stock('yolov8n', classes)"}))
    assert not find_model(registrar.model("net.py")).build(6).replayable


def test_a_sound_detector_passes_and_is_counted(registrar):
    put(Path("net.py"), FAULTY.format(**SOUND))
    registrar.check(registrar.model("net.py"))
    assert find_model("net").gflops == round(2 * 640 * 640 * 3 * 6 / 1e9, 2)


def test_she_can_give_the_formula_of_an_uncounted_operator(registrar):
    source = FAULTY.format(**SOUND).replace(
        "self.conv(images)", "self.conv(images) + torch.fft.rfft2(images).abs().mean()"
    )
    put(Path("net.py"), source)
    with pytest.raises(PcbbenchError, match=r"net.py, in forward\(\).*aten._fft_r2c.*register_flop_formula"):
        registrar.check(registrar.model("net.py"))
    with pytest.raises(PcbbenchError, match="cannot count the FLOPs"):
        model_size(find_model("net"), 6)  # as listing and timing call it
    put(Path("net.py"), source + FORMULA)
    try:
        registrar.check(registrar.model("net.py"))
    finally:
        del flop_registry[torch.ops.aten._fft_r2c]
    assert find_model("net").gflops == round(1 + 2 * 640 * 640 * 3 * 6 / 1e9, 2)


def test_a_lazy_import_finds_the_file_beside_hers(registrar):
    put(Path("inner.py"), "factor = 2")
    put(Path("helper.py"), "lazy from inner import factor\ndef scaled(x): return factor * x")
    source = FAULTY.format(**SOUND).replace("self.conv(images)", "scaled(self.conv(images))")
    put(Path("net.py"), f"lazy from helper import scaled{source}")
    network, images = find_model(registrar.model("net.py")).build(6), torch.rand(1, 3, 64, 64)
    assert torch.equal(network(images), 2 * network.conv(images))


def test_a_yaml_with_too_coarse_a_level_is_refused(registrar):
    put(Path("six.yaml"), "nc: 6\nbackbone: [[-1, 1, Conv, [16, 3, 64]]]\nhead: [[[0], 1, Detect, [nc]]]")
    with pytest.raises(PcbbenchError, match="stride 64"):
        registrar.check(registrar.model("six.yaml"))


def test_her_code_decides_her_runs_and_no_others(registrar):
    def fingerprints(helper):
        put(Path("helper.py"), helper)
        return find_model(registrar.model("My Net.py:small")).fingerprint(), find_model("yolov8n").fingerprint()

    put(Path("My Net.py"), "def small(classes):\n    import helper\n")
    first, commented, edited = map(fingerprints, ("width = 8", "width = 8  # enough", "width = 16"))
    assert first == commented and first[0] != edited[0] and first[1] == edited[1]
    assert "my-net-small" in MODELS


def test_an_id_is_never_taken_over(registrar):
    for file in ("yolov8n.py", "a/net.py", "b/net.py", "a/best.pt", "b/best.pt"):
        put(Path(file), "")
    registrar.model("a/net.py")
    registrar.model("yolov8n@a/best.pt")
    for spec in ("yolov8n.py", "b/net.py", "yolov8n@b/best.pt"):
        with pytest.raises(PcbbenchError, match="rename the file"):
            registrar.model(spec)


class Trap:
    def __reduce__(self):
        return shutil.copy, ("mine.yaml", "sprung")


def test_a_yaml_starts_from_an_ultralytics_checkpoint_of_which_no_code_runs(registrar):
    theirs = stock_graph("yolov8n", 80)
    torch.save({"model": theirs.half(), "ema": None, "train_args": Trap()}, "coco.pt")
    put(Path("mine.yaml"), json.dumps(theirs.yaml))
    for spec in ("mine.yaml@coco.pt", "yolov8n@coco.pt"):
        graph = starting_network(find_model(registrar.model(spec)), 6).graph
        assert torch.equal(graph.model[4].cv1.conv.weight, theirs.model[4].cv1.conv.weight.float())
    assert not Path("sprung").exists() and {"mine-coco", "yolov8n-coco"} <= MODELS.keys()
    with pytest.raises(PcbbenchError, match="of another model"):
        starting_network(find_model(registrar.model("yolov8s@coco.pt")), 6)


def test_a_table_of_her_own_shares_the_baselines_runs(registrar):
    paper = load_paper(registrar.paper(str(EXAMPLE / "my_table.yaml")))
    assert (paper.id, paper.baseline, paper.proposed) == ("mine", "yolov8n", "my_net")
    assert [job.model for job in make_plan(Options(paper="mine")).jobs] == ["my_net", "yolov8n"]


def test_the_extra_models_stay_out_of_the_papers_tables():
    assert {setting.paper for setting, _ in make_plan(Options(models=("yolo-ref",))).tables} == {"extra"}
    with pytest.raises(PcbbenchError, match="--paper extra"):
        make_plan(Options(paper="aeb", models=("yolo-ref",)))


@pytest.mark.system
def test_own_boards_and_the_worked_example_from_the_folder_to_a_prediction(shell, boards, tmp_path):
    """With two classes, in tiles, and with a template model beside hers."""
    source, folder = boards.dataset("generated"), tmp_path / "my boards"
    for image in load_dataset(boards, "generated").images[:60:10]:
        boxes = [("=a" if label % 2 else "b &amp; c", *edges) for label, *edges in image.boxes]
        put(folder / f"{image.name}.xml", voc_text(image.name, boxes, (image.width, image.height)))
        shutil.copy(source / image.file, folder)
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)

    def pcbbench(*arguments):
        result = shell(tmp_path, "pcbbench", *arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    pcbbench(
        "data",
        "add",
        "line3",
        folder,
        "--board-pattern",
        r"^(\d+)_",
        "--templates",
        source / "templates",
        "--scale",
        "1",
    )
    plan = ("--profile", "smoke", "--paper", "my_table.yaml", "--dataset", "line3")
    assert "by-board split" in pcbbench("run-all", *plan, "--models", "my_net.py:build,difference")
    latex = pcbbench("table", *plan, "--format", "latex")
    assert r"my\_net & ok" in latex and "difference: it sees a defect-free template" in latex
    arguments = (folder / "01_01.jpg", "--template", source / "templates/01.jpg", "--confidence", "0")
    assert {each["class"] for each in json.loads(pcbbench("predict", "difference", *arguments))[0]["defects"]} <= {
        "=a",
        "b & c",
    }
    assert {row["model"] for row in json.loads(pcbbench("line", "--json", "--dataset", "line3"))["models"]} == {
        "my_net",
        "difference",
    }


def test_imports_within_her_package_are_watched(registrar):
    files = {"net.py": "from blocks.a.core import A", "blocks/a/core.py": "from . import ops\nfrom ..util import B"}
    files |= dict.fromkeys(("blocks/__init__.py", "blocks/a/ops.py", "blocks/util.py"), "")
    for name, text in (files | {"other.py": ""}).items():
        put(Path(name), text)
    assert {path.relative_to(Path.cwd()).as_posix() for path in own_files(Path.cwd() / "net.py")} == files.keys()


def test_two_files_keep_their_own_helpers_and_a_yaml_its_scale(registrar):
    for version, width in (("a", 3), ("b", 5)):
        put(Path(version, "layers.py"), f"WIDTH = {width}")
        put(
            Path(version, f"{version}.py"),
            "import layers\n" + FAULTY.format(**SOUND).replace("3, 6,", "3, layers.WIDTH,"),
        )
        assert find_model(registrar.model(f"{version}/{version}.py")).build(6).conv.out_channels == width
    put(Path("mine.yaml"), json.dumps(stock_graph("yolov8n", 6).yaml | {"scale": "s"}))
    assert (
        sum(weight.numel() for weight in find_model(registrar.model("mine.yaml")).build(6).parameters()) == 11_137_922
    )


def test_boards_without_templates_leave_those_models_out(registrar, monkeypatch):
    monkeypatch.setitem(DATASETS, "own", Entry("by-image", 9, 0, 0, 1, has_templates=False))
    assert {"yolo-ref", "yolo26n"} & {job.model for job in make_plan(Options(dataset="own")).jobs} == {"yolo26n"}
    assert {setting.split for setting in make_plan(Options("paper", dataset="own")).settings} == {"by-image"}
    with pytest.raises(PcbbenchError, match="--templates"):
        make_plan(Options(dataset="own", models=("yolo-ref",)))

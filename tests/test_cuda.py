"""What only a GPU can show."""

import gc

import pytest
import torch
from msgspec.structs import replace

from pcbbench.models.registry import MODELS, find_model
from pcbbench.papers.paper import load_paper
from pcbbench.runs.recipe import CropRecipe, Phase
from pcbbench.runs.run import Run
from pcbbench.training import fit, loop, muon
from pcbbench.training.detect import deployed, detect
from pcbbench.training.device import find_device

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

CROPS = CropRecipe((Phase(64, 8, 4), Phase(128, 4, 4)), warmup_steps=8, validations=2)
EPOCHS = replace(load_paper("aeb").epoch_recipe(), epochs=3, size=128, nominal_batch=16)


@pytest.fixture
def train(small_split, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "MOST_WORKERS", 1)

    def run(name, recipe, **options):
        gc.collect()  # an earlier run's recordings must not be freed while this one records
        split, pixels = small_split
        definition, device = Run(name, split.id, recipe, 0, ""), find_device("cuda")
        return fit.fit(definition, find_model(name).build, split, pixels, tmp_path / "checkpoint.pt", device, **options)

    return run


def last_losses(tally):
    return [value for name, value in tally.history[-1].items() if name.endswith("_loss")]


@pytest.mark.parametrize("name", MODELS)
def test_it_trains_and_predicts_what_a_cpu_predicts(name, train, small_split, monkeypatch):
    monkeypatch.setattr("pcbbench.models.yolo.LOWEST_SCORE", 0)  # so short a training is sure of nothing
    split, pixels = small_split
    model, tally = train(name, CROPS)
    assert sum(last_losses(tally)) > 0
    on_gpu, on_cpu = (
        detect(deployed(model.to(device), device), split.parts["val"], pixels, device)
        for device in map(find_device, ("cuda", "cpu"))
    )
    assert max(box["score"] for box in on_gpu) == pytest.approx(max(box["score"] for box in on_cpu), rel=0.01, abs=2e-6)


@pytest.mark.parametrize("recipe", [CROPS, EPOCHS], ids=["crops", "epochs"])
def test_replayed_steps_learn_what_plain_steps_learn(recipe, train, monkeypatch):
    monkeypatch.setattr(fit, "training_dtype", lambda device: torch.float32)
    recipe = replace(recipe, lr=recipe.lr / 30)  # larger steps would amplify rounding
    replayed = last_losses(train("yolov10n", recipe)[1])
    for module in (loop, muon):
        monkeypatch.setattr(module, "Replayed", lambda function: function)
    assert replayed == pytest.approx(last_losses(train("yolov10n", recipe)[1]), rel=0.02, abs=1e-3)


def test_a_step_never_waits_for_the_gpu(train, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", float("inf"))
    steps = []

    def forbid_waiting(task, done, total):
        steps.append(done)
        torch.cuda.set_sync_debug_mode("error" if 3 <= len(steps) < 10 else "default")

    try:
        train("yolo-aeb", CropRecipe((Phase(64, 8, 12),), validations=1), progress=forbid_waiting)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert len(steps) == 12


def test_a_run_continues_from_its_checkpoint(train, monkeypatch):
    steps = []

    def interrupt(task, done, total):
        steps.append(done)
        if len(steps) == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train("yolov10n", CROPS, progress=interrupt)
    assert train("yolov10n", CROPS, progress=interrupt)[1].step == len(steps) == 8

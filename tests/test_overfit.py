"""Every model can learn: it finds the defects of a few images that it has seen many times."""

import pytest
import torch
from torch import nn
from torchvision.ops import box_iou

from pcbbench.data.boards.generate import generate
from pcbbench.data.prepared import Pixels, prepare
from pcbbench.data.sizing import Sizing
from pcbbench.data.splits import SplitSpec
from pcbbench.models.detector import Batch, as_input
from pcbbench.models.registry import MODELS
from pcbbench.runs.recipe import CropRecipe, Phase
from pcbbench.training.crops import CropRegime
from pcbbench.training.detect import deployed, place

CPU = torch.device("cpu")
IMAGES, SIDE = 4, 64
STEPS_PER_LOOK, MOST_LOOKS = 10, 40


@pytest.fixture(scope="module")
def batch(boards):
    spec = SplitSpec("generated", "by-board", 0.2, (), sizing=Sizing(320), most_per_part=IMAGES)
    samples = prepare(boards, generate(boards), spec).parts["train"]
    recipe = CropRecipe((Phase(SIDE, IMAGES, 1),), defect_share=1)
    pixels, targets = CropRegime(recipe, samples, Pixels(boards, spec.sizing), seed=0)[0]
    return Batch(as_input(pixels), targets)


def finds_every_defect(model, batch):
    """Whether each image's most confident detections are its defects."""
    with torch.no_grad():
        detections = deployed(model, CPU).predict(batch.images)
    for index, found in enumerate(detections):
        defects = batch.targets[batch.targets[:, 0] == index]
        best = found[found[:, 4].argsort(descending=True)[: len(defects)]]
        hits = (box_iou(defects[:, 2:], best[:, :4]) >= 0.5) & (defects[:, 1, None] == best[:, 5])
        if not hits.any(dim=1).all():
            return False
    return True


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_it_overfits_a_few_images(name, batch):
    torch.manual_seed(0)
    model = place(MODELS[name].build(6), CPU).train()
    model.expect_small_boxes()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3, fused=True)
    for _ in range(MOST_LOOKS):
        for _ in range(STEPS_PER_LOOK):
            optimizer.zero_grad()
            sum(model.loss(batch).values()).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 10)
            optimizer.step()
        if finds_every_defect(with_statistics_of(model, batch), batch):
            return
    pytest.fail(f"it misses a defect after {MOST_LOOKS * STEPS_PER_LOOK} steps")


def with_statistics_of(model, batch):
    """Running averages lag, and their unbiased variance is far off on maps of 2 x 2 cells."""

    def remember(norm, inputs):
        norm.momentum = 0.0
        norm.running_var, norm.running_mean = torch.var_mean(inputs[0], (0, 2, 3), correction=0)

    hooks = [norm.register_forward_pre_hook(remember) for norm in model.modules() if isinstance(norm, nn.BatchNorm2d)]
    with torch.no_grad():
        model.loss(batch)
    for hook in hooks:
        hook.remove()
    return model

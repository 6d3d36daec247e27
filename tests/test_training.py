import numpy as np
import pytest
import torch
from msgspec.structs import replace
from torch import nn

from pcbbench.errors import PcbbenchError
from pcbbench.models.detector import as_input
from pcbbench.models.registry import find_model
from pcbbench.papers.paper import load_paper
from pcbbench.progress import silent
from pcbbench.runs.recipe import CropRecipe, Phase
from pcbbench.runs.run import Run
from pcbbench.training import loop
from pcbbench.training.crops import CropRegime
from pcbbench.training.epochs import EpochRegime
from pcbbench.training.fit import fit
from pcbbench.training.muon import orthogonalise
from pcbbench.training.precision import mixed_precision

YOLO = find_model("yolov10n")
RECIPES = {
    "crops": CropRecipe((Phase(64, 4, 3), Phase(96, 2, 2, freezes_norms=True)), validations=2),
    "epochs": replace(load_paper("aeb").epoch_recipe(), epochs=2, size=64, nominal_batch=16, epochs_without_mosaic=1),
}


@pytest.fixture
def train(small_split, tmp_path):
    def run(recipe, seed=0, progress=silent, build=YOLO.build):
        split, pixels = small_split
        definition = Run("yolov10n", split.id, recipe, seed, "")
        model, tally = fit(definition, build, split, pixels, tmp_path / "checkpoint.pt", torch.device("cpu"), progress)
        return torch.cat([tensor.flatten() for tensor in model.state_dict().values()]), tally

    return run


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_the_seed_decides_the_weights_even_across_a_resume(train, recipe, monkeypatch):
    first, tally = train(recipe)
    assert torch.equal(first, train(recipe)[0])
    assert not torch.equal(first, train(recipe, seed=1)[0])

    steps = []

    def interrupt(task, done, total):
        steps.append(done)
        if len(steps) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(recipe, progress=interrupt)
    resumed, resumed_tally = train(recipe, progress=interrupt)
    assert torch.equal(first, resumed)
    assert steps.count(steps[0]) == 1, "it must not start again"
    assert [row["box_loss"] for row in resumed_tally.history] == [row["box_loss"] for row in tally.history]


@pytest.mark.parametrize("regime, recipe", [(CropRegime, "crops"), (EpochRegime, "epochs")])
def test_a_worker_process_gives_the_same_batches(regime, recipe, small_split):
    split, pixels = small_split
    batches = regime(RECIPES[recipe], split.parts["train"], pixels, 0)
    [loaded] = torch.utils.data.DataLoader(batches, batch_size=None, sampler=[1], num_workers=1)
    assert all(map(np.array_equal, loaded, batches[1], strict=True))


def test_a_non_finite_loss_fails_the_run(train):
    def broken(classes):
        model = YOLO.build(classes)
        next(model.parameters()).data.fill_(float("nan"))
        return model

    with pytest.raises(PcbbenchError, match="loss became nan"):
        train(RECIPES["crops"], build=broken)


def test_a_short_run_leaves_no_trace_of_batchnorms_start(small_split, tmp_path):
    split, pixels = small_split
    run = Run("yolov10n", split.id, CropRecipe((Phase(64, 4, 20),), validations=1), 0, "")
    model, _ = fit(run, YOLO.build, split, pixels, tmp_path / "checkpoint.pt", torch.device("cpu"))
    stem = model.graph.model[0]
    outputs = stem.conv(as_input(CropRegime(run.recipe, split.parts["train"], pixels, 0)[19][0]))
    assert stem.bn.running_var.sum() < 3 * outputs.var((0, 2, 3)).sum()


def test_a_phase_that_freezes_batchnorm_keeps_its_statistics_and_trains_its_weights(small_split, tmp_path):
    split, pixels = small_split

    def norm_after(*last):
        recipe = CropRecipe((Phase(64, 4, 3), *last), decay_share=0.01, upright_share=0, validations=1)  # one start
        run = Run("yolov10n", split.id, recipe, 0, "")
        model, _ = fit(run, YOLO.build, split, pixels, tmp_path / "checkpoint.pt", torch.device("cpu"))
        return model.graph.model[0].bn

    before, frozen, free = norm_after(), norm_after(Phase(96, 2, 2, freezes_norms=True)), norm_after(Phase(96, 2, 2))
    assert torch.equal(frozen.running_mean, before.running_mean) and not torch.equal(frozen.weight, before.weight)
    assert not torch.equal(free.running_mean, before.running_mean)


def test_a_cpus_bf16_leaves_depthwise_convolutions_and_attention_to_fp32():
    torch.manual_seed(0)
    x, dense, depthwise = torch.randn(2, 8, 9, 9), nn.Conv2d(8, 8, 3), nn.Conv2d(8, 8, 3, groups=8)

    def results():
        return [dense(x), depthwise(x), nn.functional.scaled_dot_product_attention(x, x, value=x)]

    with mixed_precision(torch.device("cpu"), torch.bfloat16):
        mixed = results()
        with torch.autocast("cpu", enabled=False):
            assert {result.dtype for result in results()} == {torch.float32}
    assert {result.dtype for result in mixed} == {torch.bfloat16}
    rounded_once = [torch.equal(ours, exact.bfloat16()) for ours, exact in zip(mixed, results(), strict=True)]
    assert rounded_once == [False, True, True]


def test_crop_boxes_follow_their_pixels(small_split):
    """On images that are black but for their defects, boxes must be white inside, however the crop is turned."""
    split, _ = small_split

    class Masks:
        def __getitem__(self, sample):
            mask = np.zeros((sample.height, sample.width, 3), np.uint8)
            for _, x1, y1, x2, y2 in np.array(sample.boxes).round().astype(int):
                mask[y1:y2, x1:x2] = 255
            return mask

    regime = CropRegime(CropRecipe((Phase(96, 64, 1),)), split.parts["train"], Masks(), seed=0)
    images, targets = regime[0]
    assert len(targets[:, 0].unique()) > 48
    for slot, _, x1, y1, x2, y2 in targets.round().int().tolist():
        assert images[slot, y1 + 1 : y2 - 1, x1 + 1 : x2 - 1].min() == 255  # but for rounding


def test_muon_evens_out_singular_values():
    matrix = torch.randn(96, 32, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, -2, 32)
    values = torch.linalg.svdvals(orthogonalise(matrix[None]))
    assert values.min() > 0.97 and values.max() < 1.03


@pytest.mark.parametrize("rank", [1, 8, 64])
def test_muon_steps_that_share_a_gram_matrix_match_single_steps(rank):
    generator = torch.Generator().manual_seed(rank)
    left, right = (torch.randn(3, length, rank, generator=generator) for length in (64, 576))
    matrices = left * torch.logspace(0, -5, rank) @ right.mT
    assert torch.allclose(orthogonalise(matrices).double(), orthogonalise(matrices.double()), atol=1e-3)

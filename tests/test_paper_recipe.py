"""The papers' recipe against ultralytics' own trainer, which is given the same batches and starting weights."""

import copy

import pytest
import torch
from msgspec.structs import replace
from ultralytics.cfg import DEFAULT_CFG
from ultralytics.models.yolo.detect import DetectionTrainer
from ultralytics.utils.loss import E2EDetectLoss

from pcbbench.evaluation.metrics import Scores
from pcbbench.models.detector import Batch, as_input
from pcbbench.models.registry import find_model
from pcbbench.models.yolo26 import ultralytics_labels
from pcbbench.papers.paper import load_paper
from pcbbench.training.detect import place
from pcbbench.training.epochs import EpochRegime
from pcbbench.training.loop import Trainer

CPU = torch.device("cpu")


class Batches:
    """One epoch after another from a regime, as the trainer expects a data loader."""

    num_workers = 0

    def __init__(self, regime):
        self.regime, self.steps = regime, iter(range(len(regime)))
        self.dataset = self.sampler = regime.samples
        self.batch_size = regime.recipe.batch

    def __len__(self):
        return self.regime.per_epoch

    def __iter__(self):
        for _ in range(len(self)):
            pixels, targets = self.regime[next(self.steps)]
            batch = Batch(as_input(pixels), targets)
            yield {"img": batch.images, **ultralytics_labels(batch)}


def train_with_ultralytics(graph, regime, folder):
    """Its loss at each step, and its final weights, live and averaged."""

    class Reference(DetectionTrainer):
        def get_dataset(self):
            return {"train": "", "val": "", "nc": 6, "names": dict(enumerate("abcdef")), "channels": 3}

        def get_dataloader(self, *args, **kwargs):
            return Batches(regime)

        def _build_train_pipeline(self):  # without the part that reads label files
            super(DetectionTrainer, self)._build_train_pipeline()

        def preprocess_batch(self, batch):
            return batch

        def validate(self):
            return {}, 1.0

        def final_eval(self):
            pass

    recipe = regime.recipe
    stated = {"epochs": recipe.epochs, "batch": recipe.batch, "imgsz": recipe.size, "lr0": recipe.lr}
    quiet = {"save": False, "plots": False, "amp": False, "deterministic": False, "close_mosaic": 0, "device": "cpu"}
    threads = torch.get_num_threads()
    trainer = Reference(overrides={**stated, **quiet, "model": "yolov8n.yaml", "optimizer": "SGD", "project": folder})
    torch.set_num_threads(threads)  # it takes one away
    trainer.args.nbs, trainer.model, trainer.save_model = recipe.nominal_batch, graph, lambda: False
    if graph.end2end:
        graph.init_criterion = lambda: E2EDetectLoss(graph)  # YOLOv10's own loss; the default is YOLO26's
    losses = []
    trainer.add_callback("on_train_batch_end", lambda trainer: losses.append(trainer.loss.item()))
    trainer.train()
    return losses, trainer.model.state_dict(), trainer.ema.ema.state_dict()


@pytest.mark.parametrize("paper, name", [("aeb", "yolov10n"), ("gtadh", "yolov8n")])
def test_it_follows_ultralytics_step_for_step(paper, name, small_split, tmp_path):
    split, pixels = small_split
    recipe = load_paper(paper).epoch_recipe()
    recipe = replace(recipe, epochs=5, size=64, nominal_batch=2 * recipe.batch, epochs_without_mosaic=2)
    regime = EpochRegime(recipe, split.parts["train"], pixels, seed=0)
    torch.manual_seed(0)
    model = place(find_model(name).build(6), CPU)
    start = copy.deepcopy(model.graph.state_dict())
    their_losses, their_weights, their_average = train_with_ultralytics(copy.deepcopy(model.graph), regime, tmp_path)

    losses, averages = [], []

    class Recorded(type(model)):
        def loss(self, batch):
            terms = super().loss(batch)
            losses.append(sum(terms.values()).item() * len(batch.images))
            return terms

    def validate(average):
        averages.append(copy.deepcopy(average.graph.state_dict()))
        return Scores(0, 0, 0, 0, 0)

    model.__class__ = Recorded
    Trainer(regime, validate, tmp_path / "checkpoint.pt", CPU, torch.float32).fit(model)

    assert losses == pytest.approx(their_losses, rel=1e-4)
    for ours, theirs in ((model.graph.state_dict(), their_weights), (averages[-1], their_average)):
        names = [name for name in start if start[name].is_floating_point()]
        moved, apart = (torch.cat([(a[n] - theirs[n]).flatten() for n in names]).norm() for a in (start, ours))
        assert apart < 1e-4 * moved


@pytest.mark.parametrize("paper", ["aeb", "gtadh"])
def test_assumed_augmentation_is_the_default_of_ultralytics(paper):
    recipe, defaults = load_paper(paper).epoch_recipe(), DEFAULT_CFG
    assert recipe.hsv == (defaults.hsv_h, defaults.hsv_s, defaults.hsv_v)
    assert (recipe.translate, recipe.scale, recipe.flip) == (defaults.translate, defaults.scale, defaults.fliplr)
    assert (recipe.epochs_without_mosaic, recipe.nominal_batch) == (defaults.close_mosaic, defaults.nbs)

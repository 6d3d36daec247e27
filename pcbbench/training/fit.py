"""From a run's definition to its model and predictions. A run's id covers this and the training code it imports."""

from collections.abc import Callable
from pathlib import Path

import torch

from pcbbench.data.dataset import Part
from pcbbench.data.prepared import Pixels, Split
from pcbbench.evaluation.coco import Detection, match
from pcbbench.evaluation.metrics import Scores, best_threshold, evaluate
from pcbbench.models.detector import Detector
from pcbbench.progress import Progress, silent
from pcbbench.runs.recipe import CropRecipe
from pcbbench.runs.run import Run
from pcbbench.runs.store import SCORED_PARTS
from pcbbench.training.crops import CropRegime
from pcbbench.training.detect import deployed, detect, place
from pcbbench.training.device import training_dtype
from pcbbench.training.epochs import EpochRegime
from pcbbench.training.loop import Trainer
from pcbbench.training.state import Tally


def fit(
    run: Run,
    build: Callable[[int], Detector],
    split: Split,
    pixels: Pixels,
    checkpoint: Path,
    device: torch.device,
    progress: Progress = silent,
) -> tuple[Detector, Tally]:
    """The model, with the weights that scored best on validation."""

    def validate(model: Detector) -> Scores:
        samples = split.parts["val"]
        matches = match(samples, split.classes, detect(deployed(model, device), samples, pixels, device))
        return evaluate(matches, best_threshold(matches)).overall

    feed = (split.parts["train"], pixels, run.seed)
    regime = CropRegime(run.recipe, *feed) if isinstance(run.recipe, CropRecipe) else EpochRegime(run.recipe, *feed)
    torch.manual_seed(run.seed)
    model = place(build(len(split.classes)), device)
    regime.adapt(model)
    tally = Trainer(regime, validate, checkpoint, device, training_dtype(device), progress).fit(model)
    model.load_state_dict(tally.best_weights)
    return model, tally


def predictions(
    model: Detector, split: Split, pixels: Pixels, device: torch.device, progress: Progress
) -> dict[Part, list[Detection]]:
    model = deployed(model, device)
    return {part: detect(model, split.parts[part], pixels, device, progress) for part in SCORED_PARTS}

"""A template model's scores on DeepPCB when its template is moved, or lit otherwise."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch

from pcbbench.data.render import decode
from pcbbench.data.sizing import Sizing
from pcbbench.data.template import with_template
from pcbbench.evaluation.coco import match
from pcbbench.evaluation.metrics import evaluate
from pcbbench.evaluation.scoring import scores_of
from pcbbench.inference.latency import time_models
from pcbbench.inference.trained import load_trained
from pcbbench.models.registry import find_model
from pcbbench.pipeline.experiment import Experiment
from pcbbench.runs.lookup import find_run
from pcbbench.runs.setting import Setting
from pcbbench.runs.store import RunFolder
from pcbbench.training.detect import deployed, detect
from pcbbench.workspace import Workspace

CPU = torch.device("cpu")


def shifted(template: np.ndarray) -> np.ndarray:
    return np.pad(template, ((3, 0), (3, 0), (0, 0)), mode="edge")[:-3, :-3]


def relit(template: np.ndarray) -> np.ndarray:
    """Less contrast, and a fifth darker from one side to the other."""
    fading = np.linspace(1, 0.8, template.shape[1])[:, None]
    return np.atleast_3d(cv2.convertScaleAbs((0.7 * template + 40) * fading))


CHANGES = {
    "as it is": np.asarray,
    "shifted by 3 px each way": shifted,
    "relit": relit,
    "shifted and relit": lambda template: relit(shifted(template)),
}


def run(workspace: Workspace, rounds: int) -> Iterator[str]:
    """The workspace needs one run of yolo-ref."""
    experiment = Experiment(workspace, Setting("quick", 1, "deeppcb", "published", "extra"))
    folder = RunFolder(workspace.runs / find_run(workspace, "yolo-ref").run.id)
    model, samples = load_trained(folder, CPU), experiment.split.parts["test"]
    images = {image.name: image for image in experiment.dataset.images}

    def pair(name: str) -> list[np.ndarray]:
        files = images[name].file, images[name].template
        return [decode((workspace.dataset("deeppcb") / file).read_bytes()) for file in files]

    for title, change in CHANGES.items():

        class Changed:
            sizing = Sizing()

            def __getitem__(self, sample, change=change):
                image, template = pair(sample.name)
                return with_template(image, change(template), 640)

        matches = match(samples, experiment.split.classes, detect(model, samples, Changed(), CPU))
        scores = evaluate(matches, scores_of(folder).threshold).overall
        yield f"template {title}: mAP50 {100 * scores.map50:.1f}, mAP50-95 {100 * scores.map50_95:.1f}"
    image, template = pair(samples[0].name)
    rivals = [(model, template), (deployed(find_model("yolov10n").build(6), CPU), None)]
    ours, theirs = time_models(rivals, image, Sizing(), 20 * rounds, CPU)
    for kind, own, other in zip(("network", "image to boxes"), ours, theirs, strict=True):
        yield f"{kind}: {1000 / own.median:.1f} FPS, {other.median / own.median:.2f}x yolov10n's"

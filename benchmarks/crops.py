"""Whether training on crops handicaps a proposed model. If so, it would gain less on whole images than on crops."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from pcbbench.data.prepared import Pixels
from pcbbench.data.splits import Sample
from pcbbench.evaluation.coco import match
from pcbbench.evaluation.intervals import OVERALL, Resampled, estimate, resample
from pcbbench.inference.trained import load_trained
from pcbbench.papers.paper import PUBLISHED
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.index import Index
from pcbbench.runs.recipe import CropRecipe, Phase
from pcbbench.runs.setting import Job
from pcbbench.training.crops import CropRegime
from pcbbench.training.detect import detect
from pcbbench.training.device import find_device
from pcbbench.workspace import Workspace

SIDE, PER_IMAGE = 128, 10


class Crops(Pixels):
    """Of the validation images, drawn as training draws them."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment.workspace, experiment.spec.sizing)
        recipe = CropRecipe((Phase(SIDE, PER_IMAGE, 1),), upright_share=1)
        self.drawn: dict[Sample, np.ndarray] = {}
        for seed, sample in enumerate(sample for sample in experiment.split.parts["val"] if sample.boxes):
            regime = CropRegime(recipe, [sample], experiment.pixels, seed)
            for slot in range(PER_IMAGE):
                pixels, rows = regime.example(0, slot)
                boxes = tuple((int(label), *corners) for label, *corners in rows.tolist())
                self.drawn[replace(sample, name=f"{sample.name}-{slot}", width=SIDE, height=SIDE, boxes=boxes)] = pixels

    def __getitem__(self, sample: Sample) -> np.ndarray:
        return self.drawn[sample]


def run(workspace: Workspace, rounds: int) -> Iterator[str]:
    for setting in Index(workspace).settings():
        if setting.profile == "quick" and setting.paper in PUBLISHED and not setting.is_leakage:
            experiment = Experiment(workspace, setting)
            pair = [Job(setting, model, 0) for model in (experiment.paper.proposed, experiment.paper.baseline)]
            is_trained = all(experiment.folder(job).weights.exists() for job in pair)
            gaps = _gaps(experiment, pair) if is_trained else "not run"
            yield f"{setting.folder}, {pair[0].model} minus {pair[1].model} in mAP50: {gaps}"


def _gaps(experiment: Experiment, pair: list[Job]) -> str:
    device, crops = find_device("auto"), Crops(experiment)
    models = [load_trained(experiment.folder(job), device) for job in pair]

    def terms(samples: list[Sample], pixels: Pixels) -> list[tuple[int, list[Resampled]]]:
        found = [match(samples, experiment.split.classes, detect(model, samples, pixels, device)) for model in models]
        return [(sign, [resample(matches, 0)]) for sign, matches in zip((1, -1), found, strict=True)]

    whole, cropped = terms(experiment.split.parts["val"], experiment.pixels), terms(list(crops.drawn), crops)
    sums = {"whole": whole, "crops": cropped, "difference": whole + [(-sign, runs) for sign, runs in cropped]}
    intervals = {name: estimate(each).intervals[OVERALL]["map50"] for name, each in sums.items()}
    return "; ".join("{} {:+.1f} [{:+.1f}, {:+.1f}]".format(name, *100 * np.array(i)) for name, i in intervals.items())

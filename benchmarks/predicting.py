"""Files to boxes with the same weights, as whole commands."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.timing import PCBBENCH, PEER, in_turns, output_of, seconds_of, summary
from pcbbench.data.prepared import Split
from pcbbench.evaluation.coco import Detection, match
from pcbbench.evaluation.metrics import evaluate
from pcbbench.models.detector import LOWEST_SCORE
from pcbbench.models.registry import find_model
from pcbbench.pipeline.experiment import Experiment
from pcbbench.runs.lookup import find_run
from pcbbench.runs.setting import Setting
from pcbbench.runs.store import RunFolder
from pcbbench.workspace import Workspace

MODEL = "yolov10n"
PEER_BATCH = 4  # its fastest of 1, 4 and 16


def run(workspace: Workspace, rounds: int) -> Iterator[str]:
    experiment = Experiment(workspace, Setting("quick", 1, "deeppcb", "published", "aeb"))
    tests = [workspace.dataset("deeppcb") / i.file for i in experiment.dataset.images if i.official_part == "test"]
    large = sorted(workspace.dataset("hripcb").glob("images/*/*.jpg"))
    inputs = {"1 image": tests[:1], "DeepPCB's test images": tests, f"{len(large)} HRIPCB images": large}
    with TemporaryDirectory() as temporary:
        weights = _peer_weights(workspace, Path(temporary, "peer.pt"))
        output_of(*PEER, "export", weights)
        exported = weights.with_name("peer_openvino_model")
        for title, files in inputs.items():
            folder = _linked(files, Path(temporary, title))
            commands = {
                "pcbbench": (PCBBENCH, "predict", MODEL, folder, "--confidence", LOWEST_SCORE),
                "YOLO.predict": (*PEER, "predict", weights, folder, LOWEST_SCORE, PEER_BATCH),
                "its OpenVINO export": (*PEER, "predict", exported, folder, LOWEST_SCORE, PEER_BATCH),
            }
            calls = {name: partial(output_of, *command, folder=workspace.root) for name, command in commands.items()}
            outputs = {name: call() for name, call in calls.items()}  # this also makes our exports
            yield summary(title, in_turns({name: partial(seconds_of, call) for name, call in calls.items()}, rounds))
            if files is tests:
                yield ", ".join(f"{name} mAP50 {_map50(text, experiment.split):.2f}" for name, text in outputs.items())


def _peer_weights(workspace: Workspace, path: Path) -> Path:
    record = find_run(workspace, MODEL)
    model = find_model(MODEL).build(len(record.classes))
    model.load_state_dict(torch.load(RunFolder(workspace.runs / record.run.id).weights))
    model.graph.names = dict(enumerate(record.classes))
    torch.save({"model": model.graph, "train_args": {}}, path)
    return path


def _linked(files: Sequence[Path], folder: Path) -> Path:
    folder.mkdir()
    for file in files:
        (folder / file.name).symlink_to(file)
    return folder


def _map50(output: str, split: Split) -> float:
    samples = split.parts["test"]
    found = {Path(entry["image"]).stem.removesuffix("_test"): entry["defects"] for entry in json.loads(output)}
    detections: list[Detection] = []
    for number, sample in enumerate(samples, 1):
        for defect in found[sample.name]:
            (x1, y1, x2, y2), label = defect["box"], split.classes.index(defect["class"])
            box = [x1, y1, x2 - x1, y2 - y1]
            detections.append({"image_id": number, "category_id": label + 1, "bbox": box, "score": defect["score"]})
    return 100 * evaluate(match(samples, split.classes, detections), 0).overall.map50

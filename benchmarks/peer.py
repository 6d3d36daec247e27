"""Stock ultralytics in a process of its own, with every core; left alone it would use one fewer.

It inherits the variables by which pcbbench keeps it off the network.
"""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import torch
from ultralytics import YOLO
from ultralytics.utils import USER_CONFIG_DIR


def load(source: str) -> YOLO:
    model = YOLO(source, task="detect")
    for event in ("on_predict_start", "on_train_start"):
        model.add_callback(event, lambda _: torch.set_num_threads(int(os.environ["OMP_NUM_THREADS"])))
    return model


def predict(weights: str, images: str, confidence: str, batch: str) -> None:
    """Prints what `pcbbench predict` prints."""
    results = load(weights).predict(images, conf=float(confidence), batch=int(batch), nms=False, stream=True)
    found = [
        {
            "image": result.path,
            "defects": [
                {"class": result.names[int(label)], "score": score, "box": box}
                for *box, score, label in result.boxes.data.tolist()
            ],
        }
        for result in results
    ]
    sys.stdout.write(json.dumps(found))


def export(weights: str) -> None:
    load(weights).export(format="openvino", nms=False, dynamic=True)


def train(name: str, data: str, settings: str) -> None:
    """Prints a line for each epoch: its seconds and, if the settings ask for validation, its mAP50."""
    import matplotlib

    # Without a font of this name it would download one.
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), USER_CONFIG_DIR / "Arial.ttf")
    model, options, times = load(f"{name}.yaml"), json.loads(settings), []

    def note_time(trainer: object) -> None:
        if options["device"] != "cpu":
            torch.cuda.synchronize()
        times.append(time.perf_counter())

    def report(map50: float | None) -> None:
        sys.stdout.write(json.dumps({"seconds": times[-1] - times[-2], "map50": map50}) + "\n")
        sys.stdout.flush()
        if len(times) == 2 * options["epochs"]:
            sys.exit()  # before it saves and validates once more

    model.add_callback("on_train_epoch_start", note_time)
    model.add_callback("on_train_epoch_end", note_time)
    if options["val"]:
        model.add_callback("on_val_end", lambda validator: report(validator.metrics.box.map50))
    else:
        model.add_callback("on_train_epoch_end", lambda _: report(None))
    fastest = {"cache": "ram", "plots": False, "save": False, "deterministic": False}
    amp = options["device"] != "cpu" and torch.cuda.is_bf16_supported(including_emulation=False) and "bf16"  # as ours
    model.train(data=data, project=Path(data).parent, amp=amp, **fastest, **options)


if __name__ == "__main__":
    {"predict": predict, "export": export, "train": train}[sys.argv[1]](*sys.argv[2:])

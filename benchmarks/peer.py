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


def train(name: str, data: str, batch: str) -> None:
    """Prints the seconds of its second epoch."""
    import matplotlib

    # Without a font of this name it would download one.
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), USER_CONFIG_DIR / "Arial.ttf")
    model, times = load(f"{name}.yaml"), []
    for event in ("on_train_epoch_start", "on_train_epoch_end"):
        model.add_callback(event, lambda _: times.append(time.perf_counter()))
    fastest = {"cache": "ram", "val": False, "plots": False, "amp": False, "deterministic": False, "device": "cpu"}
    recipe = {"epochs": 2, "batch": int(batch), "optimizer": "SGD", "close_mosaic": 0}
    model.train(data=data, project=Path(data).parent, **recipe, **fastest)
    sys.stdout.write(f"\n{times[3] - times[2]}")


if __name__ == "__main__":
    {"predict": predict, "export": export, "train": train}[sys.argv[1]](*sys.argv[2:])

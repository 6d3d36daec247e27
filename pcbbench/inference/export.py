"""A deployed model as one ONNX file, from an image's bytes to its boxes."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from pcbbench.errors import PcbbenchError
from pcbbench.files import replacing
from pcbbench.inference.runtime import Runtime
from pcbbench.models.detector import Detector, as_input

OPSET = 17
CHECKED = 20  # the most confident detections; among the others, near ties decide which are kept
TOLERANCE = np.array([0.1, 0.1, 0.1, 0.1, 1e-3, 0])  # px, score, class


class BytesToBoxes(nn.Module):
    def __init__(self, model: Detector) -> None:
        super().__init__()
        self.model = model

    def forward(self, batch: Tensor) -> Tensor:
        return self.model.predict(as_input(batch))[0]


@torch.no_grad()
def export_onnx(model: Detector, classes: Sequence[str], batch: np.ndarray, path: Path) -> None:
    """For images of `batch`'s shape. The file appears only if it finds in `batch` what PyTorch finds."""
    network, example = BytesToBoxes(model).eval(), torch.from_numpy(batch)
    expected = network(example).numpy()
    with replacing(path) as temporary, warnings.catch_warnings(action="ignore"):
        names = {"input_names": ["image"], "output_names": ["detections"], "dynamic_axes": {"detections": {0: "count"}}}
        # By tracing: torch.export cannot follow torchvision's proposals, whose number depends on the image.
        torch.onnx.export(network, (example,), temporary, dynamo=False, opset_version=OPSET, **names)  # type: ignore[arg-type]
        graph = onnx.load(temporary, format="protobuf")
        onnx.helper.set_model_props(graph, {"classes": json.dumps(classes)})
        onnx.save(graph, temporary, format="protobuf")
        require_same_boxes(expected, Runtime(temporary)(batch))


def require_same_boxes(expected: np.ndarray, found: np.ndarray) -> None:
    for one, other in ((expected, found), (found, expected)):
        for detection in one[np.argsort(-one[:, 4])[:CHECKED]]:
            if not (abs(other - detection) <= TOLERANCE).all(axis=1).any():
                raise PcbbenchError(f"the export and PyTorch disagree about the detection {detection.round(3)}")

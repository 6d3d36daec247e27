"""A deployed model as one ONNX file, from an image's bytes to its boxes."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torchvision.ops import box_iou

from pcbbench.errors import PcbbenchError
from pcbbench.files import replacing
from pcbbench.inference.runtime import Runtime
from pcbbench.models.detector import Detector, as_input

OPSET = 17
CHECKED, CONFIDENT = 20, 0.01  # how many detections, and from which score; below, ties decide which are kept
LEAST_NMS_IOU = 0.49  # just under any model's
PIXELS, SHARE = 0.1, 1e-3  # an edge may differ by these pixels, plus this share of its box's long side
SCORE_SLACK = 1e-3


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
        # By tracing, which is fast and needs no further package.
        torch.onnx.export(network, (example,), temporary, dynamo=False, opset_version=OPSET, **names)  # type: ignore[arg-type]
        graph = onnx.load(temporary, format="protobuf")
        onnx.helper.set_model_props(graph, {"classes": json.dumps(classes)})
        onnx.save(graph, temporary, format="protobuf")
        require_same_boxes(expected, Runtime(temporary)(batch))


def require_same_boxes(expected: np.ndarray, found: np.ndarray) -> None:
    for one, other in ((expected, found), (found, expected)):
        best = one[np.argsort(-one[:, 4])[:CHECKED]]
        for detection in best[best[:, 4] >= CONFIDENT]:
            slack = PIXELS + SHARE * (detection[2:4] - detection[:2]).max()
            has_twin = (abs(other - detection) <= [*[slack] * 4, SCORE_SLACK, 0]).all(axis=1).any()
            if not (has_twin or _may_be_suppressed(detection, other)):
                raise PcbbenchError(f"the export and PyTorch disagree about the detection {detection.round(3)}")


def _may_be_suppressed(detection: np.ndarray, others: np.ndarray) -> bool:
    """Where an overlap is right at NMS's limit, rounding decides whether the weaker box stays."""
    stronger = others[(others[:, 5] == detection[5]) & (others[:, 4] > 1.001 * detection[4])]
    return bool((box_iou(torch.tensor(detection[None, :4]), torch.tensor(stronger[:, :4])) > LEAST_NMS_IOU).any())

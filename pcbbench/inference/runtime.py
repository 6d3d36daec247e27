"""Running an exported model with OpenVINO."""

import threading
from pathlib import Path

import numpy as np
import openvino

# One thread for each image, and several images at once. Left alone it would take bf16, which is too coarse for boxes.
SETTINGS = {"PERFORMANCE_HINT": "THROUGHPUT", "INFERENCE_PRECISION_HINT": "f32"}


class Runtime:
    """Any number of threads may call it."""

    def __init__(self, onnx_file: Path) -> None:
        self.model = openvino.Core().compile_model(onnx_file, "CPU", SETTINGS)
        self.own = threading.local()

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        """(1, height, width, 3) BGR bytes to (detections, 6), as `Detector.predict` gives them."""
        if not hasattr(self.own, "request"):
            self.own.request = self.model.create_infer_request()
        return self.own.request.infer(batch, share_inputs=True)[0]

"""A stored run at work on new images. It imports torch only to export a shape that it has not met before."""

import threading
from pathlib import Path
from typing import NamedTuple

import numpy as np
lazy import torch

from pcbbench.data.pictures import Picture
from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.line import threshold_for
from pcbbench.evaluation.matches import Matches
from pcbbench.evaluation.scoring import scores_of
from pcbbench.files import digest
from pcbbench.fingerprint import fingerprint
from pcbbench.inference.runtime import Runtime
from pcbbench.models.registry import find_model
from pcbbench.runs.run import Record
from pcbbench.runs.store import RunFolder
from pcbbench.training.framing import as_seen, original_corners, padded
from pcbbench.training.tiles import predict_tiled
from pcbbench.workspace import Workspace
lazy from pcbbench.inference.export import export_onnx
lazy from pcbbench.inference.trained import load_trained


class Defect(NamedTuple):
    label: int
    score: float
    corners: list[float]  # x1, y1, x2, y2 in the image's pixels


class Deployment:
    def __init__(self, workspace: Workspace, record: Record) -> None:
        self.record, self.folder = record, RunFolder(workspace.runs / record.run.id)
        self.sizing, self.uses_template = record.sizing, find_model(record.run.model).uses_template
        self.runtimes: dict[tuple[int, ...], Runtime] = {}
        self.loading = threading.Lock()

    def threshold(self, recall: float | None = None) -> float:
        """The confidence that gave this recall on validation, or else the best F1."""
        if not (scores := scores_of(self.folder)):
            raise PcbbenchError(f"run {self.record.run.id} is not scored; give --confidence, or repeat its `run-all`")
        if recall is None:
            return scores.threshold
        threshold, reached = threshold_for(Matches.load(self.folder.matches("val")), recall)
        if reached < recall:
            raise PcbbenchError(f"this run reaches a recall of {reached:.3f} at most on validation; ask for less")
        return threshold

    def defects(self, picture: Picture, template: Picture | None, confidence: float) -> list[Defect]:
        """The most confident first."""
        pixels, tile = self._seen(picture, template), self.sizing.tile
        found = predict_tiled(pixels, tile, self._find) if tile else self._find(pixels)
        found = found[np.argsort(-found[:, 4], kind="stable")[: (found[:, 4] >= confidence).sum()]]
        boxes = original_corners(found, pixels, picture.width, picture.height).round(2).tolist()
        scores = found[:, 4].round(6).tolist()
        return [Defect(int(label), *rest) for label, *rest in zip(found[:, 5], scores, boxes, strict=True)]

    def onnx_file(self, picture: Picture) -> Path:
        """The export for images shaped like this one."""
        return self._exported(padded(self._seen(picture, None)[: self.sizing.tile, : self.sizing.tile]))

    def _seen(self, picture: Picture, template: Picture | None) -> np.ndarray:
        side = self.sizing.side_for(picture.width, picture.height)
        return as_seen(picture.pixels, template.pixels if template else None, side)

    def _find(self, pixels: np.ndarray) -> np.ndarray:
        batch = padded(pixels)
        return self._runtime(batch)(batch).astype(float)

    def _runtime(self, batch: np.ndarray) -> Runtime:
        with self.loading:
            if batch.shape not in self.runtimes:
                self.runtimes[batch.shape] = Runtime(self._exported(batch))
            return self.runtimes[batch.shape]

    def _exported(self, batch: np.ndarray) -> Path:
        exporter = fingerprint("pcbbench.inference.export", within=("pcbbench.inference",))
        code = digest(exporter, find_model(self.record.run.model).fingerprint())
        path = self.folder.path / "exports" / f"{batch.shape[2]}x{batch.shape[1]}-{code}.onnx"
        if not path.exists():
            export_onnx(load_trained(self.folder, torch.device("cpu")), self.record.classes, batch, path)
        return path

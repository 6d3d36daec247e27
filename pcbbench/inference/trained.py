"""Bringing a stored run's model back."""

import torch

from pcbbench.errors import PcbbenchError
from pcbbench.files import read_json
from pcbbench.models.detector import Detector
from pcbbench.models.registry import find_model
from pcbbench.runs.run import Record
from pcbbench.runs.store import RunFolder
from pcbbench.training.detect import place


def load_trained(folder: RunFolder, device: torch.device) -> Detector:
    """The model as deployed."""
    if not folder.weights.exists():
        raise PcbbenchError(f"{folder.weights} is missing; restore it, or delete its folder to train the run again")
    record = read_json(folder.record, Record)
    model = find_model(record.run.model).build(len(record.classes))
    model.load_state_dict(torch.load(folder.weights, weights_only=True))
    return place(model.fuse(), device)

"""Bringing a stored run's model back."""

import torch

from pcbbench.files import read_json
from pcbbench.models.detector import Detector
from pcbbench.models.registry import find_model
from pcbbench.runs.run import Record
from pcbbench.runs.store import RunFolder
from pcbbench.training.detect import place


def load_trained(folder: RunFolder, device: torch.device) -> Detector:
    """The model as deployed."""
    record = read_json(folder.record, Record)
    model = find_model(record.run.model).build(len(record.classes))
    model.load_state_dict(torch.load(folder.weights, weights_only=True))
    return place(model.fuse(), device)

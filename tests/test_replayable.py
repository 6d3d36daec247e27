"""What a CUDA graph cannot record, looked for without a GPU: on the meta device, no value can be read."""

from contextlib import nullcontext

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from pcbbench.models.detector import Batch
from pcbbench.models.registry import MODELS

QUICK = ("yolo-aeb", "yolo-ref")
STEP_BY_STEP = ("yolov7", "yolo26", "rtdetr", "faster_rcnn")


class NoHostTensors(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        assert all(each.is_meta or not each.ndim for each in tensors), f"{operator} takes a tensor from the host"
        return operator(*args, **kwargs or {})


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(n, marks=[] if n in QUICK else pytest.mark.slow)
        for n in MODELS
        if MODELS[n].family not in STEP_BY_STEP
    ],
)
def test_its_step_neither_reads_from_the_device_nor_copies_to_it(name, monkeypatch):
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # it knows no meta device
    model = MODELS[name].build(6).to("meta").train()
    batch = Batch(torch.empty(2, 3, 64, 64, device="meta"), torch.empty(8, 6, device="meta"))
    assert model.replayable
    with NoHostTensors():
        sum(model.loss(batch).values()).backward()

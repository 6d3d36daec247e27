"""Whether the proposed models, as we wrote them, train as fast for each FLOP as their baselines."""

from collections.abc import Callable, Iterator
from functools import partial

import torch

from benchmarks.timing import in_turns, seconds_of, summary
from pcbbench.inference.flops import count_gflops
from pcbbench.models.detector import Batch, as_input
from pcbbench.models.registry import find_model
from pcbbench.papers.paper import PUBLISHED, load_paper
from pcbbench.training.detect import place
from pcbbench.training.device import training_dtype
from pcbbench.training.precision import mixed_precision
from pcbbench.workspace import Workspace

CPU = torch.device("cpu")


def run(workspace: Workspace, rounds: int) -> Iterator[str]:
    for paper in map(load_paper, PUBLISHED):
        steps = {name: _step(name) for name in (paper.baseline, paper.proposed)}
        yield summary("a step on 2 images of 640 px, for each 100 GFLOPs", in_turns(steps, rounds))


def _step(name: str) -> Callable[[], float]:
    images = as_input(torch.randint(256, (2, 640, 640, 3), dtype=torch.uint8))
    batch = Batch(images, torch.tensor([[0, 1, 100, 100, 130, 130], [1, 2, 300, 300, 340, 330.0]]))
    model = place(find_model(name).build(6), CPU)
    gflops = count_gflops(model.eval(), images)  # not fused: training runs YOLOv10's second head too

    def learn() -> None:
        with mixed_precision(CPU, training_dtype(CPU)):
            loss = sum(model.train().loss(batch).values())
        loss.backward()

    learn()
    timed = partial(seconds_of, learn)
    return lambda: timed() * 100 / gflops

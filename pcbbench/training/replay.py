"""A small network keeps a GPU waiting while Python launches its thousands of kernels. A CUDA graph takes one launch."""

from collections.abc import Callable

import torch
from torch import Tensor


class Replayed[R]:
    """A function of tensors that runs once for each set of shapes, is recorded the next time, and then replayed.

    It must never read from the GPU, and all else that it uses must stay in place. Each call overwrites the last result.
    """

    def __init__(self, function: Callable[..., R]) -> None:
        self.function = function
        self.stream, self.pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        self.inputs: dict[tuple[torch.Size, ...], list[Tensor]] = {}
        self.recordings: dict[tuple[torch.Size, ...], tuple[torch.cuda.CUDAGraph, R]] = {}

    def __call__(self, *inputs: Tensor) -> R:
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes not in self.inputs:
            self.inputs[shapes] = [tensor.clone() for tensor in inputs]
            return self._rehearse(self.inputs[shapes])
        if shapes not in self.recordings:
            graph = torch.cuda.CUDAGraph()
            # Thread-local, since the data loader pins memory meanwhile.
            with torch.cuda.graph(graph, self.pool, self.stream, capture_error_mode="thread_local"):
                self.recordings[shapes] = graph, self.function(*self.inputs[shapes])
        for recorded, tensor in zip(self.inputs[shapes], inputs, strict=True):
            recorded.copy_(tensor)
        graph, result = self.recordings[shapes]
        graph.replay()
        return result

    def _rehearse(self, inputs: list[Tensor]) -> R:
        """Libraries set themselves up on first use of a stream, which cannot be recorded."""
        torch.cuda.synchronize()
        with torch.cuda.stream(self.stream):
            result = self.function(*inputs)
        torch.cuda.synchronize()
        return result

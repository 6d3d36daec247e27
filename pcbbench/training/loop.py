"""The training loop, for every model, recipe and device."""

import copy
import itertools
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.metrics import Scores
from pcbbench.models.detector import Batch, Detector, as_input
from pcbbench.progress import Progress, silent
from pcbbench.training.precision import mixed_precision
from pcbbench.training.regime import Regime
from pcbbench.training.replay import Replayed
from pcbbench.training.state import State, Tally

GRADIENT_CLIP = 10.0
LOG_STEPS = 50  # the loss is read this rarely, since reading it makes a GPU wait
CHECKPOINT_SECONDS = float(os.environ.get("PCBBENCH_CHECKPOINT_SECONDS", 30))
MOST_WORKERS = 8
FEWEST_TARGETS = 128

Losses = dict[str, Tensor]


@dataclass(frozen=True)
class Trainer:
    regime: Regime
    validate: Callable[[Detector], Scores]
    checkpoint: Path
    device: torch.device
    dtype: torch.dtype
    progress: Progress = silent

    def fit(self, model: Detector) -> Tally:
        """Train to the regime's last step, from the checkpoint if there is one."""
        regime = self.regime
        state = State(model.train(), regime.optimizers(model, self.dtype))
        state.restore(self.checkpoint)
        tally, backpropagate = state.tally, self._backpropagation(model)
        pixels_seen = list(itertools.accumulate(batch * size**2 for batch, size in regime.shapes))
        saved = time.monotonic()
        started = saved - tally.seconds
        for step, batch in enumerate(self._batches(tally.step), tally.step):
            torch.manual_seed(regime.seed << 32 | step)
            regime.prepare(model, step)
            self._learn(state, step, backpropagate(*batch))
            tally.step, tally.seconds = step + 1, time.monotonic() - started
            if step in regime.validations or tally.step % LOG_STEPS == 0:
                self._log(state, step)
            if step in regime.updates and time.monotonic() - saved > CHECKPOINT_SECONDS:
                _require_finite(tally)
                state.save(self.checkpoint)
                saved = time.monotonic()
            self.progress("training, kilopixels", pixels_seen[step] // 1000, pixels_seen[-1] // 1000)
        tally.seconds = time.monotonic() - started
        return tally

    def _batches(self, first_step: int) -> Iterator[list[Tensor]]:
        on_gpu = self.device.type == "cuda"
        loader = torch.utils.data.DataLoader(
            self.regime,
            batch_size=None,
            sampler=range(first_step, len(self.regime)),
            num_workers=min(torch.get_num_threads(), MOST_WORKERS) * on_gpu,  # on a CPU, the network needs every core
            pin_memory=on_gpu,
            # Workers of the default fork server would outlive a run that is killed.
            multiprocessing_context="fork" if on_gpu and sys.platform == "linux" else None,
        )
        for batch in loader:
            yield [tensor.to(self.device, non_blocking=True) for tensor in batch]

    def _backpropagation(self, model: Detector) -> Callable[[Tensor, Tensor], Losses]:
        """From a batch as the regime gives it to its losses. It adds to gradients, which never move."""
        for weight in model.parameters():
            weight.grad = torch.zeros_like(weight) if weight.requires_grad else None

        def backpropagate(pixels: Tensor, targets: Tensor) -> Losses:
            with mixed_precision(self.device, self.dtype):
                losses = model.loss(Batch(as_input(pixels), targets))
            (torch.stack(list(losses.values())).sum() * len(pixels)).backward()
            return {name: loss.detach() for name, loss in losses.items()}

        if self.device.type != "cuda" or not model.replayable:
            return backpropagate
        replayed = Replayed(backpropagate)
        return lambda pixels, targets: replayed(pixels, _to_round_length(targets))

    def _learn(self, state: State, step: int, losses: Losses) -> None:
        sums = state.tally.unlogged_losses
        sums.update({name: loss + sums.get(name, 0) for name, loss in losses.items()})
        if step in self.regime.updates:
            torch.nn.utils.clip_grad_norm_(state.weights, GRADIENT_CLIP, foreach=True)
            for optimizer in state.optimizers:
                for group in optimizer.param_groups:
                    group.update(self.regime.settings(step, group["kind"]))
                optimizer.step()
                optimizer.zero_grad(set_to_none=False)
            state.update_average(*self.regime.average)

    def _log(self, state: State, step: int) -> None:
        """Add a row to the history and, if it has the best validation score so far, keep its weights."""
        tally = state.tally
        _require_finite(tally)
        last = tally.history[-1] if tally.history else {"step": 0, "samples": 0}
        unlogged = self.regime.shapes[int(last["step"]) : tally.step]
        row = {
            "step": tally.step,
            "samples": last["samples"] + sum(batch for batch, _ in unlogged),
            "seconds": round(tally.seconds, 1),
            "lr": self.regime.settings(step, "weight")["lr"],
            **{f"{name}_loss": total.item() / len(unlogged) for name, total in tally.unlogged_losses.items()},
        }
        if step in self.regime.validations:
            scores = self.validate(state.average)
            row |= {f"val_{name}": getattr(scores, name) for name in scores.__struct_fields__}
            if row["val_map50_95"] >= tally.best.get("val_map50_95", 0):
                tally.best, tally.best_weights = row, copy.deepcopy(state.average.state_dict())
        tally.history.append(row)
        tally.unlogged_losses.clear()


def _to_round_length(targets: Tensor) -> Tensor:
    """Padded with zeros to a power of two, since each length needs a recording of its own."""
    length = 1 << (max(len(targets), FEWEST_TARGETS) - 1).bit_length()
    return torch.nn.functional.pad(targets, (0, 0, 0, length - len(targets)))


def _require_finite(tally: Tally) -> None:
    for name, total in tally.unlogged_losses.items():
        if not math.isfinite(total.item()):
            raise PcbbenchError(
                f"the {name} loss became {total.item()} by step {tally.step}, so the run is stopped; "
                "the model or its learning rate is at fault"
            )

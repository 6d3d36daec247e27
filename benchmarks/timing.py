"""Contenders take turns, so that a machine's drift favours none."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median

PCBBENCH = Path(sys.executable).with_name("pcbbench")
PEER = (sys.executable, Path(__file__).with_name("peer.py"))


def in_turns(contenders: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    turns = [[contender() for contender in contenders.values()] for _ in range(rounds)]
    return dict(zip(contenders, map(list, zip(*turns, strict=True)), strict=True))


def summary(title: str, seconds: Mapping[str, list[float]]) -> str:
    """Medians, and each contender's time over the first one's in the same round."""
    (first, own), *others = seconds.items()
    parts = [f"{first} {median(own):.2f} s"]
    for name, theirs in others:
        ratios = [their / our for their, our in zip(theirs, own, strict=True)]
        parts.append(f"{name} {median(theirs):.2f} s, {median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})")
    return f"{title}: {'; '.join(parts)}"


def output_of(*command: object, folder: Path | None = None) -> str:
    return subprocess.run(list(map(str, command)), cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds_of(work: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started

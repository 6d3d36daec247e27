"""Intervals for stored runs: of one model, of a difference, or of any other weighted sum."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pcbbench.evaluation.intervals import Estimates, Resampled, estimate, resample
from pcbbench.evaluation.matches import Matches
from pcbbench.files import digest, read_json, sha256, write_json
from pcbbench.fingerprint import fingerprint


class Seed(NamedTuple):
    matches: Path
    threshold: float


def contrast(terms: Sequence[tuple[float, Sequence[Seed]]], cache: Path | None = None) -> Estimates:
    """All runs must be of one test set. `cache` is a folder that keeps the result under a hash of all its inputs."""
    hashes = {seed: sha256(seed.matches.read_bytes()) for _, seeds in terms for seed in seeds}
    inputs = [(weight, [(hashes[seed], seed.threshold) for seed in seeds]) for weight, seeds in terms]
    path = cache and cache / f"{digest(inputs, fingerprint(__name__, within=('pcbbench.evaluation',)))}.json"
    if path and path.exists():
        return read_json(path, Estimates)
    estimates = estimate([(weight, [_resampled(seed, hashes[seed]) for seed in seeds]) for weight, seeds in terms])
    if path:
        write_json(path, estimates, indent=-1)
    return estimates


@lru_cache(maxsize=64)
def _resampled(seed: Seed, content_hash: str) -> Resampled:
    return resample(Matches.load(seed.matches), seed.threshold)

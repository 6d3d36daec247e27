"""What a model costs as deployed: fused, and without training-only parts."""

from msgspec import Struct

from pcbbench.fingerprint import fingerprint


class Size(Struct, frozen=True):
    params: int
    gflops: float  # at 640 x 640 px, two per multiply-add

    @property
    def size_mb(self) -> float:
        """Of fp16 weights."""
        return self.params * 2 / 1e6


class Latency(Struct, frozen=True):
    """Milliseconds for one image."""

    median: float
    p95: float


class Cost(Struct, frozen=True):
    size: Size
    network: Latency
    end_to_end: Latency  # from a decoded image at its own size to boxes


class Measurement(Struct, frozen=True):
    """Models timed together, in turns."""

    code: str  # fingerprint of the method
    device: str  # as it was asked for
    runtime: str
    hardware: str
    costs: dict[str, Cost]  # by run id, or by model where it was timed untrained
    format: int = 1


def measuring_code() -> str:
    return fingerprint("pcbbench.inference.measure", within=("pcbbench.inference",))


class Counts(Struct, frozen=True):
    """Parameters that the papers make claims about. Counting them needs no data."""

    code: str  # fingerprint of what was counted
    modules: dict[str, int]
    models: dict[str, int]

"""Atomic writes, typed JSON files and hashes."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from pcbbench.errors import PcbbenchError

T = TypeVar("T")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def write_json(path: Path, value: object, indent: int = 2) -> None:
    write_bytes(path, msgspec.json.format(msgspec.json.encode(value), indent=indent) + b"\n")


def read_json(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise PcbbenchError(f"{path} is damaged ({error}); delete it to have it made again") from error


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest(*values: object) -> str:
    """A short hash of plain values and structs, the same on every machine."""
    return sha256(msgspec.json.encode(values, order="deterministic"))[:16]

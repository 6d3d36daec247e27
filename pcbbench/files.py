"""Atomic writes, typed JSON files and hashes."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from pcbbench.errors import PcbbenchError

FORMAT = 1  # the newest of stored files that this release can read
TEMPORARY = ".????????.*"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)  # a full disk names no file
        raise
    finally:
        temporary.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def earlier(path: Path) -> Path:
    """Where a file's last version but one is kept, for those that keep it."""
    return path.with_stem(f"{path.stem}-earlier")


def write_json(path: Path, value: object, indent: int = 2) -> None:
    write_bytes(path, msgspec.json.format(msgspec.json.encode(value), indent=indent) + b"\n")


class _Dated(msgspec.Struct):
    format: int = FORMAT


def read_json[T](path: Path, kind: type[T]) -> T:
    content = path.read_bytes()
    try:
        if (
            "format" in getattr(kind, "__struct_fields__", ())
            and msgspec.json.decode(content, type=_Dated).format > FORMAT
        ):
            raise PcbbenchError(
                f"{path} was written by a newer pcbbench, in a newer format; upgrade pcbbench to read it"
            )
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise PcbbenchError(f"{path} is damaged ({error}); delete it to have it made again") from error


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest(*values: object) -> str:
    """A short hash of plain values and structs, the same on every machine."""
    return sha256(msgspec.json.encode(values, order="deterministic"))[:16]

"""Reading a user's copy of a dataset, be it a folder or an archive. Nothing is unpacked under the names it carries."""

import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Container, Iterator
from pathlib import Path, PureWindowsPath

from pcbbench.errors import PcbbenchError

LARGEST_FILE = 32 * 2**20  # bytes; no pinned file is near it
BROKEN_ARCHIVE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, RuntimeError)


class UnreadableArchive(PcbbenchError):
    pass


def base_name(path: str) -> str:
    """How files are recognised in any layout: without folders, whichever the slash, and without case."""
    return PureWindowsPath(path).name.lower()


def files_named(copy: Path, names: Container[str]) -> Iterator[tuple[str, bytes]]:
    """The path and content of every file in `copy` whose base name is one of `names`."""
    if copy.is_dir():
        yield from _in_folder(copy, names)
        return
    try:
        yield from (_in_zip if zipfile.is_zipfile(copy) else _in_tar)(copy, names)
    except BROKEN_ARCHIVE as error:
        raise UnreadableArchive("it is cut short, encrypted, or not a zip or tar archive") from error


def _in_folder(folder: Path, names: Container[str]) -> Iterator[tuple[str, bytes]]:
    visited = set()
    for parent, subfolders, files in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:
            subfolders.clear()
            continue
        visited.add(real)
        for path in (Path(parent, file) for file in files if base_name(file) in names):
            if path.is_file() and path.stat().st_size <= LARGEST_FILE:
                yield path.relative_to(folder).as_posix(), path.read_bytes()


def _in_zip(path: Path, names: Container[str]) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if base_name(member.filename) in names and member.file_size <= LARGEST_FILE:
                yield member.filename, archive.read(member)


def _in_tar(path: Path, names: Container[str]) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(path) as archive:
        for member in archive:
            wanted = member.isfile() and base_name(member.name) in names and member.size <= LARGEST_FILE
            if wanted and (content := archive.extractfile(member)):
                yield member.name, content.read()

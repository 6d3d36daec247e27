"""Bringing a public dataset into the store, file by verified file."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from pcbbench.data.dataset import Dataset, load_dataset, save_dataset
from pcbbench.data.sources.copies import UnreadableArchive, base_name, files_named
from pcbbench.data.sources.download import DownloadError, NotFound, download
from pcbbench.data.sources.source import Source
from pcbbench.errors import PcbbenchError
from pcbbench.files import digest, sha256, write_bytes
from pcbbench.progress import Progress, parallel_map, silent
from pcbbench.workspace import Workspace

CONNECTIONS = 4


def fetch(
    workspace: Workspace, source: Source, origin: str | None = None, partial: bool = False, progress: Progress = silent
) -> Dataset:
    """Add what the store lacks from `origin`: by default a mirror named in the environment, or the pinned source.

    Verified files are kept whatever happens, but the dataset is usable only once it is complete or `partial`.
    """
    folder = workspace.dataset(source.name)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        files = _Files(source, folder, progress)
        location = origin or os.environ.get(f"PCBBENCH_{source.name.upper()}_URL") or source.url
        if origin or source.read(folder, files.held).is_partial:
            try:
                files.add_from(location)
            except DownloadError as error:
                raise PcbbenchError(
                    f"{error}; try again, give a copy with `pcbbench fetch {source.name} --from PATH`, "
                    "or use `--profile demo`, which needs no network"
                ) from error
            except UnreadableArchive as error:
                raise PcbbenchError(f"cannot read {location}: {error}; give --from an intact copy") from error
        dataset = source.read(folder, files.held)
        if not dataset.images or (dataset.is_partial and not partial):
            fix = ", or add --partial to use these" if dataset.images else ""
            raise PcbbenchError(
                f"{location} gives {dataset.coverage} {source.name} images with labels ({files.first_problem()}); "
                f"give --from a complete copy{fix}"
            )
        if dataset != load_dataset(workspace, source.name):
            save_dataset(workspace, dataset)
        return dataset


class _Files:
    """The pinned files that a dataset's folder holds."""

    def __init__(self, source: Source, folder: Path, progress: Progress) -> None:
        self.source, self.folder, self.progress = source, folder, progress
        self.refused: dict[str, str] = {}  # pinned path: what is wrong with the file that had its name
        self.held = {
            path: checksum
            for path, checksum in source.checksums.items()
            if (folder / path).is_file() and not self._flaw(path, (folder / path).read_bytes())
        }

    def add_from(self, location: str) -> None:
        is_url = re.match("https?://", location, re.IGNORECASE)
        if not is_url and not Path(location).expanduser().exists():
            raise PcbbenchError(f"{location} does not exist; give --from a folder, an archive or an http(s) URL")
        if not self._missing():
            return
        if not is_url:
            self._add_copy(Path(location).expanduser())
            return
        downloads = self.folder / "downloads" / digest(location)
        if location.endswith("/"):
            self._download_files(location, downloads)
        else:
            self._download_archive(location, downloads / "archive")
        shutil.rmtree(downloads)

    def first_problem(self) -> str:
        missing = self._missing()
        problem = next((self.refused[path] for path in missing if path in self.refused), f"{missing[0]} is missing")
        return f"{problem}; {len(missing)} files are missing or altered" if len(missing) > 1 else problem

    def _missing(self) -> list[str]:
        return [path for path in self.source.checksums if path not in self.held]

    def _flaw(self, path: str, content: bytes) -> str | None:
        """Why `content` is not the pinned file, if it is not."""
        if not content:
            return "is empty"
        try:
            canonical = self.source.canonical(path, content)
        except ValueError as error:
            return f"cannot be read: {error}"
        return None if sha256(canonical) == self.source.checksums[path] else "fails its checksum"

    def _offer(self, path: str, found_as: str, content: bytes) -> None:
        if flaw := self._flaw(path, content):
            self.refused[path] = f"{found_as} {flaw}"
        else:
            write_bytes(self.folder / path, content)
            self.held[path] = self.source.checksums[path]

    def _add_copy(self, copy: Path) -> None:
        wanted = {base_name(path): path for path in self._missing()}
        for found_as, content in files_named(copy, wanted):
            self._offer(wanted[base_name(found_as)], found_as, content)
            self.progress("verifying files", len(self.held), len(self.source.checksums))

    def _download_archive(self, url: str, archive: Path) -> None:
        if not archive.exists():
            download(url, archive, self.progress)
        try:
            self._add_copy(archive)
        except UnreadableArchive:
            archive.unlink()
            raise

    def _download_files(self, base_url: str, downloads: Path) -> None:
        def download_one(path: str) -> None:
            url = base_url + quote(path)
            try:
                download(url, downloads / path)
            except NotFound:
                return
            self._offer(path, url, (downloads / path).read_bytes())
            (downloads / path).unlink()

        parallel_map(download_one, self._missing(), "downloading files", self.progress, CONNECTIONS)

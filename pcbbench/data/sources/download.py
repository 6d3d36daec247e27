"""Downloads that retry, and resume where they were cut."""

import time
from http import HTTPStatus
from pathlib import Path

import requests

from pcbbench.errors import PcbbenchError
from pcbbench.progress import Progress, silent

PAUSES = (0, 0.5, 1.5)  # seconds before each attempt; one that gains bytes starts the count again
TIMEOUT = (3.05, 60)  # seconds to connect, and between bytes
LARGEST_DOWNLOAD = 8 * 2**30  # bytes; the largest known archive has 2 GB


class DownloadError(PcbbenchError):
    pass


class NotFound(DownloadError):
    pass


def download(url: str, target: Path, progress: Progress = silent) -> None:
    """Fetch `url` into `target`, which appears only when whole. A cut transfer waits beside it as `.part`."""
    part = target.with_name(f"{target.name}.part")
    part.parent.mkdir(parents=True, exist_ok=True)
    part.touch()
    failures, most_bytes = 0, part.stat().st_size
    while True:
        time.sleep(PAUSES[failures])
        try:
            _continue(url, part, progress)
        except requests.RequestException as error:
            size = part.stat().st_size
            failures, most_bytes = (0, size) if size > most_bytes else (failures + 1, most_bytes)
            if failures == len(PAUSES):
                raise DownloadError(f"could not download {url} ({_cause(error)})") from error
        else:
            part.replace(target)
            return


def _continue(url: str, part: Path, progress: Progress) -> None:
    headers = {"Accept-Encoding": "identity"}  # ranges count the bytes as sent
    if held := part.stat().st_size:
        headers["Range"] = f"bytes={held}-"
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        if response.status_code == HTTPStatus.NOT_FOUND:
            raise NotFound(f"could not download {url} (HTTP 404)")
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            part.write_bytes(b"")
        response.raise_for_status()
        with part.open("ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
            length = response.headers.get("Content-Length")
            total = file.tell() + int(length) if length else 0
            for chunk in response.iter_content(2**16):
                if max(total, file.tell()) > LARGEST_DOWNLOAD:
                    raise DownloadError(f"{url} is larger than the limit of {LARGEST_DOWNLOAD // 2**30} GiB")
                file.write(chunk)
                progress("downloading, KiB", file.tell() // 1024, total // 1024)


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return "no trusted TLS connection"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "no connection"
    return "the transfer was cut" if isinstance(error, requests.exceptions.ChunkedEncodingError) else str(error)

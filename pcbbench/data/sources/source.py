"""What fetching needs to know about a public dataset."""

import csv
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pcbbench.data.dataset import Dataset

CHECKSUMS = Path(__file__).with_name("checksums.csv")


@dataclass(frozen=True)
class Source:
    name: str
    url: str  # an archive or, with a final slash, a folder of single files
    checksums: Mapping[str, str]  # path in the published layout: SHA-256 of its canonical form
    canonical: Callable[[str, bytes], bytes]  # (path, content): what all faithful copies of a file share
    read: Callable[[Path, Mapping[str, str]], Dataset]  # (folder, checksums of the files that it holds)


def pinned_checksums(dataset: str) -> dict[str, str]:
    with CHECKSUMS.open(newline="") as lines:
        return {path: checksum for name, path, checksum in csv.reader(lines) if name == dataset}

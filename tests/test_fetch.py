"""Fetching, from copies on disk and from a server on loopback. The sources are tiny, but their readers are real."""

import dataclasses
import io
import os
import random
import socket
import tarfile
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import msgspec
import pytest

from pcbbench.data.dataset import Box, load_dataset
from pcbbench.data.sources import deeppcb, download, hripcb
from pcbbench.data.sources.copies import base_name
from pcbbench.data.sources.fetch import fetch
from pcbbench.data.sources.source import Source
from pcbbench.errors import PcbbenchError
from pcbbench.files import sha256, write_bytes
from pcbbench.workspace import Workspace

CHUNK = 2**16  # bytes that the downloader writes at a time
XML = (
    "<annotation>\n<path>/stale/{0}.jpg</path>\n<size><width>300</width><height>200</height></size>\n"
    "<object><name>spur</name><bndbox><xmin>{1}</xmin><ymin>20</ymin><xmax>90</xmax><ymax>60</ymax></bndbox></object>\n"
    "</annotation>\n"
)
NAMES = ("01_spur_01", "01_spur_02", "05_spur_01")
IMAGE, LABEL = "images/Spur/01_spur_01.jpg", "Annotations/Spur/01_spur_01.xml"
HRIPCB = {
    **{f"images/Spur/{name}.jpg": random.Random(name).randbytes(CHUNK + 1000) for name in NAMES},
    **{f"Annotations/Spur/{name}.xml": XML.format(name, left).encode() for left, name in enumerate(NAMES)},
    "PCB_USED/01.JPG": b"template",
}
ROTATED = {f"rotation/Spur_rotation/{name}.jpg": b"the same name, but turned" for name in NAMES}
DEEP_LABEL = "PCBData/group7/7_not/701.txt"
DEEPPCB = {
    "PCBData/trainval.txt": b"group7/7/701.jpg group7/7_not/701.txt\n",
    "PCBData/test.txt": b"group8/8/801.jpg group8/8_not/801.txt\n",
    "PCBData/group7/7/701_test.jpg": b"first image",
    "PCBData/group7/7/701_temp.jpg": b"first template",
    DEEP_LABEL: b"10 20 30 40 1\n50 60 70 80 6\n",
    "PCBData/group8/8/801_test.jpg": b"second image",
    "PCBData/group8/8_not/801.txt": b"1 2 3 4 3\n",
}


def tiny_source(module, files, images):
    def read(folder, held):
        return msgspec.structs.replace(module.read(folder, held), full_size=images)

    checksums = {path: sha256(module.canonical(path, content)) for path, content in files.items()}
    return Source(module.source().name, "no address", checksums, module.canonical, read)


TINY, TINY_DEEP = tiny_source(hripcb, HRIPCB, 3), tiny_source(deeppcb, DEEPPCB, 2)


def packed(files, form="zip"):
    content = io.BytesIO()
    if form == "zip":
        with zipfile.ZipFile(content, "w") as archive:
            for path, data in files.items():
                archive.writestr(path, data)
    else:
        with tarfile.open(fileobj=content, mode=f"w:{form.partition('.')[2]}") as archive:
            for path, data in files.items():
                member = tarfile.TarInfo(path)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def without(path):
    return {other: content for other, content in HRIPCB.items() if other != path}


def stored(workspace, name="hripcb"):
    """The data in a dataset's folder, downloads included."""
    folder = workspace.dataset(name)
    files = (path for path in folder.rglob("*") if path.is_file() and path.name not in (".lock", "dataset.json"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, wanted = self.server, self.headers["Range"]
        server.requests.append((self.path[1:], wanted))
        fault = server.faults.pop(0) if server.faults else None
        content = server.files.get(self.path[1:])
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted and server.honours_ranges else 0
        if isinstance(fault, int) or content is None or start >= len(content) > 0:
            self.send_error(fault or (404 if content is None else 416))
            return
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        self.wfile.write(content[start : start + CHUNK if fault == "cut" else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """Serves `files`. Each request takes the next of `faults`: an HTTP status, or "cut" to stop after one chunk."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {"all.zip": packed(HRIPCB), **HRIPCB}
        server.faults, server.requests, server.honours_ranges = [], [], True
        server.url = f"http://127.0.0.1:{server.server_port}/"
        server.archive = f"{server.url}all.zip"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0,) * len(download.PAUSES))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PCBBENCH_HRIPCB_URL", raising=False)
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def copy_of(tmp_path_factory):
    def write(files, form="folder"):
        copy = tmp_path_factory.mktemp("copies") / f"my copy.{form}"
        for path, content in files.items() if form == "folder" else [("", packed(files, form))]:
            write_bytes(copy / path, content)
        return str(copy)

    return write


# Copies on disk


@pytest.mark.parametrize("form", ["folder", "zip", "tar", "tar.gz", "tar.xz"])
@pytest.mark.parametrize("root", ["", "PCB_DATASET/", "PCB-DATASET-4405f18/"])
@pytest.mark.parametrize("files", [ROTATED | HRIPCB, HRIPCB | ROTATED], ids=["rotated first", "rotated last"])
def test_every_hripcb_layout_gives_the_originals(workspace, copy_of, form, root, files):
    dataset = fetch(workspace, TINY, copy_of({root + path: content for path, content in files.items()}, form))
    assert stored(workspace) == HRIPCB
    assert load_dataset(workspace, "hripcb") == dataset
    assert [(image.name, image.board, image.template, image.boxes) for image in dataset.images] == [
        ("01_spur_01", "01", "PCB_USED/01.JPG", (Box(4, 0, 20, 90, 60),)),
        ("01_spur_02", "01", "PCB_USED/01.JPG", (Box(4, 1, 20, 90, 60),)),
        ("05_spur_01", "05", None, (Box(4, 2, 20, 90, 60),)),
    ]


@pytest.mark.parametrize("form", ["folder", "zip", "tar.xz"])
@pytest.mark.parametrize("root", ["", "PCBData/", "DeepPCB-08e98c4/PCBData/"])
def test_every_deeppcb_layout_keeps_the_official_split(workspace, copy_of, form, root):
    files = {root + path.removeprefix("PCBData/"): content for path, content in DEEPPCB.items()}
    first, second = fetch(workspace, TINY_DEEP, copy_of(files, form)).images
    assert stored(workspace, "deeppcb") == DEEPPCB
    assert (first.official_part, first.boxes) == ("train", (Box(0, 10, 20, 30, 40), Box(5, 50, 60, 70, 80)))
    assert (second.official_part, second.boxes) == ("test", (Box(2, 1, 2, 3, 4),))


def test_an_archive_writes_nothing_where_its_names_and_links_point(workspace, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    path = tmp_path / "copy.tar"
    path.write_bytes(
        packed({f"{root}/{name}": data for name, data in HRIPCB.items() for root in ("../../outside", outside)}, "tar")
    )
    with tarfile.open(path, "a") as archive:
        link = tarfile.TarInfo("images")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        archive.addfile(link)
    fetch(workspace, TINY, str(path))
    assert stored(workspace) == HRIPCB and not list(outside.iterdir())
    assert not any(each.is_symlink() for each in tmp_path.rglob("*"))


def test_windows_paths_and_other_case_are_recognised(workspace, copy_of):
    fetch(workspace, TINY, copy_of({path.upper().replace("/", "\\"): data for path, data in HRIPCB.items()}, "zip"))
    assert stored(workspace) == HRIPCB


def test_a_rotated_image_never_stands_in_for_a_missing_original(workspace, copy_of):
    dataset = fetch(workspace, TINY, copy_of(without(IMAGE) | ROTATED), partial=True)
    assert dataset.coverage == "2 of 3" and stored(workspace) == without(IMAGE)


@pytest.mark.parametrize("missing", [IMAGE, LABEL])
def test_an_incomplete_copy_is_refused_unless_partial(workspace, copy_of, missing):
    copy = copy_of(without(missing))
    with pytest.raises(PcbbenchError, match=f"gives 2 of 3 .*{missing} is missing.*--partial"):
        fetch(workspace, TINY, copy)
    assert load_dataset(workspace, "hripcb") is None
    assert fetch(workspace, TINY, copy, partial=True).coverage == "2 of 3"


def test_a_copy_of_something_else_is_refused_even_if_partial(workspace, copy_of):
    with pytest.raises(PcbbenchError, match="gives 0 of 3") as refusal:
        fetch(workspace, TINY, copy_of(DEEPPCB), partial=True)
    assert "--partial" not in str(refusal.value)


def test_a_mistyped_path_is_named(workspace, tmp_path):
    with pytest.raises(PcbbenchError, match=r"typo\.zip does not exist"):
        fetch(workspace, TINY, str(tmp_path / "typo.zip"))


@pytest.mark.parametrize("form", ["zip", "tar", "tar.gz", "tar.xz"])
def test_an_archive_that_was_cut_short_is_named(workspace, copy_of, form):
    archive = Path(copy_of(HRIPCB, form))
    archive.write_bytes(archive.read_bytes()[: 2 * CHUNK])
    with pytest.raises(PcbbenchError, match=r"cannot read .*my copy.* cut short.*--from"):
        fetch(workspace, TINY, str(archive), partial=True)
    assert load_dataset(workspace, "hripcb") is None


def test_fetched_data_is_never_deleted_and_copies_add_up(workspace, copy_of, server):
    copy = copy_of(without(IMAGE))
    partial = fetch(workspace, TINY, copy, partial=True)
    server.faults = [500] * 3
    for origin in (server.archive, copy_of(ROTATED), copy_of(dict.fromkeys(HRIPCB, b"damaged"))):
        with pytest.raises(PcbbenchError):
            fetch(workspace, TINY, origin)
        assert load_dataset(workspace, "hripcb") == partial
        assert without(IMAGE).items() <= stored(workspace).items()
    assert fetch(workspace, TINY, copy_of({IMAGE: HRIPCB[IMAGE]})).coverage == "3 of 3"
    assert all(Path(copy, path).read_bytes() == content for path, content in without(IMAGE).items())


# Labels as people save them


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("/stale", "C:\\Üser").replace(">spur<", ">\n spur\n<").encode(),
        lambda text: text.replace(">90<", ">90.0<").encode(),
    ],
    ids=["crlf", "bom", "utf-16", "other path and indentation", "decimals"],
)
def test_resaved_xml_gives_the_same_boxes(workspace, copy_of, save):
    image = fetch(workspace, TINY, copy_of(HRIPCB | {LABEL: save(HRIPCB[LABEL].decode())})).images[0]
    assert (image.width, image.height, image.boxes) == (300, 200, (Box(4, 0, 20, 90, 60),))


@pytest.mark.parametrize(
    "content",
    [
        b"10 20 30 40 1\r\n50 60 70 80 6",
        b"\xef\xbb\xbf10\t20\t30\t40\t1 \n\n50  60 70 80 6\n\n",
        b"10,20,30,40,1\n50, 60, 70, 80, 6\n",
    ],
    ids=["crlf", "bom and stray spaces", "commas"],
)
def test_resaved_text_gives_the_same_boxes(workspace, copy_of, content):
    image = fetch(workspace, TINY_DEEP, copy_of(DEEPPCB | {DEEP_LABEL: content})).images[0]
    assert image.boxes == (Box(0, 10, 20, 30, 40), Box(5, 50, 60, 70, 80))


@pytest.mark.parametrize(
    ("source", "files", "problem"),
    [
        (TINY, HRIPCB | {LABEL: b""}, r"01_spur_01\.xml is empty"),
        (TINY, HRIPCB | {LABEL: HRIPCB[LABEL][:-20]}, r"01_spur_01\.xml cannot be read: .*line 4"),
        (TINY, HRIPCB | {LABEL: HRIPCB[LABEL].replace(b">spur<", b">burr<")}, "unknown class 'burr'"),
        (TINY, HRIPCB | {LABEL: HRIPCB[LABEL].replace(b">90<", b">91<")}, r"01_spur_01\.xml fails its checksum"),
        (TINY_DEEP, DEEPPCB | {DEEP_LABEL: "10 20 30 40 1".encode("utf-16")}, r"701\.txt cannot be read: 'utf-8'"),
    ],
    ids=["empty", "cut short", "renamed class", "moved box", "utf-16"],
)
def test_a_changed_label_is_refused_with_the_cause(workspace, copy_of, source, files, problem):
    with pytest.raises(PcbbenchError, match=problem):
        fetch(workspace, source, copy_of(files))


# Downloads


@pytest.mark.parametrize("address", ["all.zip", ""], ids=["archive", "single files"])
def test_the_pinned_address_is_downloaded_once(workspace, server, address):
    source, steps = dataclasses.replace(TINY, url=server.url + address), []
    dataset = fetch(workspace, source, progress=lambda *step: steps.append(step))
    assert stored(workspace) == HRIPCB and steps[-1][1:] == (len(HRIPCB), len(HRIPCB))
    assert fetch(workspace, source) == fetch(workspace, source, server.archive) == dataset
    assert Counter(path for path, _ in server.requests) == Counter([address] if address else list(HRIPCB))


def test_the_environment_can_name_a_mirror(workspace, server, monkeypatch):
    monkeypatch.setenv("PCBBENCH_HRIPCB_URL", server.archive)
    assert fetch(workspace, TINY).coverage == "3 of 3"


def test_only_missing_and_damaged_files_are_downloaded(workspace, server, copy_of):
    fetch(workspace, TINY, copy_of(without(IMAGE)), partial=True)
    (workspace.dataset("hripcb") / LABEL).write_text("damaged")
    fetch(workspace, TINY, server.url)
    assert sorted(server.requests) == [(LABEL, None), (IMAGE, None)] and stored(workspace) == HRIPCB


def test_server_errors_are_retried(workspace, server):
    server.faults = [503, 429]
    fetch(workspace, TINY, server.archive)
    assert len(server.requests) == 3 and stored(workspace) == HRIPCB


def test_cut_transfers_resume_for_as_long_as_they_gain_bytes(workspace, server):
    server.faults = ["cut"] * 3
    fetch(workspace, TINY, server.archive)
    assert [wanted for _, wanted in server.requests] == [None, *(f"bytes={n * CHUNK}-" for n in (1, 2, 3))]
    assert stored(workspace) == HRIPCB


def test_a_server_that_ignores_ranges_starts_again(workspace, server):
    server.faults, server.honours_ranges = ["cut"], False
    fetch(workspace, TINY, server.archive)
    assert server.requests[-1] == ("all.zip", f"bytes={CHUNK}-") and stored(workspace) == HRIPCB


def test_a_server_that_never_gets_further_is_given_up(workspace, server):
    server.faults, server.honours_ranges = ["cut"] * 20, False
    with pytest.raises(PcbbenchError, match="the transfer was cut"):
        fetch(workspace, TINY, server.archive)
    assert len(server.requests) == 4


def test_a_part_longer_than_the_file_is_dropped(workspace, server):
    target = workspace.root / "template"
    write_bytes(target.with_suffix(".part"), b"left over from a longer file")
    download.download(f"{server.url}PCB_USED/01.JPG", target)
    assert target.read_bytes() == b"template"


def test_a_failed_download_leaves_nothing_that_looks_complete_and_resumes_later(workspace, server):
    server.faults = ["cut", 500, 500, 500]
    with pytest.raises(PcbbenchError, match=r"all\.zip \(HTTP 500\).*--from.*--profile demo"):
        fetch(workspace, TINY, server.archive, partial=True)
    assert load_dataset(workspace, "hripcb") is None
    assert [Path(path).suffix for path in stored(workspace)] == [".part"]

    fetch(workspace, TINY, server.archive)
    assert server.requests[-1] == ("all.zip", f"bytes={CHUNK}-") and stored(workspace) == HRIPCB


@pytest.mark.parametrize("address", ["all.zip", ""], ids=["archive", "single files"])
def test_without_a_connection_the_message_names_the_ways_out(workspace, address):
    with socket.socket() as deaf:  # bound but not listening, so it refuses connections
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(PcbbenchError, match=r"no connection.*fetch hripcb --from.*--profile demo"):
            fetch(workspace, TINY, f"http://127.0.0.1:{deaf.getsockname()[1]}/{address}")
    assert load_dataset(workspace, "hripcb") is None


def test_a_missing_archive_is_not_retried(workspace, server):
    with pytest.raises(PcbbenchError, match=r"HTTP 404.*--from"):
        fetch(workspace, TINY, f"{server.url}moved.zip")
    assert len(server.requests) == 1


def test_a_mirror_that_lacks_a_file_is_an_incomplete_copy(workspace, server):
    del server.files[IMAGE]
    with pytest.raises(PcbbenchError, match=f"gives 2 of 3 .*{IMAGE} is missing"):
        fetch(workspace, TINY, server.url)
    assert stored(workspace) == without(IMAGE)


@pytest.mark.parametrize("address", ["all.zip", ""], ids=["archive", "single files"])
def test_a_file_with_a_bad_checksum_is_not_kept(workspace, server, address):
    intact, server.files = server.files, {"all.zip": packed(HRIPCB | {IMAGE: b"other"}), **HRIPCB, IMAGE: b"other"}
    with pytest.raises(PcbbenchError, match=f"gives 2 of 3 .*{IMAGE} fails its checksum.*--from"):
        fetch(workspace, TINY, server.url + address)
    assert stored(workspace) == without(IMAGE) and load_dataset(workspace, "hripcb") is None
    server.files = intact
    assert fetch(workspace, TINY, server.url + address).coverage == "3 of 3"


def test_a_web_page_in_place_of_the_archive_is_not_kept(workspace, server):
    server.files["all.zip"] = b"<html>Please sign in</html>"
    with pytest.raises(PcbbenchError, match=r"not a zip or tar archive.*--from"):
        fetch(workspace, TINY, server.archive)
    assert not stored(workspace)


def test_an_oversized_download_is_stopped(workspace, server, monkeypatch):
    monkeypatch.setattr(download, "LARGEST_DOWNLOAD", CHUNK)
    with pytest.raises(PcbbenchError, match="larger than the limit"):
        fetch(workspace, TINY, server.archive)


# The real datasets


@pytest.mark.parametrize(("module", "suffix", "images"), [(hripcb, ".xml", 693), (deeppcb, "_test.jpg", 1500)])
def test_pinned_files_are_complete_and_can_be_told_apart_by_name(module, suffix, images):
    paths = module.source().checksums
    assert sum(path.endswith(suffix) for path in paths) == images
    assert len({base_name(path) for path in paths}) == len(paths)


def real_archive(name):
    folder = os.environ.get("PCBBENCH_TEST_DATA")
    if not folder:
        pytest.skip(f"needs real data, which we may not ship: set PCBBENCH_TEST_DATA to a folder with {name}")
    return str(Path(folder, name))


def test_real_deeppcb_is_complete(workspace):
    dataset = fetch(workspace, deeppcb.source(), real_archive("deeppcb.tar.xz"))
    assert Counter(image.official_part for image in dataset.images) == {"train": 1000, "test": 500}
    assert Counter(image.official_part for image in dataset.images for _ in image.boxes) == {
        "train": 6873,
        "test": 3140,
    }


def test_the_real_hripcb_sample_is_partial(workspace):
    archive = real_archive("hripcb-sample.tar.xz")
    with pytest.raises(PcbbenchError, match="117 of 693"):
        fetch(workspace, hripcb.source(), archive)
    dataset = fetch(workspace, hripcb.source(), archive, partial=True)
    assert dataset.coverage == "117 of 693" and sum(len(image.boxes) for image in dataset.images) == 441

"""Copying a surveyed folder into the store, so that runs do not depend on it."""

from pathlib import Path

import cv2
from msgspec.structs import replace

from pcbbench.data.dataset import Dataset, save_dataset
from pcbbench.data.pictures import read_picture
from pcbbench.data.readers.survey import Survey
from pcbbench.files import sha256, write_bytes
from pcbbench.progress import Progress
from pcbbench.workspace import Workspace


def store_dataset(workspace: Workspace, found: Survey, progress: Progress) -> Dataset:
    """The index comes last, so that an earlier dataset of this name stays whole until then."""
    folder, images = workspace.dataset(found.dataset.name), found.dataset.images
    files, hashes = {file for image in images for file in (image.file, image.template) if file}, {}
    for file in sorted(files):
        path, is_turned = found.originals[file]
        content = cv2.imencode(".png", read_picture(path).pixels)[1].tobytes() if is_turned else path.read_bytes()
        write_bytes(folder / file, content)
        hashes[file] = sha256(content)
        progress("copying", len(hashes), len(files))
    dataset = replace(found.dataset, images=tuple(replace(image, sha256=hashes[image.file]) for image in images))
    save_dataset(workspace, dataset)
    for path in {*folder.glob("files/*")} - {folder / Path(file) for file in files}:
        path.unlink()
    return dataset

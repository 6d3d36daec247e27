"""What a release stored, every later one opens."""

import json
import tarfile
from pathlib import Path

import pytest

from pcbbench.data.dataset import load_dataset
from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.scoring import scores_of
from pcbbench.files import read_json
from pcbbench.pipeline.additions import Additions
from pcbbench.runs.lookup import find_run
from pcbbench.runs.store import RunFolder
from pcbbench.workspace import Workspace

RUN = "dd936b8ef69ccb74"


@pytest.fixture
def stored(tmp_path):
    """Three generated boards as a user's own dataset, and one run on them."""
    with tarfile.open(Path(__file__).with_name("workspace-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return Workspace(tmp_path)


def test_format_1_opens_whole(stored, shell):
    dataset, record = load_dataset(stored, "line3"), find_run(stored, "difference")
    assert (len(dataset.images), sum(len(image.boxes) for image in dataset.images), dataset.scale) == (3, 18, 1)
    assert record.run.id == RUN and "line3" in read_json(stored.additions, Additions).datasets
    assert scores_of(RunFolder(stored.runs / RUN)).overall.map50 == pytest.approx(0.569444, abs=1e-6)

    best = max(json.loads((stored.runs / RUN / "test-predictions.json").read_text()), key=lambda call: call["score"])
    pairs = [
        (stored.dataset("line3") / image.file, stored.dataset("line3") / image.template) for image in dataset.images
    ]
    outputs = (shell(stored.root, "pcbbench", "predict", RUN, image, "--template", other) for image, other in pairs)
    scores = [defect["score"] for output in outputs for defect in json.loads(output.stdout)[0]["defects"]]
    assert any(score == pytest.approx(best["score"], abs=1e-3) for score in scores)


def test_a_newer_format_is_named(stored):
    path = stored.runs / RUN / "record.json"
    path.write_text(json.dumps({"format": 2, "run": "laid out anew"}))
    with pytest.raises(PcbbenchError, match=r"record\.json was written by a newer pcbbench"):
        find_run(stored, RUN)

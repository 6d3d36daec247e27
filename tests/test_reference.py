"""The results that ship with pcbbench."""

import re

from pcbbench.files import read_json
from pcbbench.pipeline.reference import REFERENCE
from pcbbench.runs.run import Record


def test_they_verify_without_torch_and_show_in_an_empty_folder(shell, tmp_path):
    result = shell(tmp_path, "pcbbench", "verify", "--reference", FORBID_TORCH="1")
    assert result.returncode == 0, result.stdout
    shown = shell(tmp_path, "pcbbench", "table", "--paper", "aeb", "--table", "3", FORBID_TORCH="1").stdout
    assert "reference results" in shown and re.search(r"yolov10n +ok", shown)
    assert not list(tmp_path.iterdir())


def test_they_name_their_commit_and_hardware_and_stay_small():
    records = [read_json(path, Record) for path in REFERENCE.glob("runs/*/record.json")]
    assert records and all(re.fullmatch("[0-9a-f]{40}", record.commit) and record.hardware for record in records)
    files = [path for path in REFERENCE.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".npz", ".csv", ".png"}
    assert sum(path.stat().st_size for path in files) < 15e6

"""`predict` and `export` as users run them."""

import io
import json
import shutil

import cv2
import numpy as np
import onnx
import pandas as pd
import pytest
from PIL import Image

from pcbbench.data.pictures import find_pictures, read_picture
from pcbbench.data.render import resized
from pcbbench.errors import PcbbenchError

BOARD = "store/datasets/generated/images/11_05.jpg"  # the first test image
PREDICT = ("pcbbench", "predict", "yolo-aeb")


@pytest.fixture(scope="module")
def predicted(shell, demo):
    result = shell(demo[0], *PREDICT, BOARD, "--confidence", "0")
    assert result.returncode == 0, result.stderr
    assert set(result.events) == {"started", "torch"}, "it must open no connection"
    return json.loads(result.stdout)[0]["defects"]


def test_it_finds_what_the_evaluation_found(demo, predicted):
    [record] = (path for path in demo[0].glob("store/runs/*/record.json") if '"yolo-aeb"' in path.read_text())
    stored = [row for row in json.loads(record.with_name("test-predictions.json").read_text()) if row["image_id"] == 1]
    best = max(stored, key=lambda row: row["score"])
    x, y, width, height = best["bbox"]
    assert predicted[0]["score"] == pytest.approx(best["score"], abs=1e-4)
    assert any(defect["box"] == pytest.approx([x, y, x + width, y + height], abs=0.1) for defect in predicted)


def test_a_folder_with_a_bad_file_loses_nothing_and_needs_no_torch(shell, demo, predicted, tmp_path):
    for name in ("a/board.jpg", "b/board.jpg"):
        (tmp_path / name).parent.mkdir()
        shutil.copy(demo[0] / BOARD, tmp_path / name)
    (tmp_path / "a/cut.jpg").write_bytes((demo[0] / BOARD).read_bytes()[:9000])
    result = shell(demo[0], *PREDICT, tmp_path, "--format", "csv", "--confidence", "1", "--draw", tmp_path / "out")
    assert result.returncode == 1 and "cut.jpg: it is damaged" in result.stderr and result.events == ["started"]
    rows = pd.read_csv(io.StringIO(result.stdout))
    assert len(rows) == 2 and rows.score.isna().all(), "a clean image has a row"
    assert len(list(tmp_path.glob("out/[ab]/board.jpg.boxes.jpg"))) == 2


def test_boxes_are_in_the_pixels_of_a_larger_file_whose_name_stays_text(shell, demo, predicted):
    cv2.imwrite(demo[0] / "=1+1.png", cv2.imread(demo[0] / BOARD).repeat(2, axis=0).repeat(2, axis=1))
    result = shell(demo[0], *PREDICT, "=1+1.png", "--format", "csv", "--confidence", "0")
    best = pd.read_csv(io.StringIO(result.stdout)).iloc[0]
    assert best.image == "./=1+1.png"
    assert best[["x1", "y1", "x2", "y2"]].tolist() == pytest.approx(np.multiply(predicted[0]["box"], 2), abs=0.02)


def test_export_writes_a_valid_file_that_names_its_classes(shell, demo, predicted, tmp_path):
    assert shell(demo[0], "pcbbench", "export", "yolo-aeb", "--output", tmp_path / "m.onnx").returncode == 0
    model = onnx.load(tmp_path / "m.onnx")
    onnx.checker.check_model(model)
    assert json.loads(model.metadata_props[0].value)[0] == "missing_hole"


def test_an_unknown_run_names_the_known_ones(shell, demo):
    assert "it has runs of yolo-aeb, yolov10n" in shell(demo[0], "pcbbench", "predict", "yolov8n", BOARD).stderr


def test_pictures_read_the_same_however_they_were_saved(tmp_path):
    pixels = np.random.default_rng(0).integers(256, size=(8, 12, 3), dtype=np.uint8)
    upright, sideways = Image.fromarray(pixels[..., ::-1]), Image.Exif()
    sideways[0x0112] = 6  # orientation: to be turned clockwise
    upright.convert("RGBA").save(tmp_path / "alpha.png")
    upright.save(tmp_path / "Платá 1.TIF")
    upright.rotate(90, expand=True).save(tmp_path / "phone.png", exif=sideways)
    cv2.imwrite(tmp_path / "deep.png", pixels.astype(np.uint16) * 257)
    for ignored in ("._alpha.png", "Thumbs.db", "alpha.png.boxes.jpg"):
        (tmp_path / ignored).write_bytes(b"x")
    files = find_pictures([tmp_path, tmp_path / "alpha.png"])
    assert len(files) == 4 and all(np.array_equal(read_picture(file, 2).pixels, pixels) for file in files)


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_large_jpeg_is_decoded_small_and_keeps_its_size(orientation, tmp_path):
    exif, ramp = Image.Exif(), Image.linear_gradient("L").resize((1001, 603))
    exif[0x0112] = orientation
    ramp.save(tmp_path / "large.jpg", exif=exif)
    whole, reduced = (read_picture(tmp_path / "large.jpg", side) for side in (None, 128))
    assert reduced[1:] == whole[1:] == ((1001, 603) if orientation == 1 else (603, 1001))
    assert max(reduced.pixels.shape) == 251
    assert abs(resized(reduced.pixels, 128).astype(int) - resized(whole.pixels, 128)).max() <= 2


def test_a_folder_without_images_is_refused(tmp_path):
    with pytest.raises(PcbbenchError, match="holds no images"):
        find_pictures([tmp_path])

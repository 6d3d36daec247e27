"""Others' label and prediction files."""

import json

import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from test_evaluation import CLASSES, random_case

from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.coco import ground_truth, match
from pcbbench.evaluation.foreign import read_predictions, read_truth
from pcbbench.evaluation.metrics import evaluate

SAMPLES, CALLS = random_case(2)


@pytest.fixture
def labels(tmp_path):
    """With ids that start at 0 and have gaps, in reverse order, and with Windows paths."""
    content = ground_truth(SAMPLES, CLASSES)
    for image in content["images"]:
        image |= {"id": 3 * (image["id"] - 1), "file_name": f"C:\\boards\\{image['id'] + 100:05}.JPG"}
    for entry in content["annotations"]:
        entry |= {"id": entry["id"] - 1, "image_id": 3 * (entry["image_id"] - 1)}
    (tmp_path / "labels.json").write_text(json.dumps(content | {"images": content["images"][::-1]}), "utf-8-sig")
    return tmp_path / "labels.json"


def as_coco(folder):
    (folder / "p.json").write_text(json.dumps([call | {"image_id": 3 * (call["image_id"] - 1)} for call in CALLS]))
    return folder / "p.json"


def as_ultralytics_json(folder):
    (folder / "p.json").write_text(json.dumps([call | {"image_id": call["image_id"] + 100} for call in CALLS]))
    return folder / "p.json"


def as_yolo(folder):
    (folder / "p").mkdir()
    for call in CALLS:
        x, y, width, height = (value / 200 for value in call["bbox"])
        with (folder / "p" / f"{call['image_id'] + 100:05}.txt").open("a", newline="\r\n") as file:
            print(call["category_id"] - 1, x + width / 2, y + height / 2, width, height, call["score"], "\n", file=file)
    (folder / "p" / "._00101.txt").write_bytes(b"\0\5\xff")
    return folder / "p"


@pytest.mark.parametrize("write", [as_coco, as_ultralytics_json, as_yolo])
def test_every_form_scores_as_pycocotools_does_with_sound_ids(write, labels, tmp_path):
    (tmp_path / "sound.json").write_text(json.dumps(ground_truth(SAMPLES, CLASSES)))
    sound = COCO(str(tmp_path / "sound.json"))
    reference = COCOeval(sound, sound.loadRes(json.loads(json.dumps(CALLS))), "bbox")
    reference.evaluate()
    reference.accumulate()
    reference.summarize()
    truth = read_truth(labels)
    ours = evaluate(match(truth.samples, truth.classes, read_predictions(write(tmp_path), truth)), 0.5).overall
    assert [ours.map50_95, ours.map50] == pytest.approx(reference.stats[:2], abs=1e-9)


@pytest.mark.parametrize(
    "name, content, named",
    [
        ("p.json", '[{"image_id": 0, "category_id": 0, "bbox": [0, 0, 1, 1], "score": 1}]', "has category 0, but"),
        ("p.json", '[{"image_id": 7, "category_id": 1, "bbox": [0, 0, 1, 1], "score": 1}]', "the image '7'"),
        ("p.json", '[{"image_id": 0, "category_id": 1, "bbox": [0, 0, -1, 1], "score": 1}]', r"bbox\[2\]"),
        ("p.json", '[{"image_id": 0, "category_id": 1, "bbox": [0, 0, 1, 1]}]', "score"),
        ("p.json", "", "not a COCO results file"),
        ("00101.txt", "0 0.5 0.5 0.1 0.1", "line 1 .*save_conf"),
        ("00101.txt", "\n4 0.5 0.5 0.1 0.1 0.9", "line 2 has class 4"),
        ("00101.txt", "0 50 50 10 10 0.9", "shares of the image"),
        ("other.txt", "0 0.5 0.5 0.1 0.1 0.9", "the image 'other'"),
    ],
)
def test_a_wrong_prediction_is_named(name, content, named, labels, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(PcbbenchError, match=named):
        read_predictions(tmp_path / name, read_truth(labels))

"""Users' folders: each form, as people really keep it, gives the same boxes."""

import re
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from boards_of_users import BOXES, FORMS, HEIGHT, WIDTH, picture, put, voc_text, write, yolo_text
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from test_fetch import real_archive

from pcbbench.data.facts import Leak, leak
from pcbbench.data.prepared import Pixels, prepare, scaled_boxes
from pcbbench.data.readers.importing import store_dataset
from pcbbench.data.readers.summary import summarise
from pcbbench.data.readers.survey import Request, survey
from pcbbench.data.render import decode
from pcbbench.data.splits import SplitSpec
from pcbbench.errors import PcbbenchError
from pcbbench.progress import silent
from pcbbench.workspace import Workspace


def boxes_in(folder):
    found = survey("own", Request(folder))
    assert found.problems == []
    classes = [name.lower() for name in found.dataset.classes]
    assert sorted(classes) == ["short", "spur"]
    return {Path(i.name).stem.lower(): [(classes[label], *edges) for label, *edges in i.boxes] for i in found.images}


def label_files(folder):
    return [path for path in folder.rglob("*.*") if path.parent.name != "images"]


def rewrite(change):
    def apply(folder):
        for path in label_files(folder):
            path.write_bytes(change(path.read_text()).encode())

    return apply


def resave(suffix, change=lambda pixels: pixels, case=str):
    def apply(folder):
        for name, boxes in BOXES.items():
            (folder / "images" / f"{name}.jpg").unlink()
            put(folder / "images" / f"{case(name)}{suffix}", change(picture(name, boxes)))

    return apply


def turn(folder):
    exif = Image.Exif()
    exif[0x0112] = 6
    for name, boxes in BOXES.items():
        Image.fromarray(picture(name, boxes)).rotate(90, expand=True).save(folder / "images" / f"{name}.jpg", exif=exif)


def litter(folder):
    for path in [*folder.rglob("*.*")]:
        put(path.with_name(f"._{path.name}"), b"\0\5\26\7")
        put(folder / "__MACOSX" / path.name, b"\0\5\26\7")
    for name in ("Thumbs.db", ".DS_Store", "README.txt", "notes.json", "results.csv"):
        put(folder / name, '"Line 3 of 2024"')


HABITS = {
    "clean": lambda folder: None,
    "BOM and CRLF": rewrite(lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    "blank rows": rewrite(lambda text: text.replace("\n", "\n\n")),
    "letter case": rewrite(lambda text: text.replace("spur", "Spur", 1).replace("a_1", "A_1")),
    "upper-case files": resave(".JPG", case=str.upper),
    "PNG": resave(".png"),
    "grey BMP": resave(".bmp", lambda pixels: pixels[..., 0]),
    "16-bit TIFF": resave(".tif", lambda pixels: pixels.astype(np.uint16) * 257),
    "EXIF": turn,
    "litter": litter,
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("form", FORMS)
def test_a_habit_changes_no_box_and_no_pixel(form, habit, tmp_path):
    HABITS[habit](folder := write(tmp_path / "my 电路板", form))
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert boxes_in(folder) == BOXES
    workspace = Workspace(tmp_path / "workspace")
    for image in store_dataset(workspace, survey("own", Request(folder)), silent).images:
        pixels = decode((workspace.dataset("own") / image.file).read_bytes())
        assert pixels.shape[:2] == (HEIGHT, WIDTH) and pixels.dtype == np.uint8
        assert all(pixels[int(y1) : int(y2), int(x1) : int(x2)].mean() > 240 for _, x1, y1, x2, y2 in image.boxes)
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", ";").replace(".5", ",5"),
        lambda text: text.replace(",", "\t"),
        lambda text: "Line 3, week 12\n,,\n" + text + ",,,,,\n",
        lambda text: text.replace("image,class,xmin,ymin,xmax,ymax", "File Name,Label,X1 (px),Y1,X2,Y2"),
        lambda text: text.replace("100.5", '"100,5"'),
    ],
    ids=["semicolons", "tabs", "title", "headings", "quoted comma"],
)
def test_a_spreadsheets_habits(change, tmp_path):
    rewrite(change)(write(tmp_path, "csv"))
    assert boxes_in(tmp_path) == BOXES


def test_labels_for_the_stored_pixels_of_a_turned_image(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    write(tmp_path, "voc")
    Image.fromarray(picture("a_1", BOXES["a_1"])).save(tmp_path / "images/a_1.jpg", exif=exif)
    assert boxes_in(tmp_path) == BOXES


def test_all_problems_are_listed_at_once_by_file_and_line(tmp_path):
    write(tmp_path, "yolo")
    put(
        tmp_path / "labels/a_1.txt",
        "0 0.5 0.5 0.1 0.1\n7 0.5 0.5 0.1 0.1\n0 0.99 0.5 0.2 0.1\n0 0.5 0.5\n0 0.5 0.5 0 0.1",
    )
    put(tmp_path / "labels/gone.txt", "0 0.5 0.5 0.1 0.1")
    put(tmp_path / "images/b_1.jpg", (tmp_path / "images/b_1.jpg").read_bytes()[:700])
    put(tmp_path / "rotation/a_2.jpg", picture("", []))
    put(tmp_path / "images/huge.png", np.zeros((1, 16_001), np.uint8))
    problems = survey("own", Request(tmp_path)).problems
    expected = [
        "labels/a_1.txt, line 4: it is not `class",
        "labels/a_1.txt, line 2: class 7 is unknown",
        "labels/a_2.txt: it could be for images/a_2.jpg or rotation/a_2.jpg",
        "labels/gone.txt: there is no image 'gone'",
        "labels/a_1.txt, line 3: .* outside its image",
        "labels/a_1.txt, line 5: .* less than a pixel",
        "images/b_1.jpg: it is damaged",
        "images/huge.png: .* the limit is 16,000",
    ]
    assert all(re.match(*pair) for pair in zip(expected, problems, strict=True)), problems


@pytest.mark.parametrize(
    "form, file, content, named",
    [
        ("voc", "Annotations/a_1.xml", voc_text("a_1", BOXES["a_1"], (400, 240)), "its labels are for 400 x 240"),
        ("voc", "Annotations/a_1.xml", voc_text("a_1", [("spur", 5, 5, "x", 9)]), "a_1.xml, line 2: its bndbox"),
        ("voc", "Annotations/a_1.xml", "<annotation>", "a_1.xml: it is not valid XML"),
        ("voc", "Annotations/a_1.xml", '<!DOCTYPE a [<!ENTITY e "x">]><annotation>&e;</annotation>', "document type"),
        ("voc", "more/a_1.xml", voc_text("a_1", []), "is labelled in Annotations/a_1.xml too"),
        ("yolo", "classes.txt", "spur\nshort\n", "they name different classes"),
        ("csv", "more.csv", "image,class,x,y,w,h\nb_1.jpg,spur,5,5,9,9", "corner or the centre"),
        ("csv", "more.csv", "image;class;left;top;w;h\nb_1.jpg;spur;1,050;5;9;9", "line 2: .* decimals or thousands"),
        ("csv", "more.csv", "image,class,x1,y1,x2,y2\nb_1.jpg,spur,5,5,5,19,29", "line 2: it has more cells"),
        ("csv", "more.csv", "image,class\n短路".encode("gbk"), "more.csv: it is not UTF-8"),
        ("labelme", "b_1.json", '{"shapes": [{"label": "spur", "points": [[1, 1]]}]}', "shape 1: a point"),
    ],
)
def test_a_wrong_file_is_named(form, file, content, named, tmp_path):
    put(write(tmp_path, form) / file, content)
    assert re.search(named, "\n".join(survey("own", Request(tmp_path)).problems))


def test_two_forms_need_a_choice(tmp_path):
    write(write(tmp_path, "voc"), "yolo")
    with pytest.raises(PcbbenchError, match="--form: voc, yolo"):
        survey("own", Request(tmp_path))
    assert survey("own", Request(tmp_path, "yolo")).form == "yolo"


@pytest.mark.parametrize("form", FORMS)
@settings(derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_any_edit_gives_boxes_or_our_own_message(form, tmp_path, data):
    path = data.draw(st.sampled_from(sorted(label_files(write(tmp_path, form)))))
    pieces = re.split(rb"([\w.]+)", path.read_bytes())
    nasty = st.sampled_from(
        [b"", b"nan", b"-1", b"1e999", b"1e308", b"null", b"[]", b"{}", b'"', b"\n", b"\0", b"9" * 400]
    )
    for _ in range(data.draw(st.integers(1, 3))):
        pieces[data.draw(st.integers(0, len(pieces) - 1))] = data.draw(nasty | st.binary(max_size=3))
    path.write_bytes(b"".join(pieces))
    try:
        found = survey("own", Request(tmp_path))
    except PcbbenchError:
        return
    assert all(0 <= x1 < x2 <= WIDTH and 0 <= y1 < y2 <= HEIGHT for i in found.images for _, x1, y1, x2, y2 in i.boxes)


def test_an_own_split_is_kept_without_copies_of_its_test_images(tmp_path):
    files = [f"train/images/{board}{n}_jpg.rf.{copy}" for board in "ab" for n in range(3) for copy in ("0f", "1e")]
    files += ["valid/images/a0_jpg.rf.2d", "valid/images/c0_jpg.rf.3c", "train/images/c9"]
    root = tmp_path / "export"
    put(root / "data.yaml", "names: [short, spur]")
    for number, file in enumerate(files):
        put(root / f"{file}.png", picture("", BOXES["a_1"]) | min(number, 13) << 4)  # the last two have the same bytes
        put(root / f"{file.replace('images', 'labels')}.txt", yolo_text(BOXES["a_1"]))
    found = survey("own", Request(root, board_pattern="^[a-z]"))
    summary = summarise(found)
    assert sorted(summary["copies_left_out"]) == sorted(f"{file}.png" for file in (*files[:2], files[-1]))
    assert (summary["images"], summary["sources"], summary["boards_in_train_and_test"]) == (15, 7, ["a", "c"])

    workspace, spec = Workspace(tmp_path), SplitSpec("own", summary["split"], 0.2, ())
    dataset = store_dataset(workspace, found, silent)
    shutil.rmtree(root)
    parts = prepare(workspace, dataset, spec).parts
    assert [len(samples) for samples in parts.values()] == [8, 2, 2] and leak(parts) == Leak(0, 0.5)
    assert len({sample.original for sample in parts["val"]}) == 1, "copies stay together"
    assert scaled_boxes(parts["test"][0], Pixels(workspace, spec.sizing)[parts["test"][0]])[0, 1] == 32


def test_a_split_and_boards_from_columns_or_lists(tmp_path):
    rows = "image,class,x1,y1,x2,y2,split,Panel\na_1,spur,1,1,9,9,train,A\na_2,spur,1,1,9,9,Test,B\nb_1,,,,,,val,C"
    put(write(tmp_path / "csv", "csv") / "labels.csv", rows)
    for part, names in (("trainval", "a_1\nb_1"), ("val", "b_1"), ("test", "./images/a_2.jpg")):
        put(write(tmp_path / "voc", "voc") / "ImageSets" / f"{part}.txt", names)
    by_column, by_list = (
        survey("", Request(tmp_path / "csv", board_column="panel")),
        survey("", Request(tmp_path / "voc")),
    )
    assert [image.board for image in by_column.images] == ["A", "B", "C"]
    for found in (by_column, by_list):
        assert [image.official_part for image in found.images] == ["train", "test", "val"] and not found.problems


def test_real_exports(tmp_path):
    with tarfile.open(real_archive("user-exports.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    found = {path.name: summarise(survey("own", Request(path))) for path in (tmp_path / "user-exports").iterdir()}
    assert {name: (each["images"], each["boxes"], each["problems"]) for name, each in found.items()} == {
        "labelimg_voc": (6, 28, []),
        "yolo_txt": (6, 28, []),
        "csv": (4, 18, []),
        "coco_json": (5, 15, []),
        "roboflow_yolo_deeppcb": (6, 32, []),
    }


@pytest.mark.parametrize(
    "form, file, content, named",
    [
        ("yolo", "labels/b_1.txt", "short 0.5 0.5 0.2 0.2", "b_1.txt: it seems to label an image"),
        ("yolo", "labels/b_1.txt", b"\0" * 40, "b_1.txt: it seems to label an image"),
        ("csv", "more.csv", "b_1.jpg,spur,5,5,9,9", "more.csv: it seems to label an image"),
        ("csv", "labels.csv", "filename,width,height,class,x1,y1,x2,y2\na_1,100,60,spur,5,5,9,9", "are for 100 x 60"),
        ("voc", "test/c_1.png", picture("", []) + 50, "a_1.jpg: the other images are in train, val or test"),
        ("voc", "images/dim.png", np.full((9, 9), 4000, np.uint16), "10 or 12 bits"),
    ],
)
def test_nothing_passes_as_clean_that_may_not_be(form, file, content, named, tmp_path):
    put(write(tmp_path, form) / file, content)
    assert re.search(named, "\n".join(survey("own", Request(tmp_path)).problems))


def test_a_jpeg_with_a_zeroed_tail_is_damaged(tmp_path):
    path = write(tmp_path, "voc") / "images/a_1.jpg"
    path.write_bytes(path.read_bytes()[:-150] + bytes(150))
    assert survey("own", Request(tmp_path)).problems == ["images/a_1.jpg: it is damaged, or is not an image"]


def test_a_split_from_the_names_of_tables(tmp_path):
    (write(tmp_path, "csv") / "labels.csv").unlink()
    put(tmp_path / "train_labels.csv", "image,class,x1,y1,x2,y2\na_1,spur,1,1,9,9\nb_1,,,,,")
    put(tmp_path / "test2024.csv", "image,class,x1,y1,x2,y2\na_2,spur,1,1,9,9")
    assert [image.official_part for image in survey("", Request(tmp_path)).images] == ["train", "test", "train"]


def test_a_copy_under_another_board_and_a_template_of_another_shape(tmp_path):
    shutil.copy(write(root := tmp_path / "own", "voc") / "images/a_1.jpg", root / "images/c_1.jpg")
    assert "it is a copy of images/a_1.jpg" in survey("", Request(root, board_pattern="^.")).problems[0]
    put(tmp_path / "golden/all.png", np.full((WIDTH, HEIGHT), 99, np.uint8))
    assert "of another shape" in survey("", Request(root, templates=tmp_path / "golden")).problems[0]

"""One small labelled set, written in each form."""

import json

import cv2
import numpy as np

WIDTH, HEIGHT = 200, 120
BOXES = {
    "a_1": [("short", 10, 20, 40, 50), ("spur", 100.5, 60, 130, 90.5)],
    "a_2": [("spur", 150, 10, 200, 40)],
    "b_1": [],
}
CLASSES = ["short", "spur"]


def picture(name, boxes):
    """Its defects are its only bright pixels."""
    pixels = np.full((HEIGHT, WIDTH, 3), 10 + sum(name.encode()) % 50, np.uint8)
    for _, x1, y1, x2, y2 in boxes:
        pixels[int(y1) : int(y2), int(x1) : int(x2)] = 255
    return pixels


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray):
        content = cv2.imencode(path.suffix.lower(), content)[1].tobytes()
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def voc_text(name, boxes, size=(WIDTH, HEIGHT)):
    objects = "".join(
        f"<object><name>{label}</name>\n"
        f"<bndbox><xmin>{x1}</xmin><ymin>{y1}</ymin>"
        f"<xmax>{x2}</xmax><ymax>{y2}</ymax></bndbox></object>\n"
        for label, x1, y1, x2, y2 in boxes
    )
    head = f"<filename>{name}.jpg</filename><path>C:\\old\\{name}.jpg</path>"
    return f"<annotation>{head}<size><width>{size[0]}</width><height>{size[1]}</height></size>\n{objects}</annotation>"


def yolo_text(boxes):
    return "".join(
        f"{CLASSES.index(label)} {(x1 + x2) / 2 / WIDTH} {(y1 + y2) / 2 / HEIGHT} "
        f"{(x2 - x1) / WIDTH} {(y2 - y1) / HEIGHT}\n"
        for label, x1, y1, x2, y2 in boxes
    )


def voc(folder):
    for name, boxes in BOXES.items():
        put(folder / "Annotations" / f"{name}.xml", voc_text(name, boxes))


def yolo(folder):
    put(folder / "data.yaml", "train: C:/old/images\nnames:\n  0: short\n  1: spur\n")
    for name, boxes in BOXES.items():
        put(folder / "labels" / f"{name}.txt", yolo_text(boxes))


def coco(folder):
    images = [
        {"id": n, "file_name": f"D:\\old\\{name}.jpg", "width": WIDTH, "height": HEIGHT} for n, name in enumerate(BOXES)
    ]
    marks = [
        {"image_id": n, "category_id": CLASSES.index(label) + 5, "bbox": [x1, y1, x2 - x1, y2 - y1]}
        for n, boxes in enumerate(BOXES.values())
        for label, x1, y1, x2, y2 in boxes
    ]
    categories = [{"id": n + 5, "name": name} for n, name in enumerate(CLASSES)]
    put(
        folder / "labels.json", json.dumps({"images": images, "annotations": marks, "categories": categories}, indent=1)
    )


def labelme(folder):
    for name, boxes in BOXES.items():
        shapes = [
            {"label": label, "points": [[x2, y1], [x1, y2]], "shape_type": "rectangle"}
            for label, x1, y1, x2, y2 in boxes
        ]
        put(folder / f"{name}.json", json.dumps({"shapes": shapes, "imagePath": f"..\\{name}.jpg"}, indent=1))


def csv(folder):
    rows = [f"images\\{name}.jpg,{','.join(map(str, box))}\n" for name, boxes in BOXES.items() for box in boxes]
    put(folder / "labels.csv", "".join(["image,class,xmin,ymin,xmax,ymax\n", *rows, "b_1.jpg,,,,,\n"]))


FORMS = {form.__name__: form for form in (voc, yolo, coco, labelme, csv)}


def write(folder, form):
    for name, boxes in BOXES.items():
        put(folder / "images" / f"{name}.jpg", picture(name, boxes))
    FORMS[form](folder)
    return folder

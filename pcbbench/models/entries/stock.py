"""Models as ultralytics ships them."""

from pcbbench.models.model import Model

GFLOPS = {  # at scales n and s
    "yolov5": (7.1, 23.8),
    "yolov6": (11.7, 43.7),
    "yolov8": (8.1, 28.4),
    "yolov10": (6.5, 21.4),
    "yolo11": (6.4, 21.4),
    "yolo12": (7.3, 23.2),
}
CHOICES = {
    "yolov5": (
        "This is ultralytics' YOLOv5u: the original backbone and neck under YOLOv8's anchor-free head and loss.",
        "The original has anchors and objectness, and is smaller: 1.9 M parameters at n and 7.2 M at s.",
    ),
    "yolov6": (
        "This is ultralytics' YOLOv6: plain 3 x 3 convolutions with ReLU, under YOLOv8's head and loss.",
        "Meituan's has re-parameterised blocks and its own neck, head and losses: 4.7 M parameters at n, 18.5 M at s.",
    ),
}

MODELS = tuple(
    Model(
        f"{version}{scale}",
        "yolo",
        "upstream",
        "ultralytics",
        gflops,
        {"config": f"{version}{scale}"},
        CHOICES.get(version, ()),
    )
    for version, sizes in GFLOPS.items()
    for scale, gflops in zip("ns", sizes, strict=True)
)

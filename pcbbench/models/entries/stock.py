"""Models as ultralytics ships them."""

from pcbbench.models.model import Model

GFLOPS = {"yolov8": (8.1, 28.4), "yolov10": (6.5, 21.4)}

MODELS = tuple(
    Model(f"{version}{scale}", "yolo", "upstream", "ultralytics", gflops, {"config": f"{version}{scale}"})
    for version, sizes in GFLOPS.items()
    for scale, gflops in zip("ns", sizes, strict=True)
)

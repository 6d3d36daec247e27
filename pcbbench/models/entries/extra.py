"""Models that neither paper has."""

from pcbbench.models.model import Model

YOLO26 = ("Its two heads' losses keep the weights 0.45 and 0.55, the means of ultralytics' schedule.",)
DIFFERENCE = (
    "It thresholds the difference from the template at 15%, and opens the result by 3 x 3 px.",
    "One hidden layer, over 5 x 5 cells of those blobs and of mean brightness, gives each its class and box.",
)

MODELS = (
    Model("yolo26n", "yolo26", "upstream", "ultralytics", 5.3, choices=YOLO26),
    Model("yolo-ref", "ref", "own", "pcbbench", 2.1, uses_template=True),
    Model("difference", "ref", "own", "pcbbench", 0.18, {"learnt_features": False}, DIFFERENCE, uses_template=True),
)

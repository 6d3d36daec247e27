"""The GTADH paper's model and its ablations."""

from pcbbench.models.model import Model

MODULES = {"gtadh": "head", "ffpn": "neck", "irmb": "irmb"}  # by its name in an id, the option that switches it
CHOICES = {
    "gtadh": (
        "GTADH follows a public design that fits the paper's prose and sizes; the paper's figures were not found.",
        "GTADH is 256 wide, and the neck's three outputs are brought to that width. Its loss is YOLOv8's.",
    ),
    "ffpn": (
        "FFPN has two FDM rounds, with the wiring and widths of a public design, moved to P2, P3 and P4.",
        "The last backbone stage goes with FFPN, which has no use for it. SPPF moves to P4 and is 256 wide.",
        "Without GTADH, the stock head takes FFPN's outputs at their own widths: 128, 288 and 256.",
    ),
    "irmb": (
        "iRMB replaces the bottlenecks of the backbone's C2f blocks only, without expansion, SE or dropout.",
        "Its attention has heads of width 16, over strided groups of 7 x 7 cells whose padding is not masked.",
    ),
}


def _variant(name: str, gflops: float, *modules: str) -> Model:
    options: dict[str, object] = {option: module in modules for module, option in MODULES.items()}
    choices = tuple(choice for module in modules for choice in CHOICES[module])
    return Model(name, "gtadh", "reconstructed", "the GTADH paper", gflops, options, choices)


MODELS = (
    _variant("yolo-gtadh", 102.3, *MODULES),
    _variant("yolov8s-gtadh", 36.7, "gtadh"),
    _variant("yolov8s-ffpn", 66.9, "ffpn"),
    _variant("yolov8s-irmb", 24.5, "irmb"),
    _variant("yolov8s-gtadh-ffpn", 105.6, "gtadh", "ffpn"),
    _variant("yolov8s-gtadh-irmb", 32.8, "gtadh", "irmb"),
    _variant("yolov8s-ffpn-irmb", 63.6, "ffpn", "irmb"),
)

"""The figures that look inside trained models. Importing this loads torch."""

from collections.abc import Mapping, Sequence
from typing import cast

from matplotlib.figure import Figure

from pcbbench.data.prepared import Pixels, Split
from pcbbench.inference.activations import CPU, feature_map, heat_map, through_pyramid
from pcbbench.inference.branch_weights import branch_weights
from pcbbench.inference.receptive_field import receptive_field
from pcbbench.inference.trained import load_trained
from pcbbench.models.yolo import Yolo
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.exhibits import central_squares, lone_defects, one_per_class
from pcbbench.reporting.plots.branch_weights import branch_weights_plot
from pcbbench.reporting.plots.maps import COARSE_WINDOW, FINE_WINDOW, feature_map_plot, heat_map_plot
from pcbbench.reporting.plots.receptive_field import receptive_field_plot
from pcbbench.reporting.runs import conditions

PLACES = {  # what each is, and how much of its map to show
    "attention": ("the backbone's attention block, stride 32", COARSE_WINDOW),
    "pyramid": ("the pyramid block, stride 32", COARSE_WINDOW),
    "neck": ("the neck, stride 8", FINE_WINDOW),
}
FIELD_IMAGES = 8
FIELD_MULTIPLE = 64  # px: with an even number of cells at stride 32, one is centred on the image
CROP_SIDE, MOST_CROPS = 96, 50  # px; of each class


class Probe:
    """Runs each model's first seed on the CPU. `blocks` name, by model, the block that is compared."""

    def __init__(self, evidence: Evidence, split: Split, pixels: Pixels) -> None:
        self.evidence, self.split, self.pixels = evidence, split, pixels
        self.exhibits = one_per_class(split, pixels)
        self.loaded: dict[str, Yolo] = {}

    def heat_maps(self, models: Sequence[str]) -> Figure:
        maps = {
            model: [heat_map(self._load(model), exhibit.pixels, exhibit.label) for exhibit in self.exhibits]
            for model in models
        }
        return heat_map_plot(conditions(self.evidence, models), self.exhibits, maps)

    def feature_maps(self, place: str, blocks: Mapping[str, str]) -> Figure:
        maps = {
            f"{block}\n{model}": [feature_map(self._load(model), exhibit.pixels, place) for exhibit in self.exhibits]
            for model, block in blocks.items()
        }
        description, window = PLACES[place]
        title = f"Feature maps after {description}"
        return feature_map_plot(title, conditions(self.evidence, blocks), self.exhibits, maps, window)

    def receptive_fields(self, blocks: Mapping[str, str]) -> Figure:
        crops = central_squares(self.split, self.pixels, FIELD_IMAGES, FIELD_MULTIPLE)
        fields = {
            f"{block}\n{model}": receptive_field(through_pyramid(self._load(model)), crops)
            for model, block in blocks.items()
        }
        return receptive_field_plot(conditions(self.evidence, blocks), fields, len(crops))

    def ara_weights(self, model: str) -> Figure | None:
        """None where no defect stands alone."""
        crops = lone_defects(self.split, self.pixels, CROP_SIDE, MOST_CROPS)
        weights = {name: branch_weights(through_pyramid(self._load(model)), batch) for name, batch in crops.items()}
        return branch_weights_plot(conditions(self.evidence, [model]), model, weights, CROP_SIDE) if weights else None

    def _load(self, model: str) -> Yolo:
        if model not in self.loaded:
            self.loaded[model] = cast(Yolo, load_trained(self.evidence.outcome(model).folders[0], CPU))
        return self.loaded[model]

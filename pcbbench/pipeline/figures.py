"""Which figures a setting's finished runs allow, and writing them."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from pcbbench.data.prepared import Pixels, Split
from pcbbench.papers.paper import PUBLISHED
from pcbbench.pipeline.evidence import gather
from pcbbench.pipeline.experiment import Experiment
from pcbbench.progress import Progress
from pcbbench.reporting.evidence import Evidence
from pcbbench.reporting.plots.ablation import ablation_plot
from pcbbench.reporting.plots.classes import class_ap_plot, precision_recall_plot
from pcbbench.reporting.plots.confusion import confusion_plot
from pcbbench.reporting.plots.detections import detections_plot
from pcbbench.reporting.plots.errors import errors_plot
from pcbbench.reporting.plots.gallery import gallery_plot
from pcbbench.reporting.plots.style import save
from pcbbench.reporting.plots.tradeoff import COSTS, costed_models, tradeoff_plot
from pcbbench.reporting.plots.training import loss_plot, training_plot
from pcbbench.reporting.runs import finished, finished_pair
from pcbbench.reporting.sheet import build_sheet
lazy from pcbbench.pipeline.probe import Probe

Drawing = Callable[[], Figure | None]
Drawings = dict[str, Drawing]  # by file name

# The blocks that YOLO-AEB's Figures 11 to 13 compare, by their place in the network and the model that has each.
RIVALS = {
    "attention": {"yolo-aeb-111": "MBA", "yolo-aeb": "AMBA"},
    "pyramid": {"yolov10n": "SPPF", "yolov10n-aspf": "ASPF", "yolov10n-easpp": "EASPP"},
    "neck": {"yolov10n": "PAN", "yolov10n-bifpn": "BiFPN"},
}
ADAPTIVE = "yolo-aeb"
PAIR_PLOTS = {
    "training": training_plot,
    "losses": loss_plot,
    "precision-recall": precision_recall_plot,
    "class-ap": class_ap_plot,
}


def write_figures(experiment: Experiment, progress: Progress) -> None:
    """Replace the setting's figures with those of its current runs."""
    folder, evidence = experiment.figures, gather(experiment)
    for path in [*folder.glob("*.png"), *folder.glob("*.pdf")]:
        path.unlink()
    if not experiment.has_data:
        return
    sources = evidence, experiment.split, experiment.pixels
    drawings = of_scores(evidence) | of_images(*sources) | _of_networks(*sources)
    for done, (name, draw) in enumerate(drawings.items(), 1):
        if figure := draw():
            save(figure, folder / name)
        progress("figures", done, len(drawings))


def of_images(evidence: Evidence, split: Split, pixels: Pixels) -> Drawings:
    """These need the data, and the runs' predictions."""
    drawings: Drawings = {}
    for model in finished_pair(evidence):
        drawings["detections"] = partial(detections_plot, evidence, split, pixels)
        drawings[f"gallery-{model}"] = partial(gallery_plot, evidence, split, pixels, model)
    return drawings | {
        f"confusion-{model}": partial(confusion_plot, evidence, split, model) for model in finished_pair(evidence)
    }


def of_scores(evidence: Evidence) -> Drawings:
    drawings: Drawings = {}
    if finished(evidence, evidence.outcomes):
        drawings["errors"] = partial(errors_plot, evidence)
    if finished_pair(evidence):
        drawings |= {name: partial(plot, evidence) for name, plot in PAIR_PLOTS.items()}
    if len(costed_models(evidence)) > 1:
        drawings |= {f"accuracy-{cost}": partial(tradeoff_plot, evidence, cost) for cost in COSTS}
    for table in evidence.paper.tables:
        if table.kind == "ablation" and len(finished(evidence, table.models)) > 1:
            drawings[f"ablation-table{table.number}"] = partial(ablation_plot, build_sheet(table, evidence))
    return drawings


def _of_networks(evidence: Evidence, split: Split, pixels: Pixels) -> Drawings:
    """They look inside the papers' own models, on whole images."""
    if evidence.paper.id not in PUBLISHED or split.spec.sizing.tile:
        return {}
    pair, adaptive = finished_pair(evidence), finished(evidence, [ADAPTIVE])
    present = {
        place: {model: blocks[model] for model in finished(evidence, blocks)} for place, blocks in RIVALS.items()
    }
    rivals = {place: blocks for place, blocks in present.items() if len(blocks) > 1}
    if not (pair or adaptive or rivals):
        return {}
    probe = Probe(evidence, split, pixels)
    drawings: Drawings = {f"features-{place}": partial(probe.feature_maps, place, rivals[place]) for place in rivals}
    if pair:
        drawings["heat-maps"] = partial(probe.heat_maps, list(pair))
    if "pyramid" in rivals:
        drawings["receptive-fields"] = partial(probe.receptive_fields, rivals["pyramid"])
    if adaptive:
        drawings["ara-weights"] = partial(probe.ara_weights, ADAPTIVE)
    return drawings

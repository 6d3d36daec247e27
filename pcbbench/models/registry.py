"""Every model by its id."""

from pcbbench.errors import choose
from pcbbench.models.entries import aeb, comparison, extra, gtadh, stock
from pcbbench.models.model import Model

OUR_MODELS = {model.id: model for entries in (stock, aeb, gtadh, comparison, extra) for model in entries.MODELS}
MODELS = dict(OUR_MODELS)  # a workspace adds its own


def find_model(name: str) -> Model:
    return choose("model", name, MODELS)

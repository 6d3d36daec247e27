"""Every model by its id."""

from pcbbench.errors import choose
from pcbbench.models.entries import aeb, comparison, gtadh, stock
from pcbbench.models.model import Model

MODELS = {model.id: model for entries in (stock, aeb, gtadh, comparison) for model in entries.MODELS}


def find_model(name: str) -> Model:
    return choose("model", name, MODELS)

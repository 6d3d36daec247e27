"""YOLO-AEB, and the variants in its paper's Tables 4 and 5 and Figure 12."""

import itertools

from pcbbench.models.model import Model

MODULES = ("amba", "easpp", "bifpn")
CHOICES = {
    "amba": "One AMBA stands before the pyramid block; the paper says only that it is in the backbone.",
    "attention": "AMBA's kernels are 7 x 7 and its MLPs reduce by 16. ARA's three sigmoids are divided by their sum.",
    "easpp": "EASPP keeps the full width in every branch, with a 1 x 1 convolution before each dilated one.",
    "bifpn": "BiFPN fuses P3 to P5 at P3's width, with a 3 x 3 convolution in each node.",
    "fixed": "The fixed weights apply to every AMBA of the full model. A branch of weight 0 is not built.",
    "eca": "ASPF's paper was not found: it is EASPP with ECA (kernel 5) in place of AMBA.",
}


def _variant(name: str, gflops: float, *topics: str, **options: object) -> Model:
    modules = [module for module in MODULES if options.get(module, True)]
    attention = ["attention"] if {"amba", "easpp"} & {*modules} else []
    choices = tuple(CHOICES[topic] for topic in (*attention, *modules, *topics))
    return Model(name, "aeb", "reconstructed", "the YOLO-AEB paper", gflops, options, choices)


def _ablation(modules: tuple[str, ...]) -> Model:
    gflops = 6.5 + 2.1 * ("easpp" in modules) + 0.4 * ("bifpn" in modules)
    return _variant("-".join(["yolov10n", *modules]), gflops, **{module: module in modules for module in MODULES})


def _fixed_weights(branches: tuple[int, ...]) -> Model:
    """Its id says which of α, β and γ share the weight."""
    weights = tuple(used / sum(branches) for used in branches)
    return _variant(f"yolo-aeb-{''.join(map(str, branches))}", 9.1, "fixed", fixed=weights)


MODELS = (
    _variant("yolo-aeb", 9.1),
    _variant("yolo-aeb-s", 31.9, scale="s"),
    *(_ablation(modules) for count in (1, 2) for modules in itertools.combinations(MODULES, count)),
    *(_fixed_weights(branches) for branches in itertools.product((1, 0), repeat=3) if any(branches)),
    _variant("yolov10n-aspf", 8.6, "eca", amba=False, bifpn=False, eca=True),
)

"""How much work to do."""

from dataclasses import dataclass, field

from pcbbench.runs.recipe import CropRecipe, Phase


@dataclass(frozen=True)
class Profile:
    recipe: CropRecipe | None  # none: each paper's own
    caveat: str = ""
    dataset: str | None = None  # none: each table's own
    split: str | None = None  # none: the dataset's default
    seeds: int = 1
    tables: dict[str, tuple[int, ...]] = field(default_factory=dict)  # by paper; none: all
    pair_only: bool = False  # train just the baseline and the proposed model
    leakage: bool = False  # whether its whole plan measures leakage too
    most_per_part: int | None = None
    timing_rounds: int = 20


# A model that is normalised by batches of two leans on them, and fails without. So the last phases freeze BatchNorm.
QUICK = CropRecipe((Phase(64, 48, 450), Phase(128, 16, 250), Phase(224, 8, 300), Phase(640, 2, 50, freezes_norms=True)))
DEMO = CropRecipe((Phase(64, 32, 160), Phase(224, 4, 60), Phase(320, 2, 20, freezes_norms=True)))
SMOKE = CropRecipe((Phase(64, 2, 2), Phase(96, 2, 2)), validations=1)

# From the best evidence to the weakest.
PROFILES = {
    "paper": Profile(None, split="published", seeds=3, leakage=True),
    "quick": Profile(QUICK, "A short, equal budget: it compares models, and does not rule on the printed values."),
    "demo": Profile(
        DEMO,
        "Minutes of training: it shows the pipeline, and says nothing about the printed values.",
        dataset="generated",
        tables={"aeb": (1, 2)},
        pair_only=True,
    ),
    "smoke": Profile(
        SMOKE, "A few steps each: the scores mean nothing.", dataset="generated", most_per_part=4, timing_rounds=2
    ),
}

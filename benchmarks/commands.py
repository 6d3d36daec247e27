"""What users wait for outside training. There is no peer for these."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import PCBBENCH, in_turns, output_of, seconds_of, summary
from pcbbench.data.prepared import prepare
from pcbbench.evaluation.intervals import resample
from pcbbench.evaluation.matches import Matches
from pcbbench.pipeline.experiment import Experiment
from pcbbench.runs.setting import Setting
from pcbbench.workspace import Workspace


def run(workspace: Workspace, rounds: int) -> Iterator[str]:
    for arguments in ("--help", "table --paper aeb", "run-all --dry-run"):
        call = partial(output_of, PCBBENCH, *arguments.split(), folder=workspace.root)
        call()  # `table` may have plots to redraw
        yield summary(arguments, in_turns({"pcbbench": partial(seconds_of, call)}, rounds))
    paths = sorted(workspace.runs.glob("*/test-matches.npz"), key=lambda path: path.stat().st_size)
    matches = Matches.load(paths[-1])
    title = f"1,000 resamples of {len(matches.originals)} images with {len(matches.score):,} detections"
    yield summary(title, in_turns({"pcbbench": partial(seconds_of, resample, matches, 0.5)}, rounds))
    yield summary("expanding HRIPCB, for 693 images", in_turns({"pcbbench": partial(_prepare, workspace)}, rounds))


def _prepare(workspace: Workspace) -> float:
    experiment = Experiment(workspace, Setting("paper", 1, "hripcb", "published", "aeb"))
    dataset = experiment.dataset
    with TemporaryDirectory() as folder:
        empty = Workspace(Path(folder))
        empty.store.mkdir()
        empty.datasets.symlink_to(workspace.datasets)
        return seconds_of(prepare, empty, dataset, experiment.spec) * dataset.full_size / len(dataset.images)

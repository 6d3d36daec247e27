"""`run-all` where all 150 runs of its plan are done."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import PCBBENCH, in_turns, output_of, seconds_of, summary
from pcbbench.pipeline import stages
from pcbbench.pipeline.experiment import Experiment
from pcbbench.pipeline.plan import Options, make_plan
from pcbbench.progress import silent
from pcbbench.workspace import Workspace

MODELS = (
    "difference",
    "yolo-ref",
    "yolo26n",
    "yolov5n",
    "yolov6n",
    "yolov8n",
    "yolov10n",
    "yolo11n",
    "yolo12n",
    "yolo-aeb",
)
SEEDS = 15


def run(workspace: Workspace, rounds: int) -> Iterator[str]:
    plan = make_plan(Options("smoke", "extra", models=MODELS, seeds=SEEDS))
    options = f"--profile smoke --paper extra --models {','.join(MODELS)} --seeds {SEEDS}".split()
    with TemporaryDirectory() as folder:
        workspace, [setting] = Workspace(Path(folder)), plan.settings
        workspace.claim_store()
        stages.fetch_dataset(workspace, setting.dataset, silent)
        stages.prepare_jobs(Experiment(workspace, setting), plan.jobs, silent)
        for job in plan.jobs:
            stages.train_job(workspace, job, "cpu", silent)  # here, to load torch once and not 150 times
        call = partial(output_of, PCBBENCH, "run-all", *options, folder=workspace.root)
        call()
        yield summary(
            f"a finished plan of {len(plan.jobs)} runs", in_turns({"pcbbench": partial(seconds_of, call)}, rounds)
        )

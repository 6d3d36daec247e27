"""Training a plan's runs side by side on this machine. DVC then finds them finished."""

import queue
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from pcbbench.environment import cores
from pcbbench.pipeline.execute import child_environment
from pcbbench.runs.setting import Job
from pcbbench.workspace import Workspace


def train_side_by_side(workspace: Workspace, jobs: Sequence[Job], devices: Sequence[str], count: int) -> None:
    """Each of `count` places has one of the devices, in turn, and an equal share of the cores."""
    count = min(count, len(jobs))
    places: queue.SimpleQueue[str] = queue.SimpleQueue()
    for place in range(count):
        places.put(devices[place % len(devices)])
    environment = child_environment() | {"OMP_NUM_THREADS": str(max(cores() // count, 1))}

    def stage(*arguments: str) -> bool:
        command = [sys.executable, "-P", "-m", "pcbbench", "stage", *arguments]
        with subprocess.Popen(command, cwd=workspace.root, env=environment, stderr=subprocess.PIPE, text=True) as child:
            for line in child.stderr or ():
                sys.stderr.write(f"{arguments[1]}: {line}")
        return child.returncode == 0

    def work(job: Job) -> None:
        device = places.get()
        sys.stderr.write(f"{job.key}: starting on {device}\n")
        if stage("train", job.key, "--device", device):
            stage("evaluate", job.key)
        places.put(device)

    pool = ThreadPoolExecutor(count)
    try:
        list(pool.map(work, jobs))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)

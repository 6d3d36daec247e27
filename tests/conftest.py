import os
import subprocess
import sysconfig

import pytest

from pcbbench.data.boards.generate import generate
from pcbbench.data.prepared import Pixels, prepare
from pcbbench.data.sizing import Sizing
from pcbbench.data.splits import SplitSpec
from pcbbench.workspace import Workspace

SIDE = 128
DEMO = ("run-all", "--profile", "demo", "--budget", "0.005")
# Every Python process of a command loads this. It logs the network calls that it stops, and imports of torch.
WATCHER = """
import os, sys

def log(line):
    with open(os.environ["WATCHER_LOG"], "a") as file:
        print(line, file=file)

def watch(event, arguments):
    if event == "import" and arguments[0] == "torch":
        log("torch")
        if "FORBID_TORCH" in os.environ:
            raise ImportError("torch is forbidden")
        if "KILL_ON_TORCH" in os.environ and "train" in sys.argv:
            os.kill(os.getpid(), 9)
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        if "127.0.0.1" not in str(arguments):
            log(f"network {arguments}")
            raise OSError("no network")

sys.addaudithook(watch)
log("started")
"""


@pytest.fixture(scope="session")
def boards(tmp_path_factory):
    """A workspace with the generated boards. Tests that write to a workspace copy it."""
    workspace = Workspace(tmp_path_factory.mktemp("boards"))
    generate(workspace)
    return workspace


@pytest.fixture(scope="session")
def small_split(boards):
    """A few small samples, and their pixels."""
    spec = SplitSpec("generated", "by-board", 0.2, (), sizing=Sizing(SIDE), most_per_part=20)
    split = prepare(boards, generate(boards), spec)
    del split.parts["val"][2:]
    return split, Pixels(boards, spec.sizing)


@pytest.fixture(scope="session")
def shell(tmp_path_factory):
    home = tmp_path_factory.mktemp("watcher")
    (home / "sitecustomize.py").write_text(WATCHER)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("YOLO_", "PCBBENCH_"))}
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

    def run(folder, *command, **variables):
        log = home / "log"
        log.write_text("")
        environment = inherited | {"PATH": path, "PYTHONPATH": str(home), "WATCHER_LOG": str(log)} | variables
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        result.events = log.read_text().splitlines()
        return result

    return run


@pytest.fixture(scope="session")
def demo(shell, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a user's $folder")
    result = shell(folder, "pcbbench", *DEMO)
    assert result.returncode == 0, result.stderr
    return folder, result

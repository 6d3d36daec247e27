"""A process that works for another ends when that one does, even if it is killed. Run as a module, it is DVC."""

import os
import sys
import threading
import time
from contextlib import suppress

import psutil

VARIABLE = "PCBBENCH_STARTED_BY"
PAUSE = 0.2  # seconds


def for_children() -> dict[str, str]:
    return {VARIABLE: str(os.getpid())}


def follow_parents() -> None:
    """The parent, past any shell that DVC put between, and the `run-all` at the top if there is one."""
    pids = [os.getppid(), int(os.environ.get(VARIABLE, os.getppid()))]
    with suppress(psutil.Error):
        if (parent := psutil.Process(pids[0])).name().endswith("sh") and parent.ppid():
            pids.append(parent.ppid())
    threading.Thread(target=_end_after, args=(pids,), daemon=True).start()


def has_ended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _end_after(pids: list[int]) -> None:
    while not any(map(has_ended, pids)):
        time.sleep(PAUSE)
    os._exit(1)  # all writes are atomic, and the locks go with the process


if __name__ == "__main__":
    follow_parents()
    from dvc.cli import main

    sys.exit(main(sys.argv[1:]))

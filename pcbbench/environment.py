"""Settings that libraries read on import. They apply to this process and its children, and to nothing on disk."""

import os

import platformdirs
import psutil


def cores() -> int:
    """Physical cores that this process may use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


def configure_libraries() -> None:
    """Switch off every network probe, download and report, and keep clear of the user's own settings."""
    os.environ.update(
        YOLO_OFFLINE="1",
        YOLO_AUTOINSTALL="0",
        YOLO_CONFIG_DIR=platformdirs.user_cache_dir("pcbbench"),
        DVC_NO_ANALYTICS="1",
        OPENVINO_TELEMETRY_OPTOUT="1",
    )
    os.environ.setdefault("YOLO_VERBOSE", "0")  # it logs to standard output, which is for data
    os.environ.setdefault("OMP_NUM_THREADS", str(cores()))  # ultralytics would make it 1

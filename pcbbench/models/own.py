"""Building a model from a user's file."""

import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ultralytics.nn.modules import Detect
from ultralytics.nn.tasks import DetectionModel, yaml_model_load
from ultralytics.utils import YAML

from pcbbench.errors import PcbbenchError
from pcbbench.fingerprint import own_files
from pcbbench.models.blocks.sheet import COARSEST
from pcbbench.models.detector import Detector
from pcbbench.models.yolo import Yolo
lazy from pcbbench.models.yolo26 import Yolo26


def build(classes: int, file: Path, function: str) -> Detector:
    with blamed_on(file):
        model = _from_python(classes, file, function) if function else _from_yaml(classes, file)
    if not isinstance(model, Detector):
        raise PcbbenchError(
            f"{file}: {function}() returned {type(model).__name__}; it must return a pcbbench.api.Detector, "
            "with the methods forward, loss and predict"
        )
    model.replayable = False  # a user's layers may wait for the GPU, which cannot be recorded
    return model


@contextmanager
def blamed_on(file: Path, doing: str = "") -> Iterator[None]:
    """Turn any error into one line, with the last line of `file` that it passed through."""
    try:
        yield
    except PcbbenchError:
        raise
    except Exception as error:
        lines = [
            line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(file)
        ]
        place = f"{file}, line {lines[-1]}" if lines else file
        raise PcbbenchError(f"{place}{doing}: {type(error).__name__}: {' '.join(str(error).split())}") from error


def _from_python(classes: int, file: Path, function: str) -> object:
    """Another user's file may import a helper of the same name, so this one's are forgotten afterwards."""
    helpers = {str(path) for path in own_files(file)}
    sys.path.append(str(file.parent))  # last, so that the files beside it hide no library
    earlier_filter = sys.get_lazy_imports_filter()
    # Its lazy imports load now, while its folder is on the path.
    sys.set_lazy_imports_filter(lambda importer, *_: not _is_from(importer, helpers))
    try:
        defined = runpy.run_path(str(file), run_name=f"pcbbench_own_{file.stem}")
        if not callable(defined.get(function)):
            raise PcbbenchError(f"{file} has no function {function}(classes)")
        return defined[function](classes)
    finally:
        sys.set_lazy_imports_filter(earlier_filter)
        sys.path.pop()
        for name in [name for name in sys.modules if _is_from(name, helpers)]:
            del sys.modules[name]


def _is_from(module: str, files: set[str]) -> bool:
    return getattr(sys.modules.get(module), "__dict__", {}).get("__file__") in files


def _from_yaml(classes: int, file: Path) -> Yolo:
    Detect.legacy = False
    config = yaml_model_load(file)  # it takes the scale from the file's name alone
    config["scale"] = YAML.load(file).get("scale") or config["scale"]
    graph = DetectionModel(config, nc=classes, verbose=False)
    head = graph.model[-1]
    if not isinstance(head, Detect) or hasattr(head, "cv4"):
        raise PcbbenchError(f"{file} must end in a Detect head, and ends in {type(head).__name__}")
    if (stride := int(head.stride.max())) > COARSEST:
        raise PcbbenchError(f"{file} has a level at stride {stride}; crops and padding allow {COARSEST} at most")
    if head.reg_max == 1:
        return Yolo26(graph)
    return Yolo(graph)

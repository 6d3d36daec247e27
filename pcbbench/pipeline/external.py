"""Others' predictions, kept as matches under the identity of their test images."""

from pcbbench.errors import PcbbenchError
from pcbbench.evaluation.matches import Matches
from pcbbench.evaluation.metrics import Evaluation
from pcbbench.evaluation.scoring import Scored, save_scores
from pcbbench.files import digest, read_json, write_json
from pcbbench.models.registry import MODELS
from pcbbench.reporting.evidence import Outcome
from pcbbench.runs.store import RunFolder
from pcbbench.workspace import Workspace

LONGEST_NAME = 60
NAME_FILE = "name.json"  # written last


def save_external(workspace: Workspace, name: str, matches: Matches, evaluation: Evaluation) -> None:
    """It replaces an earlier one of the same name and test images."""
    if name.lower() in MODELS or not name.strip() or len(name) > LONGEST_NAME or not name.isprintable():
        raise PcbbenchError(f"--name must be 1 to {LONGEST_NAME} printable characters, and no id of our own models")
    folder = RunFolder(workspace.external / str(matches.truth) / digest(name))
    matches.save(folder.matches("test"))
    save_scores(folder, evaluation)
    write_json(folder.path / NAME_FILE, name)


def external_outcomes(workspace: Workspace, truth: str) -> dict[str, Outcome]:
    named = {read_json(path, str): RunFolder(path.parent) for path in workspace.external.glob(f"{truth}/*/{NAME_FILE}")}
    return {name: Outcome([named[name]], [read_json(named[name].scores, Scored).test]) for name in sorted(named)}

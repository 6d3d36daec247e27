import pytest

from pcbbench.data.boards.generate import generate
from pcbbench.data.prepared import Pixels, prepare
from pcbbench.data.splits import SplitSpec
from pcbbench.workspace import Workspace

SIDE = 128


@pytest.fixture(scope="session")
def boards(tmp_path_factory):
    """A workspace with the generated boards. Tests that write to a workspace copy it."""
    workspace = Workspace(tmp_path_factory.mktemp("boards"))
    generate(workspace)
    return workspace


@pytest.fixture(scope="session")
def small_split(boards):
    """A few small samples, and their pixels."""
    spec = SplitSpec("generated", "by-board", 0.2, (), long_side=SIDE, most_per_part=20)
    split = prepare(boards, generate(boards), spec)
    del split.parts["val"][2:]
    return split, Pixels(boards, SIDE)

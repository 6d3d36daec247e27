"""Who lands in which part, on datasets with the real names and sizes but no pixels."""

from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from test_fetch import real_archive

from pcbbench.data.dataset import PARTS, Box, Dataset, Image
from pcbbench.data.facts import Leak, leak
from pcbbench.data.prepared import load_split
from pcbbench.data.sizing import Sizing
from pcbbench.data.sources import deeppcb, hripcb
from pcbbench.data.sources.fetch import fetch
from pcbbench.data.splits import LEAKAGE_ARMS, SPLITS, SplitSpec, split_dataset
from pcbbench.errors import PcbbenchError
from pcbbench.files import digest
from pcbbench.workspace import Workspace

OPERATIONS = ("shift", "mirror", "noise", "rotate")


def image(name, board, official_part=None):
    return Image(name, "", name, 3000, 2000, (Box(0, 1400, 900, 1460, 960),), board, official_part=official_part)


def dataset_of(images):
    return Dataset("boards", ("defect",), tuple(images), len(images))


def split(dataset, name, operations=OPERATIONS, **options):
    return split_dataset(dataset, SplitSpec(dataset.name, name, 0.2, operations, **options))


def sizes(parts):
    return [len(parts[part]) for part in PARTS]


def values(field, samples):
    return {getattr(sample, field) for sample in samples}


@pytest.fixture(scope="module")
def full_hripcb(tmp_path_factory):
    names = [PurePosixPath(path).stem for path in hripcb.source().checksums if path.startswith("images/")]
    empty = hripcb.read(tmp_path_factory.mktemp("hripcb"), {})
    return replace(empty, images=tuple(image(name, name[:2]) for name in names))


@pytest.fixture
def small():
    return dataset_of([image(f"{board}_{number}", board) for board in "abcde" for number in range(4)])


def test_published_expands_693_to_4158_and_trains_on_copies_of_test_images(full_hripcb):
    parts = split(full_hripcb, "published")
    assert len(full_hripcb.images) == 693
    assert len(set.union(*(values("name", samples) for samples in parts.values()))) == sum(sizes(parts)) == 4158
    assert sizes(parts) == [2993, 333, 832]
    trained_on = values("original", parts["train"])
    assert sum(sample.original in trained_on for sample in parts["test"]) > 0.99 * 832


def test_by_image_expands_only_the_training_part(full_hripcb):
    parts = split(full_hripcb, "by-image")
    assert sizes(parts) == [499 * 6, 55, 139]
    assert all(sample.name == sample.original for sample in parts["val"] + parts["test"])


def test_by_board_holds_out_the_conventional_boards(full_hripcb):
    parts = split(full_hripcb, "by-board")
    assert (values("board", parts["val"]), values("board", parts["test"])) == ({"05"}, {"08", "12"})
    assert sizes(parts) == [513 * 6, 60, 120]


def shares_from_names(parts):
    """An HRIPCB file's name starts with its board, and a copy's ends in # and a number."""
    train, test = ([sample.name.partition("#")[0] for sample in parts[part]] for part in ("train", "test"))
    boards = {name[:2] for name in train}
    return Leak(sum(name in train for name in test) / len(test), sum(name[:2] in boards for name in test) / len(test))


def test_leak_shares_on_all_693_names(full_hripcb):
    found = {name: leak(split(full_hripcb, name)) for name in SPLITS}
    assert found == {name: shares_from_names(split(full_hripcb, name)) for name in SPLITS}
    assert (found["by-image"], found["by-board"]) == (Leak(0, 1), Leak(0, 0)) and found["published"].copies > 0.99


def test_leak_shares_on_real_files(tmp_path):
    workspace = Workspace(tmp_path)
    sample = fetch(workspace, hripcb.source(), real_archive("hripcb-sample.tar.xz"), partial=True)
    assert all(leak(split(sample, name)) == shares_from_names(split(sample, name)) for name in SPLITS)
    whole = fetch(workspace, deeppcb.source(), real_archive("deeppcb.tar.xz"))
    assert leak(split(whole, "published", operations=())) == Leak(0, 168 / 500)


def test_one_file_under_two_names_is_a_copy(small):
    same_bytes = replace(small, images=tuple(replace(image, sha256="same") for image in small.images))
    assert leak(split(same_bytes, "by-board")) == Leak(1, 0)


def test_the_leakage_arms_differ_in_their_leak_alone(full_hripcb):
    arms = {arm: split(full_hripcb, name) for arm, name in LEAKAGE_ARMS.items()}
    assert {arm: leak(parts) for arm, parts in arms.items()} == {
        "neither": Leak(0, 0),
        "boards": Leak(0, 1),
        "copies": Leak(1, 1),
    }
    clean, boards, copies = (values("name", parts["train"]) for parts in arms.values())
    assert clean - boards == clean - copies and len(boards - clean) == len(copies - clean) == 300
    for parts in arms.values():
        assert (parts["val"], parts["test"]) == (arms["neither"]["val"], arms["neither"]["test"])
        assert sizes(parts) == [513 * 6, 60, 60] and not values("name", parts["test"]) & values("name", parts["train"])
        assert all(sample.name == sample.original for sample in parts["test"])


def test_membership_is_the_same_on_every_machine(full_hripcb):
    parts = split(full_hripcb, "by-image")
    assert digest([sorted(values("name", parts[part])) for part in PARTS]) == "413ed7c28c71a32f"


def test_copies_are_the_same_on_every_machine(small):
    assert digest(split(small, "published")) == "ac85d8f3e591dbb8"


def test_an_official_test_part_is_kept_and_validation_is_cut_from_training():
    dataset = dataset_of([image(str(number), "a", "train" if number < 1000 else "test") for number in range(1500)])
    parts = split(dataset, "published", operations=())
    assert sizes(parts) == [900, 100, 500]
    assert values("name", parts["test"]) == {str(number) for number in range(1000, 1500)}


@pytest.mark.parametrize(("name", "unit"), [("by-image", "original"), ("by-board", "board")])
@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(images_per_board=st.lists(st.integers(1, 4), min_size=3, max_size=8))
def test_nothing_is_lost_and_nothing_is_in_two_parts(name, unit, images_per_board):
    images = [image(f"{board}_{n}", str(board)) for board, count in enumerate(images_per_board) for n in range(count)]
    parts = split(dataset_of(images), name)
    units = [values(unit, samples) for samples in parts.values()]
    assert all(units) and sum(map(len, units)) == len(set.union(*units))
    assert set.union(*(values("original", samples) for samples in parts.values())) == values("name", images)


@pytest.mark.parametrize("name", SPLITS)
def test_the_order_of_images_changes_nothing(small, name):
    assert split(small, name) == split(replace(small, images=small.images[::-1]), name)


def test_a_limit_keeps_the_first_samples_of_each_part(small):
    whole = split(small, "by-image")
    assert split(small, "by-image", most_per_part=3) == {part: whole[part][:3] for part in PARTS}


def test_a_part_without_defects_is_refused_with_the_fix(full_hripcb):
    partial = replace(full_hripcb, images=tuple(image for image in full_hripcb.images if image.board != "05"))
    with pytest.raises(PcbbenchError, match=r"633 of 693.* val part.*--split"):
        split(partial, "by-board", operations=())


def test_the_id_follows_the_samples_and_not_the_request(small, tmp_path):
    def identity(dataset, spec):
        return load_split(Workspace(tmp_path), dataset, spec).id

    dataset = replace(small, held_out_boards={"a": "val", "b": "test"})
    spec = SplitSpec("boards", "by-board", 0.2, ())
    other_file = replace(dataset, images=(replace(dataset.images[0], sha256="other"), *dataset.images[1:]))
    assert identity(dataset, spec) == identity(dataset, replace(spec, test_share=0.1))
    changed = [
        (dataset, replace(spec, sizing=Sizing(320))),
        (dataset, replace(spec, operations=OPERATIONS)),
        (other_file, spec),
    ]
    assert len({identity(dataset, spec), *(identity(*request) for request in changed)}) == 4

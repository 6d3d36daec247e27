import pytest
import torch
from torch import nn

from pcbbench.models.blocks.amba import AMBA, ARA, HEIGHT, WIDTH, PlaneGate
from pcbbench.models.blocks.bifpn import BiFPN, Fusion
from pcbbench.models.blocks.easpp import EASPP, ECA
from pcbbench.models.registry import find_model


@pytest.fixture
def features():
    torch.manual_seed(0)
    return torch.randn(2, 16, 15, 17)


def test_each_image_has_its_own_weights_which_sum_to_one(features):
    weights = ARA(16)([features, 3 * features, features.square()])
    assert weights.min() > 0
    assert torch.allclose(weights.sum(dim=1), torch.ones(2))
    assert not torch.allclose(weights[0], weights[1])


@pytest.mark.parametrize(
    "fixed, constant_along", [((1, 0, 0), (HEIGHT, WIDTH)), ((0, 1, 0), (HEIGHT,)), ((0, 0, 1), (WIDTH,))]
)
def test_fixed_weights_select_their_branch(features, fixed, constant_along):
    gate = AMBA(16, fixed)(features) / features
    assert {axis for axis in (1, HEIGHT, WIDTH) if gate.std(axis).max() < 1e-5} == set(constant_along)


def test_equal_weights_average_the_branches(features):
    block = AMBA(16, (1 / 3, 1 / 3, 1 / 3))
    assert torch.allclose(block(features), sum(features * gate(features) for gate in block.gates) / 3, atol=1e-6)


@pytest.mark.parametrize("axis", [HEIGHT, WIDTH])
def test_a_plane_gate_equals_the_papers_permuted_form(features, axis):
    gate = PlaneGate(axis)
    turned = features.movedim(axis, 1)
    pooled = torch.cat([turned.mean(1, keepdim=True), turned.amax(1, keepdim=True)], dim=1)
    expected = (turned * gate.conv(pooled).sigmoid()).movedim(1, axis)
    assert torch.allclose(features * gate(features), expected, atol=1e-6)


def test_fusion_matches_its_equation(features):
    fusion = Fusion(3, 16)
    fusion.conv, fusion.weights.data = nn.Identity(), torch.tensor([0.002, -1.0, 0.001])
    expected = (0.002 * features + 0.001 * features.square()) / (0.003 + 1e-4)
    assert torch.allclose(fusion(features, features.exp(), features.square()), expected, atol=1e-5)


def test_easpp_reaches_seven_cells(features):
    """One from its first convolution, and six from the widest dilation."""
    features.requires_grad_()
    EASPP(16, attention=nn.Identity).eval()(features)[0, :, 7, 8].sum().backward()
    assert features.grad[0].abs().sum((0, 1)).nonzero().flatten().tolist() == list(range(1, 16))


@pytest.mark.parametrize(
    "name, counts",  # of AMBA, ARA, EASPP, ECA and BiFPN
    [
        ("yolo-aeb", [5, 5, 1, 0, 1]),
        ("yolo-aeb-110", [5, 0, 1, 0, 1]),
        ("yolov10n-amba", [1, 1, 0, 0, 0]),
        ("yolov10n-easpp-bifpn", [4, 4, 1, 0, 1]),
        ("yolov10n-aspf", [0, 0, 1, 4, 0]),
    ],
)
def test_variants_hold_what_their_names_say(name, counts):
    model = find_model(name).build(6)
    kinds = [type(module) for module in model.modules()]
    assert [kinds.count(kind) for kind in (AMBA, ARA, EASPP, ECA, BiFPN)] == counts
    assert kinds.count(Fusion) == 3 * 4 * counts[-1], "three repeats of four nodes"
    assert model.graph.end2end

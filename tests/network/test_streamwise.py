"""What the default network adds to the paper's: layers that know upstream, and cases in stacks."""

import pytest
import torch
from helpers import TINY

from eqgino_surrogate.network import EqFNO, EqGINO


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_a_streamwise_layer_keeps_rolls_and_mirrors_but_knows_upstream():
    layers, field = EqFNO(8, 8, 2, streamwise=True).double(), torch.randn(8, 8, 8, 8).double()
    for change in (lambda v: v.rot90(1, (1, 2)), lambda v: v.flip(1), lambda v: v.transpose(1, 2)):
        torch.testing.assert_close(layers(change(field)), change(layers(field)))
    assert (layers(field.flip(0)) - layers(field).flip(0)).norm() > 0.05 * field.norm()


def test_stacked_cases_give_what_each_gives_alone():
    network = EqGINO(TINY, 3, 2)
    points, features, areas = torch.rand(4, 50, 3) - 0.5, torch.randn(4, 50, 3), torch.rand(4, 50) / 50

    def answer(*case):
        return network.decode(network.encode(*case), *case[:2])[0]

    alone = [answer(*case) for case in zip(points, features, areas, strict=True)]
    torch.testing.assert_close(answer(points, features, areas), torch.stack(alone))

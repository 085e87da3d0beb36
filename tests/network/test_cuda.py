"""A GPU gives the CPU's answers."""

import pytest
from helpers import LOAD, TINY, WIND, arm, error, needs_cuda, toy_flows

import eqgino_surrogate as eq
from benchmarks import shapes

pytestmark = needs_cuda


@pytest.mark.parametrize("condition", [WIND, LOAD, eq.Wind((20, 4, 0), up=(0, 0, 1), clearance=0.05)])
def test_predictions_agree(condition):
    cpu, gpu = (eq.predict(arm(), condition, "m", device=device) for device in ("cpu", "cuda"))
    for name in cpu.fields:
        assert error(gpu.mesh[name], cpu.mesh[name]) < 1e-3


@pytest.mark.parametrize("condition", [shapes.WIND, shapes.LOAD])
def test_predictions_agree_on_a_dense_mesh(condition):
    part = shapes.lump(300_000, 0)
    cpu, gpu = (eq.predict(part, condition, device=device) for device in ("cpu", "cuda"))
    assert 0 < error(gpu.mesh[cpu.shown], cpu.mesh[cpu.shown]) < 1e-3


def test_training_in_mixed_precision_learns(tmp_path):
    card = eq.train(
        toy_flows(tmp_path / "runs"),
        tmp_path / "m.safetensors",
        "m",
        40,
        preset=TINY,
        device="cuda",
        learning_rate=0.01,
        batch=2,
    )
    assert card.test["errors"]["pressure"] < 0.3

"""A GPU gives the CPU's answers."""

import pytest
from helpers import LOAD, TINY, WIND, arm, error, needs_cuda, toy_flows

import eqgino_surrogate as eq

pytestmark = needs_cuda


@pytest.mark.parametrize("condition", [WIND, LOAD])
def test_predictions_agree(condition):
    cpu, gpu = (eq.predict(arm(), condition, "m", device=device) for device in ("cpu", "cuda"))
    for name in cpu.fields:
        assert error(gpu.mesh[name], cpu.mesh[name]) < 1e-3


def test_training_in_mixed_precision_learns(tmp_path):
    card = eq.train(
        toy_flows(tmp_path / "runs"),
        tmp_path / "m.safetensors",
        "m",
        40,
        preset=TINY,
        device="cuda",
        learning_rate=0.01,
    )
    assert card.test["errors"]["pressure"] < 0.3

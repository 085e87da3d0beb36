"""What users stored with a released format still opens whole. The files under `stored` never change."""

import shutil

import pytest
import pyvista as pv
from helpers import STORED, error, needs_paraview

import eqgino_surrogate as eq
from benchmarks.pvpython import in_paraview
from eqgino_surrogate.learning.checkpoint import load_checkpoint

FORMATS = pytest.mark.parametrize("stored", sorted(STORED.parent.iterdir()), ids=lambda path: path.name)


@FORMATS
@pytest.mark.parametrize("physics", ["wind", "load"])
def test_a_model_and_a_case_give_the_result_that_was_stored_with_them(stored, physics, tmp_path):
    case, then = eq.Case.load(stored / f"{physics}.json"), pv.read(stored / f"{physics}.vtp")
    now = eq.predict(then, case.condition, case.units, case.model, extrapolate=case.extrapolate)
    for name in now.fields:
        assert error(now.mesh[name], then[name]) < 1e-3
    if physics == "wind":  # a result is also a case to train on
        shutil.copy(stored / "wind.vtp", tmp_path)
        assert eq.check(tmp_path).good == ["wind.vtp"]


@FORMATS
def test_a_checkpoint_opens(stored):
    standing, states = load_checkpoint(stored / "checkpoint.safetensors")
    assert (
        standing.epochs == 10
        and states["network"].keys() == states["best"].keys()
        and "exp_avg" in states["0"]
    )


@needs_paraview
def test_a_paraview_state_opens(tmp_path):
    code = f'LoadState({str(STORED / "filter.pvsm")!a})\nSaveData("out.vtp", FindSource("blown"))'
    in_paraview(code, tmp_path)
    out = pv.read(tmp_path / "out.vtp")
    assert (
        error(out["pressure"], eq.predict(out, eq.Wind((12, 0, 16)), extrapolate=True).mesh["pressure"])
        < 1e-4
    )

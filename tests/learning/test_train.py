"""Training, from a folder to a model that predicts."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import pyvista as pv
from helpers import LOAD, TINY, arm, damaged, error, moved, needs_calculix, rotation, toy_flows

import eqgino_surrogate as eq
from eqgino_surrogate.learning import checkpoint, fit
from eqgino_surrogate.learning.device import pick_device
from eqgino_surrogate.learning.model import load_model
from eqgino_surrogate.network import Config

QUICK = {"preset": TINY, "learning_rate": 0.01}
BLOW = eq.Wind((10, 0, 0))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy_flows(Path("runs"))


def edit(change):
    for number, path in enumerate(sorted(Path("runs").iterdir(), key=lambda path: int(path.stem[4:]))):
        change(mesh := pv.read(path), number)
        mesh.save(path)


def test_a_model_learns_predicts_and_is_evaluated_on_what_it_has_not_seen(shell):
    card = eq.train("runs", "m.safetensors", "m", 30, **QUICK)
    assert card.test["errors"]["pressure"] < 0.15 and (card.training["cases"], card.test["cases"]) == (5, 1)
    part = pv.read("runs/case2.vtp")
    result = eq.predict(moved(part, rotation(0)), eq.Wind(rotation(0) @ BLOW.velocity), "m", "m.safetensors")
    assert error(result.mesh["pressure"], part["pressure"]) < result.summary["expected_error"] < 0.4
    assert next(Path("m.training").rglob("metrics.csv")).read_text().count("\n") > 30

    Path("runs/case0.vtp").rename("runs/<b>0.vtp")
    command = "evaluate runs --model m.safetensors --units m -o report.html --json"
    summary = json.loads(shell(*command.split())[1])
    assert summary["trained_on"] >= 4 and summary["errors"]["pressure"] < 0.2
    page = Path("report.html").read_text()
    assert (
        page.count("data:image/png") == 3
        and "&lt;b&gt;0" in page
        and "http" not in page.replace("base64", "")[:3000]
    )


def test_one_shape_is_never_on_both_sides():
    for number in range(6):
        turn, mesh = rotation(number), pv.read(f"runs/case{number}.vtp")
        twin = moved(mesh, turn, scale=2)
        twin["wall_shear_stress"], twin.field_data["wind"] = (
            mesh["wall_shear_stress"] @ turn.T,
            turn @ BLOW.velocity,
        )
        twin.save(f"runs/again{number}.vtp")
    assert eq.check("runs", "m").designs == 6
    assert eq.train("runs", "m.safetensors", "m", 1, **QUICK).test["cases"] == 2


def test_a_seed_repeats_a_run_and_preparation_is_done_once():
    first = eq.train("runs", "m.safetensors", "m", 2, **QUICK)
    stamps = {path: path.stat().st_mtime_ns for path in Path("m.training/cases").iterdir()}
    next(Path("m.training").glob("checkpoint*")).unlink()
    assert eq.train("runs", "m.safetensors", "m", 2, **QUICK).test == first.test
    assert eq.train("runs", "m.safetensors", "m", 2, seed=1, log="tensorboard", **QUICK).test != first.test
    assert stamps == {path: path.stat().st_mtime_ns for path in Path("m.training/cases").iterdir()}
    assert list(Path("m.training").rglob("events.out*"))


def test_a_time_budget_ends_the_run():
    assert (
        1 <= eq.train("runs", "m.safetensors", "m", 10**6, minutes=0.02, **QUICK).training["epochs"] < 10**4
    )


def test_a_kill_while_the_checkpoint_is_written_loses_nothing():
    code = f"""
import os, eqgino_surrogate as eq
from eqgino_surrogate.learning import checkpoint
from eqgino_surrogate.network import Config
whole, calls = checkpoint.save_file, []
def half(tensors, path, header):
    whole(tensors, path, header)
    calls.append(path)
    if len(calls) == 4:
        os.truncate(path, 100)
        os.kill(os.getpid(), 9)
checkpoint.save_file = half
eq.train("runs", "m.safetensors", "m", 6, preset={TINY!r}, learning_rate=0.01)
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == -signal.SIGKILL
    assert checkpoint.load_checkpoint(next(Path("m.training").glob("checkpoint*")))[0].epochs == 3
    began = time.time()
    assert eq.train("runs", "m.safetensors", "m", 6, **QUICK).training["epochs"] == 6
    (log,) = (path for path in Path("m.training").rglob("metrics.csv") if path.stat().st_mtime > began)
    assert log.read_text().count("\n") == 1 + 3


def test_a_run_that_the_first_format_left_unfinished_goes_on(monkeypatch):
    whole = fit.save_checkpoint

    def stop_after_two(path, standing, *state):
        whole(path.with_name("checkpoint-0123.safetensors"), standing, *state)
        if standing.epochs == 2:
            raise InterruptedError

    with monkeypatch.context() as then, pytest.raises(InterruptedError):
        then.setattr(checkpoint, "FORMAT_VERSION", 1)
        then.setattr(fit, "save_checkpoint", stop_after_two)
        eq.train("runs", "m.safetensors", "m", 3, preset=Config())
    assert eq.train("runs", "m.safetensors", "m", 3).training["epochs"] == 3
    assert Path("m.training/logs/version_1/metrics.csv").read_text().count("\n") == 1 + 1
    assert not Path("m.training/checkpoint-0123.safetensors").exists()


def test_of_two_mesh_levels_the_finer_is_predicted():
    def coarsen(mesh, number):
        mesh.field_data["fidelity"] = ["standard" if number % 3 else "fine"]
        mesh["pressure"] *= 0.6 if number % 3 else 1

    toy_flows(Path("runs"), 12)
    edit(coarsen)
    eq.train("runs", "m.safetensors", "m", 60, batch=3, **QUICK)
    coarse = pv.read("runs/case4.vtp")
    ours = eq.predict(coarse, BLOW, "m", "m.safetensors", extrapolate=True).mesh["pressure"]
    assert error(ours, coarse["pressure"] / 0.6) < 0.15


def test_a_model_that_learned_one_clearance_asks_for_it():
    Path("runs/eqgino.toml").write_text("[conditions]\nup = [0, 0, 1]\nground = -0.9\n")
    eq.train("runs", "m.safetensors", "m", 1, **QUICK)
    with pytest.raises(eq.OutOfRangeError, match=r"needs a ground at a clearance of 0.0\d+ to 0.[12]"):
        eq.predict("runs/case2.vtp", BLOW, "m", "m.safetensors")
    Path("runs/eqgino.toml").write_text("[conditions]\nup = [0, 0, 1]\nground = 0\n")
    assert "below its ground" in eq.check("runs", "m").bad["case0.vtp"]


def test_two_processes_share_the_work():
    command = "-m eqgino_surrogate train runs --units m -o m.safetensors --epochs 12 --devices 2 --learning-rate 0.01"
    done = subprocess.run(
        [sys.executable, *command.split()], capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0 and done.stdout.count("Wrote") == 1, done.stderr
    assert load_model("m.safetensors", pick_device()).card.test["errors"]["pressure"] < 0.5
    steps = [line.split(",")[1] for line in next(Path("m.training").rglob("metrics.csv")).read_text().split()]
    assert steps[:3] == ["step", "2", "5"]  # five cases take three steps


def test_mixed_precision_learns():
    card = eq.train("runs", "m.safetensors", "m", 15, precision="bf16-mixed", **QUICK)
    assert card.test["errors"]["pressure"] < 0.3


def test_fine_tuning_shows_errors_before_and_after(shell):
    command = "train runs --units m -o m.safetensors --epochs 5 --start-from airflow"
    assert "(before: " in shell(*command.split())[1]
    test = load_model("m.safetensors", pick_device()).card.test
    assert test["errors"]["pressure"] < 0.7 * test["errors_before"]["pressure"]


def test_other_fields_and_design_parameters_are_learned():
    def add(mesh, number):
        mesh["k"] = np.exp(3 * mesh["pressure"] / 61)
        mesh["T"] = np.full(mesh.n_points, 300.0 + 20 * (number % 3))
        mesh["flux"] = 5 * mesh.point_normals

    toy_flows(Path("runs"), 12)
    edit(add)
    fields = 'pressure = "pressure"\nk = "k"\nflux = "flux"\nwall = {array = "T", unit = "K"}'
    Path("runs/eqgino.toml").write_text(f'units = "m"\nparameters = ["Heat"]\n[fields]\n{fields}\n')
    Path("runs/conditions.csv").write_text("case,heat\n" + "".join(f"case{n},{n % 3}\n" for n in range(12)))
    errors = eq.train("runs", "m.safetensors", epochs=30, **QUICK).test["errors"]
    assert errors["k"] < 0.5 and errors["flux"] < 0.1 and errors["wall"] < 0.03
    cold, hot = (
        eq.predict("runs/case2.vtp", BLOW, "m", "m.safetensors", extrapolate=True, parameters={"heat": h})
        for h in (0, 2)
    )
    assert hot.mesh["wall"].mean() - cold.mesh["wall"].mean() > 15 and cold.mesh["k"].min() > 0
    with pytest.raises(eq.InputError, match="needs the design parameter heat"):
        eq.predict("runs/case2.vtp", BLOW, "m", "m.safetensors")


def test_check_names_each_bad_case_before_any_training(shell):
    def spoil(mesh, number):
        mesh["pressure"] *= {0: np.nan, 1: 1000}.get(number, 1)
        mesh["wall_shear_stress"] *= -1 if number == 2 else 1

    edit(spoil)
    Path("runs/cut.vtp").write_bytes(Path("runs/case4.vtp").read_bytes()[:900])
    Path("runs/conditions.csv").write_text("case,densty\ncase3,998\n")
    status, out, _ = shell("check", "runs", "--units", "m")
    assert status and "3 good" in out
    assert all(
        words in out
        for words in ("NaN", "dynamic pressure", "against the wind", "cut off", "Not used: densty")
    )
    with pytest.raises(eq.InputError, match="4 of 7 cases are bad"):
        eq.train("runs", "m.safetensors", "m", 1, **QUICK)
    assert eq.train("runs", "m.safetensors", "m", 1, skip_bad=True, **QUICK).training["cases"] == 2


@needs_calculix
def test_own_shapes_are_solved_once_and_von_mises_alone_trains():
    Path("shapes").mkdir()
    for number in range(3):
        moved(arm(), np.diag([1, 1 + 0.3 * number, 1])).save(f"shapes/{number}.stl")
    Path("shapes/open.stl").write_text("solid")
    asked = {"shapes": "shapes", "condition": LOAD, "units": "m", "jobs": 1}
    assert eq.generate("solved", 4, **asked) == {"solved": 3, "failed": 1, "already_there": 0}
    assert eq.generate("solved", 4, **asked)["already_there"] == 4
    Path("solved/eqgino.toml").write_text('[fields]\nvon_mises = "von_mises"\n')
    assert eq.train("solved", "m.safetensors", epochs=3, preset=TINY).test["errors"]["von_mises"] < 0.3
    result = eq.predict("shapes/1.stl", LOAD, "m", "m.safetensors", extrapolate=True)
    assert result.fields == ["von_mises", "uncertainty"] and result.summary["safety_factor"] > 0


def test_a_damaged_model_is_never_loaded():
    eq.train("runs", "m.safetensors", "m", 1, **QUICK)
    whole = Path("m.safetensors").read_bytes()
    end, card = 8 + int.from_bytes(whole[:8], "little"), load_model("m.safetensors", pick_device()).card
    for number, header in enumerate(damaged(whole[8:end], 300)):
        (path := Path(f"{number}.safetensors")).write_bytes(
            len(header).to_bytes(8, "little") + header + whole[end:]
        )
        try:
            assert load_model(path, pick_device()).card == card
        except eq.InputError as refusal:
            assert path.name in str(refusal)

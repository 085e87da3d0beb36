"""The `eqgino` command, case files and sweeps."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import pyvista as pv
from helpers import BRACKET_LOAD, WIND, arm, box, damaged, error, needs_calculix
from matplotlib.image import imread

import eqgino_surrogate as eq
from eqgino_surrogate.learning.model import BUNDLED
from trame_app import inputs

BLOW = "--units m --wind 6,0,19"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arm().save("arm.vtp")
    arm().save("arm.stl")


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_predict_writes_the_fields_a_picture_and_the_summary():
    arguments = f"-m eqgino_surrogate predict arm.stl {BLOW} -o out.vtp --screenshot out.png --json"
    done = subprocess.run([sys.executable, *arguments.split()], capture_output=True, check=True)
    ours = eq.predict("arm.stl", eq.Wind((6, 0, 19)), "m")
    assert error(json.loads(done.stdout)["force"], ours.summary["force"]) < 1e-4
    assert error(pv.read("out.vtp")["pressure"], ours.mesh["pressure"]) < 1e-4
    assert (np.ptp(imread("out.png")[..., :3], axis=2) > 0.4).mean() > 0.03  # strong colours
    assert not done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (f"missing.stl {BLOW}", "does not exist"),
        (f"empty.stl {BLOW}", "is empty"),
        (f"cut.stl {BLOW}", "cut off"),
        (f"nan.vtp {BLOW}", "NaN"),
        ("arm.stl --units m --wind 0,0,0", "wind is zero"),
        ("arm.stl --units m --wind 1,5,0,3", "three numbers"),
        ("arm.stl --wind 6,0,19", "length unit"),
        ("arm.stl --units m", "Give a wind"),
        (f"arm.stl {BLOW} --force 0,0,1", "mix"),
        (f"arm.stl {BLOW} --model changed.safetensors", "damaged"),
        (f"arm.stl {BLOW} --model stress", "predicts for load"),
        (f"arm.stl {BLOW} --field lift", "no field"),
        (f"arm.stl {BLOW} --device tpu", "no device"),
        (f"arm.stl {BLOW} --save-case nowhere/a.json", "does not exist"),
        ("arm.stl --units mm --wind 6,0,19", "Reynolds"),
        (f"arm.stl {BLOW} --clearance 0", "Give up too"),
        (f"arm.stl {BLOW} --up 0,0,1 --clearance 0", "must be level"),
        (f"arm.stl {BLOW} --up 0,1,0 --clearance -1", "0 m or more"),
        ("arm.stl --density air", "--help"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(shell, arguments, words):
    Path("empty.stl").touch()
    Path("cut.stl").write_bytes(Path("arm.stl").read_bytes()[:-500])
    pv.PolyData(arm().points * (1, 1, np.nan), arm().faces).save("nan.vtp")
    Path("changed.safetensors").write_bytes((BUNDLED / "airflow.safetensors").read_bytes()[:-4] + b"oops")
    before = set(Path().iterdir())
    status, out, err = shell("predict", *arguments.split(), "-o", "out.vtp", "--screenshot", "out.png")
    assert status and not out and words in err and err.count("\n") == 1
    assert set(Path().iterdir()) == before


def test_the_input_is_never_overwritten(shell):
    assert "is the input" in shell("predict", "arm.vtp", *BLOW.split(), "-o", "./arm.vtp")[2]


def test_listed_faces_name_a_load_and_its_case_file_repeats_it(shell):
    assert "faces:23" in shell("faces", "example:bracket")[1]
    load = "--fixed faces:11,12 --fixed faces:13,14 --loaded faces:23 --force 900,400,0"
    first = json.loads(
        shell("predict", "example:bracket", *load.split(), "--save-case", "a.json", "--json")[1]
    )
    assert json.loads(shell("predict", "a.json", "--json")[1]) == first
    truth = eq.predict(eq.example("bracket"), BRACKET_LOAD).summary["max_displacement"]
    assert first["max_displacement"] == pytest.approx(truth, rel=1e-5)
    doubled = json.loads(shell("predict", "a.json", "--force", "1800,800,0", "--json")[1])
    assert doubled["max_displacement"] == pytest.approx(2 * truth, rel=1e-5)


@needs_calculix
def test_solve_takes_the_same_options(shell):
    load = "--units m --fixed fixed --loaded loaded --force 0,0,900 --material aluminum"
    status, out, _ = shell("solve", "arm.vtp", *load.split(), "-o", "out.vtu")
    assert not status and "Solved with CalculiX" in out and pv.read("out.vtu")["von_mises"].max() > 0


def test_a_damaged_case_file_opens_or_gets_a_clear_error():
    regions = [eq.Sphere((0, 1, 2), 3), "bolts", eq.Faces(3, 4)], eq.Patch((0.1, 0, 1e-9))
    for condition in (WIND, eq.Load(*regions, (0, 0, 1), material="abs")):
        (case := eq.Case(condition, units="mm", parameters={"slant": 25})).save("a.json")
        assert eq.Case.load("a.json") == case
        for data in damaged(Path("a.json").read_bytes(), 300):
            Path("b.json").write_bytes(data)
            try:
                eq.Case.load("b.json")
            except eq.InputError as refusal:
                assert "b.json" in str(refusal)


def test_a_sweep_goes_past_a_bad_file_and_redoes_only_what_changed(shell):
    Path("designs").mkdir()
    box(1, 0.8, 0.6).save("designs/=box.stl")
    Path("designs/bad.stl").write_text("solid")
    command = "sweep designs -o out --units m --wind 20,0,0 --angles 0:90:90 --no-pictures"
    assert "2 of 4" in shell(*command.split())[2]
    rows = rows_of("out/results.csv")
    assert [row["design"] for row in rows] == ["'=box.stl"] * 2 + ["bad.stl"] * 2
    truth = eq.predict("designs/=box.stl", eq.Wind((0, 20, 0)), "m").summary["drag"]
    assert float(rows[1]["drag [N]"]) == pytest.approx(truth, rel=1e-3) and "cut off" in rows[2]["error"]

    stamp = Path("out/=box.stl@90.vtp").stat().st_mtime_ns
    arm().save("designs/bad.stl")
    assert shell(*command.split())[0] == 0
    assert Path("out/=box.stl@90.vtp").stat().st_mtime_ns == stamp
    shell(*command.replace("20,0,0", "40,0,0").split())
    assert float(rows_of("out/results.csv")[1]["drag [N]"]) > 3 * truth


def test_a_sweep_over_a_ground_makes_its_table_alone(shell):
    command = (
        "sweep arm.stl -o out --units m --wind 20,0,0 --up 0,1,0 --clearance 0.05 --angles 0,90 --no-fields"
    )
    assert shell(*command.split())[0] == 0 and not list(Path("out").glob("*.vtp"))
    truth = eq.predict("arm.stl", eq.Wind((0, 0, -20), up=(0, 1, 0), clearance=0.05), "m").summary
    row = rows_of("out/results.csv")[1]
    assert [float(row[f"{name} [N]"]) for name in ("drag", "lift")] == pytest.approx(
        [truth["drag"], truth["lift"]], rel=1e-3
    )


def test_help_imports_nothing_heavy():
    code = "import sys, eqgino_surrogate.cli as c; c.main(['--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode == 0


def test_a_missing_solver_says_how_to_install_it(shell, monkeypatch):
    monkeypatch.setenv("EQGINO_SOLVERS", "nowhere")
    monkeypatch.setenv("PATH", "nowhere")
    assert "eqgino install-solvers" in shell("solve", "arm.stl", *BLOW.split())[2]


def test_the_apps_widgets_hold_any_wind_of_a_case_file():
    wind, design = eq.Wind((3, -20, 5), 1.1, 2e-5, up=(0, 1, 4)), inputs.Design.open(Path("arm.vtp"), "arm")
    again = inputs.case_of(inputs.QUESTION | inputs.values_of(eq.Case(wind))[0], design, {}).condition
    assert again.velocity == pytest.approx(wind.velocity) and again.density == 1.1
    assert again.up == pytest.approx(np.divide(wind.up, 17**0.5))
    wind = eq.Wind((3, -20, 5), up=(0, 1, 4), clearance=0.25)
    again = inputs.case_of(inputs.QUESTION | inputs.values_of(eq.Case(wind))[0], design, {}).condition
    assert again.velocity == pytest.approx(wind.velocity) and again.clearance == 0.25

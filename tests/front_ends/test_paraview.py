"""The filter, the CAD reader, the installer and the batch script, in real ParaView."""

import csv
import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import pyvista as pv
from helpers import BRACKET_LOAD, LOAD, ROOT, arm, box, error, needs_paraview
from matplotlib.image import imread

import eqgino_surrogate as eq
from benchmarks.pvpython import in_paraview, on_screen

pytestmark = needs_paraview

WIND = eq.Wind((12, 0, 16))
PULL = replace(LOAD, fixed="fixed", loaded="loaded", force=(0, 600, 800))
SCRIPT = """
import os, signal, subprocess
from paraview import smtrace

def row(proxy):
    table = servermanager.Fetch(proxy, idx=1)
    return {table.GetColumnName(i): table.GetColumn(i).GetValue(0) for i in range(table.GetNumberOfColumns())}

wind = dict(Physics="Wind", Direction=[3, 0, 4], Speed=20, Units="m", Extrapolate=0)
load = dict(Physics="Load", Direction=[0, 3, 4], Force=1000, Moment=[40, 0, -25], Units="m")
part = OpenDataFile("pièce 1.vtp")
blown = EqGINOPredict(registrationName="blown", Input=part, **wind)
SaveData("wind.vtp", blown)
found["row"] = row(blown)
found["colour"] = Show(blown).ColorArrayName[1]
found["undocumented"] = [
    name for name in blown.ListProperties() if not blown.GetProperty(name).SMProperty.GetDocumentation().GetDescription()
]
found["materials"] = list(blown.GetProperty("Material").Available)

os.kill(int(subprocess.check_output(["pgrep", "-P", str(os.getpid()), "-f", "worker"])), signal.SIGKILL)
blown.Turn = 90
SaveData("turned.vtp", blown)
found["worker"] = int(subprocess.check_output(["pgrep", "-P", str(os.getpid()), "-f", "worker"]))

pulled = EqGINOPredict(registrationName="pulled", Input=part, **load)
SaveData("load.vtp", pulled)
SaveData("warped.vtp", WarpByVector(Input=pulled, ScaleFactor=1000))
SaveData("marks.vtp", OutputPort(pulled, 2))

grounded = EqGINOPredict(Input=part, Ground=1, Clearance=0.1, Turn=90, TurnAxis=[1, 0, 0], **wind)
SaveData("ground.vtp", grounded)
SaveData("ground marks.vtp", OutputPort(grounded, 2))

SaveData("fine.vtp", EqGINOPredict(Input=part, RefineFaces=1, **wind))

picked = EqGINOPredict(registrationName="picked", Input=part, FixedFrom="Picked points", FixedPoints=[0, 0, 0], **load)
picked.LoadedFrom = "Selection"
picked.LoadedSelection = SelectionQuerySource(QueryString="loaded > 0", ElementType=0)
SaveData("picked.vtp", picked)

SaveData("blocks.vtm", EqGINOPredict(Input=OpenDataFile("in.vtm"), Fixed="Wall", Loaded="tip", **load))
SaveData("volume.vtu", EqGINOPredict(Input=OpenDataFile("in.vtu"), Fixed="box:0,-1,-1,0,1,1", Loaded="patch:1,0,0", **load))
series = EqGINOPredict(Input=XMLPolyDataReader(FileName=["t0.vtp", "t1.vtp"]), **wind)
for time in (0, 1):
    series.UpdatePipeline(time)
    found[f"time {time}"] = series.GetDataInformation().GetNumberOfPoints(), row(series)["drag [N]"]

cad = OpenDataFile("équerre.step")
SaveData("cad.vtp", EqGINOPredict(Input=cad, CaseFile="cas é.json"))
found["no unit"] = row(EqGINOPredict(Input=part))["error"]
found["refused"] = row(EqGINOPredict(Input=part, Units="um"))["error"]

tracing = smtrace.start_trace()
EqGINOPredict(Input=part, **wind)
found["trace"] = smtrace.stop_trace()
SaveState("état.pvsm")
"""
RELOAD = """
LoadState("état.pvsm")
for name in ("blown", "pulled", "picked"):
    SaveData(f"again {name}.vtp", FindSource(name))
"""


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paraview") / "mes pièces"
    folder.mkdir()
    arm().save(folder / "pièce 1.vtp")
    bar = box(1, 0.2, 0.2, level=3)
    ends = bar.cell_centers().points[:, 0]
    masks = {"wall": ends < 1e-6, "tip": ends > 1 - 1e-6, "sides": (ends > 1e-6) & (ends < 1 - 1e-6)}
    pv.MultiBlock({name: bar.extract_cells(mask) for name, mask in masks.items()}).save(folder / "in.vtm")
    pv.ImageData(dimensions=(6, 3, 3), spacing=(0.2, 0.1, 0.1), origin=(0, -0.1, -0.1)).triangulate().save(
        folder / "in.vtu"
    )
    for time in (0, 1):
        box(1 + time, 1, 1, level=time).save(folder / f"t{time}.vtp")
    (folder / "équerre.step").write_bytes(eq.example("bracket").read_bytes())
    eq.Case(BRACKET_LOAD).save(folder / "cas é.json")
    return folder, *in_paraview(SCRIPT, folder)


def assert_equal(path, result):
    for name in result.fields:
        assert error(eq.read(path)[name], result.mesh[name]) < 1e-4


def test_every_kind_of_input_and_region_gives_the_python_apis_fields(session):
    folder, found, said = session
    assert said.count("EqGINO:") == 2, said
    assert_equal(folder / "wind.vtp", blown := eq.predict(arm(), WIND, "m"))
    assert error(pv.read(folder / "fine.vtp")["pressure"], blown.surface["pressure"]) < 1e-4
    assert found["row"]["drag [N]"] == pytest.approx(blown.summary["drag"], rel=1e-4)
    assert found["colour"] == "pressure" and pv.read(folder / "wind.vtp")["fixed"].any()
    assert not found["undocumented"] and found["materials"] == [*eq.MATERIALS, "custom"]

    assert_equal(
        folder / "ground.vtp", eq.predict(arm(), eq.Wind((0, 20, 0), up=(0, 0, 1), clearance=0.1), "m")
    )
    marks = pv.read(folder / "ground marks.vtp")
    assert marks.extract_cells(marks["mark"] == 3).points[:, 2] == pytest.approx(-0.17, abs=1e-5)

    for name in ("load.vtp", "picked.vtp"):
        assert_equal(folder / name, pulled := eq.predict(arm(), PULL, "m"))
    assert (
        error(pv.read(folder / "warped.vtp").points - arm().points, 1000 * pulled.mesh["displacement"]) < 1e-3
    )
    assert set(pv.read(folder / "marks.vtp")["mark"]) == {0, 1, 2}
    assert pv.read(folder / "blocks.vtm").keys() == ["wall", "tip", "sides"]
    assert_equal(
        folder / "blocks.vtm", eq.predict(folder / "in.vtm", replace(PULL, fixed="wall", loaded="tip"), "m")
    )
    assert_equal(folder / "volume.vtu", eq.predict(folder / "in.vtu", replace(LOAD, force=PULL.force), "m"))
    assert_equal(folder / "cad.vtp", eq.predict(eq.example("bracket"), BRACKET_LOAD))
    assert found["time 0"][0] == 8 and found["time 1"][0] == 26 and found["time 1"][1] > found["time 0"][1]

    assert_equal(folder / "turned.vtp", eq.predict(arm(), eq.Wind((0, 12, 16)), "m"))  # after the kill
    assert (
        subprocess.run(
            ["pgrep", "-P", "1", "-f", "eqgino_surrogate.worker"], capture_output=True, check=False
        )
        .stdout.split()
        .count(b"%d" % found["worker"])
        == 0
    )
    assert "length unit" in found["no unit"] and "Reynolds" in found["refused"] and "Traceback" not in said
    assert re.search(r"EqGINOPredict\(.*\.Direction = \[3", found["trace"], re.DOTALL)

    in_paraview(RELOAD, folder, "pvbatch")
    assert_equal(folder / "again blown.vtp", eq.predict(arm(), eq.Wind((0, 12, 16)), "m"))
    for name in ("pulled", "picked"):
        assert_equal(folder / f"again {name}.vtp", pulled)


def test_install_the_batch_script_doctor_and_uninstall(tmp_path):
    home = {"XDG_CONFIG_HOME": str(tmp_path / "config"), "XDG_DATA_HOME": str(tmp_path / "données")}

    def run(*command):
        return subprocess.run(
            command, env=os.environ | home, cwd=tmp_path, capture_output=True, text=True, check=False
        )

    eqgino = sys.executable, "-m", "eqgino_surrogate"
    for _ in range(2):
        assert run(*eqgino, "paraview", "install").returncode == 0
    (settings,) = (tmp_path / "config/ParaView").glob("ParaView*.ini")
    assert settings.read_text().count("EqGINO.py") == 1
    doctor = run(*eqgino, "doctor")
    assert doctor.returncode == 0 and "ok       ParaView filter" in doctor.stdout

    (tmp_path / "designs").mkdir()
    arm().save(tmp_path / "designs/bras é.stl")
    (tmp_path / "designs/bad.ply").write_text("ply")
    script = tmp_path / "données/eqgino/paraview/batch/sweep.py"
    assert script.read_text() == (ROOT / "paraview_plugin/batch/sweep.py").read_text()
    command = on_screen(
        "pvpython", script, *["designs", "-o", "out", "--units", "m", "--wind", "12,0,16", "--angles", "0,90"]
    )
    assert run(*command).returncode == 1
    with (tmp_path / "out/results.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [bool(row["error"]) for row in rows] == [True, True, False, False]
    assert float(rows[2]["drag [N]"]) == pytest.approx(eq.predict(arm(), WIND, "m").summary["drag"], rel=0.01)
    picture = tmp_path / "out/bras é.stl@90.png"
    assert (np.ptp(imread(picture)[..., :3], axis=2) > 0.3).mean() > 0.02
    stamp = picture.stat().st_mtime_ns
    (tmp_path / "designs/bad.ply").unlink()
    assert run(*command).returncode == 0 and picture.stat().st_mtime_ns == stamp

    run(*eqgino, "paraview", "uninstall")
    assert "EqGINO" not in settings.read_text() and not list(tmp_path.rglob("*.py"))

"""The tutorials' commands, scripts and clicks, as they are written."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import pyvista as pv
from helpers import ROOT, error, needs_calculix, needs_chromium, needs_paraview
from playwright.sync_api import expect

import eqgino_surrogate as eq
from benchmarks.browser import PATIENCE, answered, app, chromium, visit
from benchmarks.pvpython import on_screen


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


def tutorial(name):
    text = (ROOT / f"docs/tutorials/{name}.md").read_text()
    commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
    return text, commands, "".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))


def run(command):
    done = subprocess.run(
        command, shell=isinstance(command, str), capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@needs_chromium
def test_browser():
    text, (make, start, repeat), _ = tutorial("browser")
    run(make)
    with chromium() as browser, app(*start.split()[2:]) as address:
        page = visit(browser, address, 1200, 900)
        for verb, value, name in re.findall(r"(Turn on|Type `(\w+)` into|Click|then) \*\*(.+?)\*\*", text):
            if verb == "then":
                with page.expect_download() as file:
                    page.get_by_text(name).click()
                file.value.save_as(file.value.suggested_filename)
            elif verb == "Click":
                page.get_by_role("button", name=name, exact=True).click()
            else:
                with answered(page):
                    field = page.get_by_label(name, exact=True)
                    field.fill(value) if value else field.check()
                    page.keyboard.press("Tab")
        expect(page.locator(".point").first).to_be_visible(timeout=PATIENCE)
        shown = page.locator("[data-key=side_force] b").inner_text()
    run(repeat)
    assert eq.figure(json.loads(pv.read("van.vtp").field_data["summary"][0])["side_force"]) == shown
    assert eq.Case.load("van-case.json").condition.clearance == 0 and Path("van.png").exists()


@needs_paraview
def test_paraview():
    _, commands, script = tutorial("paraview")
    plugin = re.search(r"\S+EqGINO\.py", "".join(map(run, commands)))[0]
    Path("script.py").write_text(script.replace("EqGINO.py", plugin))
    run(on_screen(shutil.which("pvpython"), "script.py"))
    wind = eq.Wind((180 / 37**0.5, 30 / 37**0.5, 0), up=(0, 0, 1), clearance=0)
    assert error(pv.read("wind.vtp")["pressure"], eq.predict("van.stl", wind, "m").mesh["pressure"]) < 1e-3
    assert 1 < abs(pv.read("bent.vtp").points - eq.read("bracket.step").points).max() < 30


@needs_calculix
def test_training():
    _, commands, script = tutorial("training")
    run([sys.executable, "-c", script])
    for command in commands:
        run(command)
    beam = 200 * 0.1**3 / (3 * eq.MATERIALS["aluminium"].youngs_modulus * 0.03 * 0.012**3 / 12)
    assert -pv.read("plate.vtp")["displacement"][:, 2].min() == pytest.approx(1000 * beam, rel=0.06)
    assert "data:image/png" in Path("report.html").read_text()

"""A wheel and a git URL each install a whole product, which runs away from the checkout."""

import json
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from helpers import ROOT, needs_chromium, needs_paraview

from benchmarks.browser import app, chromium, visit
from benchmarks.pvpython import OPENING, on_screen

PIP = sys.executable, "-m", "pip", "--quiet"
OFFLINE = "--no-deps", "--no-build-isolation", "--no-index"
APPLY = 'print("DRAG", servermanager.Fetch(EqGINOPredict(Input=Box(), Units="m"), idx=1).GetValueByName(0, "drag [N]"))'


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@needs_chromium
@needs_paraview
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_predicts_serves_the_app_and_equips_paraview(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if source == "wheel":
        run(*PIP, "wheel", *OFFLINE, ROOT)
        (package,) = tmp_path.glob("*.whl")
        assert package.stat().st_size < 5 << 20
    elif (ROOT / ".git").exists() and shutil.which("git"):
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is no git checkout")
    # The new environment borrows our dependencies, but not the link that leads to the checkout.
    venv.create(home := tmp_path / "env", symlinks=True)
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python, eqgino = home / "bin/python", home / "bin/eqgino"
    run(python, *PIP[1:], "install", "--ignore-installed", *OFFLINE, package)
    assert str(home) in run(python, "-c", "import eqgino_surrogate as eq; print(eq.__file__)")

    load = "example:bracket --fixed faces:11,12,13,14 --loaded faces:23 --force 900,400,0 --json"
    assert 0.001 < json.loads(run(eqgino, "predict", *load.split()))["max_displacement"] < 1
    with chromium() as browser, app(python=python) as address:
        assert float(visit(browser, address).locator("[data-key=drag_coefficient] b").inner_text()) > 0.2
    run(eqgino, "paraview", "install", "--dir", "plugin")
    assert str(python) in Path("plugin/EqGINO.py").read_text()
    Path("script.py").write_text(OPENING.format(plugin="plugin/EqGINO.py") + APPLY)
    drag = float(run(*on_screen("pvpython", "script.py")).split("DRAG")[1].split()[0])
    assert drag == pytest.approx(1.05 * 245, rel=0.15)

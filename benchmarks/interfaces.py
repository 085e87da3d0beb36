"""Whole answers through Python, the shell, ParaView and the browser."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import torch

import eqgino_surrogate as eq
from eqgino_surrogate.geometry.gaps import gap_share
from eqgino_surrogate.judgement import Judgement
from eqgino_surrogate.learning.model import load_model
from eqgino_surrogate.physics import pose
from eqgino_surrogate.prediction import respond

from . import browser, network
from .pvpython import in_paraview
from .shapes import LOAD, WIND, lump
from .timing import seconds, show

BRACKET = Path(__file__).parents[2] / "shared/data/brackets/587.vtp"
PEAK = """
import pathlib, sys, eqgino_surrogate as eq
eq.predict(sys.argv[1], eq.Wind((20, 9, 6)))
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""
APPLY = """
import statistics, time
predict, times = EqGINOPredict(Input=OpenDataFile("part.vtp"), Direction=[20, 9, 6], Speed=22.7), []
for turn in range(6):
    predict.Turn, began = turn, time.perf_counter()
    predict.UpdatePipeline()
    times.append(time.perf_counter() - began)
found["seconds"] = statistics.median(times[1:])
"""
# From a change in the page until the new colours have come back and are handed to the renderer.
TURN = """async (yaw) => {
  const [before, began] = [trame.state.get("answers"), performance.now()];
  trame.state.set("yaw", yaw);
  while (trame.state.get("answers") === before) await new Promise((go) => setTimeout(go, 2));
  return performance.now() - began;
}"""


def wind(folder: Path) -> None:
    """A warm `predict` on a new shape each time, all preparation included."""
    for count in (3600, 57_000, 900_000):
        ours = seconds(partial(eq.predict, condition=WIND), (lump(count, seed) for seed in range(6)))
        show(f"Wind on a new shape, {count:,} points", ours, network.gino(False), "GINO at 3,600")
    mesh, problem = pose(lump(3600, 0), WIND, None)
    problem, response, *_ = respond(mesh, problem, None, None, False, None)
    model, hidden = (
        load_model("airflow", network.DEVICE),
        torch.zeros(3600 + len(problem.even.areas), 128, device=network.DEVICE),
    )

    def judge(_: int) -> object:
        return (
            gap_share(problem.even),
            model.network.doubt(hidden),
            Judgement(problem, response, model.card, 0),
        )

    show("Of that at 3,600 points, the error estimate and its checks", seconds(judge, range(9)))
    lump(900_000, 0).save(folder / "part.vtp")
    peak = int(subprocess.check_output([sys.executable, "-c", PEAK, folder / "part.vtp"]))
    print(f"Peak memory of a whole process at 900,000 points: {peak / 2**20:.2f} GiB")


def load(_folder: Path) -> None:
    """A real bracket if it is at hand, beside CalculiX."""
    part = eq.read(BRACKET, "mm") if BRACKET.exists() else lump(35_000, 0)
    first = seconds(partial(eq.predict, condition=LOAD), (part.translate((n, 0, 0)) for n in range(6)))
    for fidelity in ("standard", "fine", "finest"):
        peer = seconds(partial(eq.solve, part, LOAD, None), [fidelity], warm_up=0)
        show(f"Load on a new part, {part.n_points:,} points", first, peer, f"{fidelity} solve")
    show("A new load on it", seconds(partial(eq.predict, part), (eq.turned(LOAD, a) for a in range(20))))
    show(
        "Load on a new part, 1,000,000 points",
        seconds(partial(eq.predict, condition=LOAD), (lump(10**6, n) for n in range(3))),
    )


def shell(folder: Path) -> None:
    """Cold processes."""
    command = [sys.executable, "-m", "eqgino_surrogate"]
    run = partial(subprocess.run, check=True, capture_output=True, cwd=folder)
    show("eqgino --help", seconds(run, [[*command, "--help"]] * 4))
    for count in (4000, 10**6):
        lump(count, 0).save(folder / "part.stl")
        arguments = "predict part.stl --units m --wind 20,9,6 -o out.vtp"
        show(f"eqgino predict, STL to VTP, {count:,} points", seconds(run, [command + arguments.split()] * 3))


def paraview(folder: Path) -> None:
    """A warm Apply with a new direction, beside the same call in Python."""
    for count in (4000, 10**6):
        (part := lump(count, 0)).save(folder / "part.vtp")
        bare = seconds(partial(eq.predict, part), (eq.turned(WIND, turn) for turn in range(6)))
        show(
            f"Apply in ParaView, {count:,} points", in_paraview(APPLY, folder)[0]["seconds"], bare, "predict"
        )


def app(folder: Path) -> None:
    """From the command to the first picture, and from a new direction to the new colours."""
    with browser.chromium() as chromium:
        began = time.perf_counter()
        with browser.app() as address:
            page = browser.visit(chromium, address)
            show("eqgino app, until the first field shows", time.perf_counter() - began)
            for count in (50_000, 10**6):
                lump(count, 0).save(folder / "part.vtp")
                began = time.perf_counter()
                with browser.answered(page):
                    page.set_input_files("#file0", folder / "part.vtp")
                show(f"App, upload and first load, {count:,} points", time.perf_counter() - began)
                for physics in ("load", "wind"):
                    if physics == "wind":
                        with browser.answered(page):
                            page.get_by_role("button", name="Wind", exact=True).click()
                    times = sorted(_turn(page, yaw) for yaw in range(20, 27))
                    show(f"App, a new {physics} direction, {count:,} points", times[3])


def _turn(page: Any, yaw: int) -> float:
    page.wait_for_timeout(1500)  # drawing in software would otherwise take the server's cores
    return float(page.evaluate(TURN, yaw)) / 1000

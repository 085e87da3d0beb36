"""Whole answers through the shell, ParaView and the browser."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

from trame_app.uploads import MAX_BYTES

from . import browser
from .pvpython import in_paraview
from .shapes import lump, solved
from .timing import repeats, seconds, show

WIND = "--units m --wind 20,9,6"
APPLY = """
import statistics, time
def timed(change):
    began = time.perf_counter()
    change()
    predict.UpdatePipeline()
    return time.perf_counter() - began
part = OpenDataFile("part.vtp")
part.UpdatePipeline()
predict = EqGINOPredict(Input=Box(), Units="m", Direction=[20, 9, 6], Speed=22.7)
predict.UpdatePipeline()
for physics in ("wind", "load"):
    found[f"first {physics}"] = timed(lambda: SetProperties(predict, Input=part, Physics=physics.title()))
    turns = [timed(lambda: SetProperties(predict, Turn=predict.Turn + 10)) for _ in range(REPEATS)]
    found[f"each further {physics}, as in a sweep"] = statistics.median(turns)
"""
# From a change in the page until the new colours have come back and are handed to the renderer.
TURN = """async (yaw) => {
  const [before, began] = [trame.state.get("answers"), performance.now()];
  trame.state.set("yaw", yaw);
  while (trame.state.get("answers") === before) await new Promise((go) => setTimeout(go, 2));
  return performance.now() - began;
}"""


def start() -> None:
    """What does not depend on a part."""
    show("Shell: eqgino --help", seconds(partial(_eqgino, Path()), ["--help"] * 4))
    with browser.chromium() as chromium:
        began = time.perf_counter()
        with browser.app() as address:
            browser.visit(chromium, address)
            show("Browser: from eqgino app to the first field", time.perf_counter() - began)


def shell(count: int, folder: Path) -> None:
    """Cold processes."""
    run = partial(_eqgino, folder)
    for suffix in (".stl", ".vtp"):
        lump(count, 0).save(folder / f"part{suffix}")
    wind = seconds(run, [f"predict part.stl {WIND} -o out.vtp"] * min(repeats(count), 3))
    show("Shell: wind, .stl to .vtp", wind)
    load = "predict part.vtp --fixed fixed --loaded loaded --force 0,600,800 -o out.vtp"
    show("Shell: load, .vtp to .vtp", seconds(run, [load]))
    table = f"sweep part.stl {WIND} -o out --angles 0:350:10 --no-fields"
    show("Shell: 36 winds, the table", seconds(run, [table]), 36 * wind, "36 predictions")
    solved(count, 2, folder)
    show(
        "Shell: prepare two cases and train a step", seconds(run, ["train runs --epochs 1 -o m.safetensors"])
    )
    show("Shell: evaluate them, with a report", seconds(run, ["evaluate runs -o r.html"]))


def paraview(count: int, folder: Path) -> None:
    """Apply, once the worker has started."""
    lump(count, 0).save(folder / "part.vtp")
    for name, took in in_paraview(APPLY.replace("REPEATS", str(repeats(count))), folder)[0].items():
        show(f"ParaView: {name}", took)


def app(count: int, folder: Path) -> None:
    """From a file or a new direction to the new colours."""
    lump(count, 0).save(path := folder / "part.vtp")
    if path.stat().st_size > MAX_BYTES:
        print("Browser: the file is over the app's limit")
        return
    with browser.chromium() as chromium, browser.app() as address:
        page, began = browser.visit(chromium, address), time.perf_counter()
        with browser.answered(page):
            page.set_input_files("#file0", path)
        show("Browser: upload, read and first load", time.perf_counter() - began)
        for physics in ("Load", "Wind"):
            if physics == "Wind":
                with browser.answered(page):
                    page.get_by_role("button", name=physics, exact=True).click()
            times = sorted(_turn(page, 20 + step) for step in range(repeats(count)))
            show(f"Browser: a new {physics.lower()}", times[len(times) // 2])
        began = time.perf_counter()
        page.get_by_role("button", name="Sweep").click()
        page.get_by_label("Close the sweep").wait_for()
        show("Browser: a sweep of 24 winds", time.perf_counter() - began)


def _eqgino(folder: Path, arguments: str) -> None:
    command = [sys.executable, "-m", "eqgino_surrogate", *arguments.split()]
    subprocess.run(command, check=True, capture_output=True, cwd=folder)


def _turn(page: Any, yaw: int) -> float:
    page.wait_for_timeout(1000)  # drawing in software would otherwise take the server's cores
    return float(page.evaluate(TURN, yaw)) / 1000

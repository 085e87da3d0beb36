"""Whole answers from Python, in a process that is warm."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import eqgino_surrogate as eq
from eqgino_surrogate.datasets.folder import scan
from eqgino_surrogate.datasets.train import prepare_folder
from eqgino_surrogate.learning.course import new_network
from eqgino_surrogate.learning.fit import Plan, fit
from eqgino_surrogate.network import PRESETS

from . import network
from .shapes import LOAD, WIND, lump, solved
from .timing import repeats, seconds, show

BRACKET = Path(__file__).parents[2] / "shared/data/brackets/587.vtp"
ANGLES = range(0, 360, 10)
PEAK = """
import pathlib, sys, eqgino_surrogate as eq
eq.predict(sys.argv[1], eq.Wind((20, 9, 6)))
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def wind(count: int, folder: Path) -> None:
    """All preparation is included, for a shape that is new each time."""
    eq.predict(lump(4000, 99), WIND)
    new = seconds(partial(eq.predict, condition=WIND), (lump(count, seed) for seed in range(repeats(count))))
    show("Python: wind on a new shape", new, network.gino(False), "GINO at 3,600 points")
    result = eq.predict(part := lump(count, 0), eq.Wind((20, 9, 0), up=(0, 0, 1), clearance=0.1))
    turns = (eq.turned(WIND, angle) for angle in range(1, 1 + repeats(count)))
    show("Python: a new wind on it", seconds(partial(eq.predict, part), turns))
    show("Python: save the result as .vtp", seconds(result.save, [folder / "out.vtp"] * repeats(count)))
    part.save(folder / "part.vtp", compression=None)
    peak = int(subprocess.check_output([sys.executable, "-c", PEAK, folder / "part.vtp"]))
    print(f"Peak memory of a whole process that reads and predicts: {peak / 2**20:.2f} GiB")


def load(count: int, _folder: Path) -> None:
    """The first load works out the response to all."""
    eq.predict(lump(4000, 99), LOAD)
    part = None
    shapes = (part := lump(count, seed) for seed in range(repeats(count)))
    show("Python: load on a new part", seconds(partial(eq.predict, condition=LOAD), shapes))
    turns = (eq.turned(LOAD, angle) for angle in range(1, 2 + repeats(count)))
    show("Python: a new load on it", seconds(partial(eq.predict, part), turns))


def solver() -> None:
    """A real bracket if it is at hand, beside CalculiX."""
    part = eq.read(BRACKET, "mm") if BRACKET.exists() else lump(35_000, 0)
    first = seconds(partial(eq.predict, condition=LOAD), (part.translate((n, 0, 0)) for n in range(6)))
    for fidelity in ("standard", "fine"):
        peer = seconds(partial(eq.solve, part, LOAD, None), [fidelity])
        show(f"Python: load on a bracket of {part.n_points:,} points", first, peer, f"{fidelity} solve")


def sweep(count: int, folder: Path) -> None:
    """36 directions, beside 36 predictions that each read the part and save the result."""
    paths = [folder / f"part{seed}.vtp" for seed in range(repeats(count))]
    for seed, path in enumerate(paths):
        lump(count, seed).save(path)
    for name, condition in (("winds", WIND), ("loads", LOAD)):
        one = seconds(lambda path: eq.predict(path, condition).save(folder / "out.vtp"), paths)  # noqa: B023
        for fields in (False, True)[: 1 + (count < 500_000)]:  # more would fill a disk
            run = partial(eq.sweep, condition=condition, angles=ANGLES, pictures=False, fields=fields)
            took = seconds(partial(run, output=folder / f"{name}{fields}"), paths[:1])
            show(
                f"Python: 36 {name}, {'with fields' if fields else 'the table'}",
                took,
                36 * one,
                "36 predictions",
            )


def learning(count: int, folder: Path) -> None:
    """From a result on disk to a case, a step of training on it, and a report."""
    runs, config, cases = solved(count, 1, folder), PRESETS["default"], []

    def prepare(number: int) -> None:
        cases.append(prepare_folder(scan(runs), config, folder / f"cache{number}"))

    show("Python: read and prepare a case", seconds(prepare, range(repeats(count))))
    (learn, task), steps = cases[0], 40
    standing = fit(
        new_network(learn, task, config, 0), learn * steps, [], Plan(epochs=1), network.DEVICE, folder
    )
    assert standing
    show(
        "Python: a training step on it", standing.seconds / steps, network.gino(True), "GINO at 3,600 points"
    )
    show(
        "Python: evaluate it, with a report", seconds(partial(eq.evaluate, report=folder / "r.html"), [runs])
    )

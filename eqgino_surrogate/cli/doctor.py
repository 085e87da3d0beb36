"""Try each thing that the package needs of a machine."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from paraview_plugin import install as installer

from ..solvers import programs

NEEDS_MEND = "This ParaView (5.11.0 on Python 3.11) loads no Python plugin by itself. Start it with: eqgino paraview start"
TRIALS = {
    "Prediction": (
        "import eqgino_surrogate as eq; eq.predict(eq.example('van'), eq.Wind((30, 0, 0)))",
        "Install the package again.",
    ),
    "CAD import": ("import gmsh", "Install libglu1-mesa, libgl1, libxcursor1, libxft2 and libxinerama1."),
    "Pictures": (
        "import pyvista as pv; assert pv.Plotter(off_screen=True).render_window.SupportsOpenGL(), 'no OpenGL'",
        "Install libosmesa6.",
    ),
}


def needs_mend(program: Path) -> bool:
    """Whether a ParaView has the fault that keeps it from loading Python plugins."""
    return "getargspec" in (
        _failure(installer.pvpython(program), "import paraview.detail.pythonalgorithm") or ""
    )


def findings() -> Iterator[tuple[str, str]]:
    """Lines that are `ok`, `optional` or a `FAULT`."""
    import torch

    for name, (code, mend) in TRIALS.items():
        failure = _failure(Path(sys.executable), code)
        yield ("FAULT", f"{name}: {failure}. {mend}") if failure else ("ok", name)
    gpu = torch.cuda.is_available()
    yield (
        ("ok", f"GPU: {torch.cuda.get_device_name()}")
        if gpu
        else ("optional", "No GPU that torch can use; the CPU does all.")
    )
    for name, solver in (("OpenFOAM", "simpleFoam"), ("CalculiX", "ccx")):
        yield (
            ("ok", name)
            if programs.find(solver)
            else ("optional", f"{name}, for solve. Run: eqgino install-solvers")
        )
    if not installer.programs():
        yield "optional", "No ParaView was found. Install 5.11 or newer, and put its bin folder on PATH."
        return
    for program in installer.programs():
        number = installer.version(program)
        if number is None:
            yield "FAULT", f"{program} has no Python. On Debian, install python3-paraview."
        elif tuple(map(int, number.split("."))) < (5, 11):
            yield "FAULT", f"ParaView {number} is too old. Install 5.11 or newer."
        else:
            yield ("note", NEEDS_MEND) if needs_mend(program) else ("ok", f"ParaView {number}")
    plugin = installer.home() / installer.NAME
    if not plugin.exists() or not installer.is_entered():
        yield "optional", "The ParaView filter is not installed. Run: eqgino paraview install"
    elif plugin.read_text("utf-8") != installer.plugin_text():
        yield (
            "FAULT",
            "The ParaView filter is from another version or environment. Run: eqgino paraview install",
        )
    else:
        yield "ok", "ParaView filter"


def _failure(python: Path, code: str) -> str | None:
    """The last line that some code prints as it fails, in a process of its own."""
    if not python.exists():
        return f"{python} is missing"
    done = subprocess.run([python, "-c", code], capture_output=True, text=True, errors="replace", check=False)
    return (done.stderr.strip().splitlines() or ["it crashed"])[-1] if done.returncode else None

"""Run code in real ParaView with the filter loaded, for the benchmarks and the tests."""

import json
import subprocess
from pathlib import Path
from typing import Any

from eqgino_surrogate.files import atomic
from paraview_plugin.install import install

OPENING = """
import inspect, json
vars(inspect).setdefault("getargspec", inspect.getfullargspec)
from paraview.simple import *
LoadPlugin({plugin!a}, ns=globals())
found = {{}}
"""
CLOSING = '\nprint("\\nFOUND", json.dumps(found))\n'


def in_paraview(code: str, folder: Path, program: str = "pvpython") -> tuple[dict[str, Any], str]:
    """What the code put in `found`, and all that ParaView said."""
    plugin, _ = install(folder, atomic)
    (script := folder / "script.py").write_text(OPENING.format(plugin=str(plugin)) + code + CLOSING, "utf-8")
    done = subprocess.run(on_screen(program, script), cwd=folder, capture_output=True, text=True, check=False)
    if "FOUND" not in done.stdout:
        raise RuntimeError(done.stdout + done.stderr)
    return json.loads(done.stdout.split("FOUND")[1].splitlines()[0]), done.stdout + done.stderr


def on_screen(*command: str | Path) -> list[str | Path]:
    """A command under a virtual display."""
    return ["xvfb-run", "-a", "-s", "-screen 0 1400x900x24 -noreset", *command]

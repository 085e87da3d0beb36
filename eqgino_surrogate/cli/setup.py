"""Commands that set the machine up, and launch the front ends."""

import os
import subprocess
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ..errors import InputError
from ..files import atomic
from . import options as o
from .results import part_path

paraview = Typer(help="Install, remove or start the ParaView filter.", no_args_is_help=False)
Folder = Annotated[Path | None, Option("--dir", help="A folder of your own, such as one on PV_PLUGIN_PATH.")]


def install_solvers() -> None:
    """Install OpenFOAM and CalculiX from conda-forge. Only solve and generate need them."""
    from ..solvers import programs

    programs.install()
    print(f"The solvers are in {programs.home()}.")


def doctor() -> None:
    """Say what works on this machine, and how to mend what does not."""
    from .doctor import findings

    faults = 0
    for state, line in findings():
        print(f"{state:9}{line}", flush=True)
        faults += state == "FAULT"
    if faults:
        raise InputError(f"{faults} fault(s) need mending.")


def app(
    file: Annotated[str, Argument(help="A part to open first.")] = "example:van",
    units: o.Units = None,
    model: Annotated[list[Path] | None, Option(help="A model file to offer too. Repeat for more.")] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    device: o.Device = None,
) -> None:
    """Open the browser app."""
    from trame_app.gateway import serve

    from ..files import existing
    from ..values import length_unit

    serve(
        part_path(file),
        units and length_unit(units),
        [existing(path) for path in model or ()],
        port,
        browser,
        device,
    )


@paraview.command()
def install(folder: Folder = None) -> None:
    """Add the filter to ParaView. Close ParaView first: it rewrites its settings as it ends."""
    from paraview_plugin import install as installer

    from .doctor import NEEDS_MEND, needs_mend

    plugin, settings = installer.install(folder, atomic)
    print(f"Wrote {plugin}.")
    for path in settings:
        print(f"{path.stem} will load it when it next starts: Filters > Alphabetical > EqGINO Predict.")
    if not settings:
        print("Load it in Tools > Manage Plugins and tick Auto Load, or put its folder on PV_PLUGIN_PATH.")
    elif any(map(needs_mend, installer.programs())):
        print(NEEDS_MEND)


@paraview.command()
def uninstall(folder: Folder = None) -> None:
    """Take the filter out of ParaView again."""
    from paraview_plugin import install as installer

    installer.uninstall(folder, atomic)
    print("The filter is removed.")


@paraview.command(context_settings={"ignore_unknown_options": True})
def start(arguments: Annotated[list[str] | None, Argument(help="Passed on to ParaView.")] = None) -> int:
    """Start ParaView with the filter, round the fault of 5.11.0 on Python 3.11."""
    from paraview_plugin import install as installer

    if not (programs := installer.programs()):
        raise InputError("No ParaView was found. Put its bin folder on PATH.")
    installer.install(None, atomic)
    path = os.pathsep.join(filter(None, [str(installer.home() / "mend"), os.environ.get("PYTHONPATH")]))
    return subprocess.run(
        [programs[0], *(arguments or ())], env=os.environ | {"PYTHONPATH": path}, check=False
    ).returncode

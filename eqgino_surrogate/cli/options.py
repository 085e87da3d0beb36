"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def _in(panel: str) -> Any:
    return lambda text, metavar=None: Option(help=text, metavar=metavar, rich_help_panel=panel)


wind, load = _in("Wind"), _in("Load")
REGIONS = "An array or set, faces:3,7, patch:X,Y,Z, box:..., sphere:... or cylinder:... Repeat for more."

File = Annotated[
    str, Argument(help="A CAD or mesh file, a case file (.json), or example:van or example:bracket.")
]
Units = Annotated[
    str | None, Option(help="The length unit: m, cm, mm, um, in or ft. STEP and IGES carry theirs.")
]
CaseFile = Annotated[
    Path | None, Option(help="Take the wind or load from a case file. Other options override it.")
]
SaveCase = Annotated[Path | None, Option(help="Write a case file (.json) that repeats this run.")]
Output = Annotated[Path | None, Option("--output", "-o", help="Write the fields: .vtp, .vtu or .vtk.")]
Screenshot = Annotated[Path | None, Option(help="Write a picture: .png or .jpg.")]
Field = Annotated[str | None, Option(help="The point array that the picture shows.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Device = Annotated[str | None, Option(help="cpu or cuda. By default, a GPU if there is one.")]
Fidelity = Annotated[str, Option(help="standard, fine or finest. Each step halves the cells' size.")]
Seed = Annotated[int, Option(min=0, help="Repeats a run's random choices.")]
Model = Annotated[str | None, Option(help="A model file, in place of the bundled one.")]
Extrapolate = Annotated[bool, Option("--extrapolate", help="Answer outside the model's range too.")]
Parameters = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE", help="A design parameter of the model.")
]
Folder = Annotated[Path, Argument(help="A folder of solved cases.")]
Config = Annotated[Path | None, Option(help="Settings, if they are not in the folder's eqgino.toml.")]

Velocity = Annotated[str | None, wind("The air's velocity in m/s.", "X,Y,Z")]
Density = Annotated[float | None, wind("In kg/m3; air's 1.225 by default.")]
Viscosity = Annotated[float | None, wind("In m2/s; air's 1.5e-5 by default.")]
Up = Annotated[str | None, wind("Adds lift and side force.", "X,Y,Z")]
Clearance = Annotated[
    float | None, wind("Puts a ground this many metres under the body; 0 stands it there. Needs --up.")
]

Fixed = Annotated[list[str] | None, load(f"Where the part is held. {REGIONS}", "REGION")]
Loaded = Annotated[list[str] | None, load("Where the load acts.", "REGION")]
Force = Annotated[str | None, load("In N.", "X,Y,Z")]
Moment = Annotated[str | None, load("In N m, about the loaded region's centroid.", "X,Y,Z")]
Material = Annotated[str | None, load("A name (steel by default), or MODULUS,POISSON[,YIELD] in Pa.")]

"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

WIND = "Wind"

File = Annotated[str, Argument(help="A CAD or mesh file, or a bundled part such as example:van.")]
Units = Annotated[
    str | None, Option(help="The length unit: m, cm, mm, um, in or ft. STEP and IGES carry theirs.")
]
Output = Annotated[Path | None, Option("--output", "-o", help="Write the fields: .vtp, .vtu or .vtk.")]
Screenshot = Annotated[Path | None, Option(help="Write a picture: .png or .jpg.")]
Field = Annotated[str | None, Option(help="The point array that the picture shows.")]
Json = Annotated[bool, Option("--json", help="Print the summary as JSON.")]
Device = Annotated[str | None, Option(help="cpu or cuda. By default, a GPU if there is one.")]
Fidelity = Annotated[str, Option(help="standard, fine or finest. Each step halves the cells' size.")]
Seed = Annotated[int, Option(min=0, help="Repeats a run's random choices.")]

Velocity = Annotated[
    str | None, Option(metavar="X,Y,Z", help="The air's velocity in m/s.", rich_help_panel=WIND)
]
Density = Annotated[float | None, Option(help="In kg/m3; air's 1.225 by default.", rich_help_panel=WIND)]
Viscosity = Annotated[float | None, Option(help="In m2/s; air's 1.5e-5 by default.", rich_help_panel=WIND)]
Up = Annotated[str | None, Option(metavar="X,Y,Z", help="Adds lift and side force.", rich_help_panel=WIND)]

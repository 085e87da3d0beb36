"""The `eqgino` command. Heavy modules load inside the commands, so that help and usage errors are quick."""

import atexit
import gc
import sys

import typer

from ..errors import InputError, SolverError
from . import learning, results, setup

app = typer.Typer(
    help="Pressure, shear, displacement and stress on a part, from any direction.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    results.predict,
    results.solve,
    results.sweep,
    results.faces,
    setup.app,
    learning.generate,
    learning.check,
    learning.train,
    learning.evaluate,
    learning.card,
    setup.install_solvers,
    setup.doctor,
):
    app.command()(command)
app.add_typer(setup.paraview, name="paraview")


def main(arguments: list[str] | None = None) -> int:
    """Run the command line. Anything that a user can mend is one line on standard error."""
    # Importing torch makes a million objects, and the collector would look at them often, and again at the end.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        return (
            app(
                (sys.argv[1:] if arguments is None else arguments) or ["--help"],
                "eqgino",
                standalone_mode=False,
            )
            or 0
        )
    except typer.TyperException as error:
        message, status = f"{error.format_message()} See --help.", 2
    except (InputError, SolverError, OSError) as error:
        message, status = str(error), 1
    print("Error:", " ".join(message.splitlines()), file=sys.stderr)
    return status

"""Answer a problem with the real solver."""

from .errors import InputError
from .formats.read import Geometry
from .learning.task import Task
from .physics import Condition, pose
from .problem import Response
from .result import Result

FIDELITIES = ("standard", "fine", "finest")


def solve(
    geometry: Geometry, condition: Condition, units: str | None = None, fidelity: str = "standard"
) -> Result:
    """Solve with OpenFOAM or CalculiX. The result is of the same kind as a prediction's.

    Each step of `fidelity` halves the size of the cells.
    """
    fidelity = known_fidelity(fidelity)
    mesh, problem = pose(geometry, condition, units)
    problem = problem.alone()
    solution = problem.solve(fidelity)
    source = {"solver": solution.record | {"fidelity": fidelity}}
    return Result(
        mesh,
        problem,
        Response(problem, solution.field, Task.standard(problem.physics).targets),
        source,
        problem.doubts(),
        solution.own,
    )


def known_fidelity(name: str) -> str:
    """One of `FIDELITIES`, in any letter case."""
    if name.lower() not in FIDELITIES:
        raise InputError(f"There is no fidelity {name!r}. Use one of {', '.join(FIDELITIES)}.")
    return name.lower()

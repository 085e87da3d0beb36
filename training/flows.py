"""Solve more flows for the `airflow` model and store them. A stopped run goes on where it was.

    python -m training.flows wind|ground FIDELITY SEED COUNT [CANDIDATES]

Each case to learn from is the one, of CANDIDATES bodies of its family, that the bundled model doubts
most. Test cases are taken as they come.
"""

from dataclasses import replace
from pathlib import Path

from eqgino_surrogate import InputError, SolverError, predict
from eqgino_surrogate.generation import KINDS
from eqgino_surrogate.physics import pose
from eqgino_surrogate.solvers.openfoam import FIDELITIES

from .archive import FOLDER, HELD_OUT, pack

ROTA = 20  # numbers this far apart are of one family
# To learn from. On a vehicle it came within 0.05 of the settled pressure; test cases run in full.
FIDELITIES["brief"] = replace(FIDELITIES["fine"], iterations=100)


def solve_one(kind: str, fidelity: str, seed: int, slot: int, candidates: int, folder: Path = FOLDER) -> str:
    """Solve and store one slot's case, unless it is there. Returns a line for the log."""
    first = slot // ROTA * ROTA * candidates + slot % ROTA
    paths = {
        first + ROTA * n: folder / f"{kind}-{fidelity}-{seed}-{first + ROTA * n:05}.npz"
        for n in range(candidates)
    }
    if any(path.exists() for path in paths.values()):
        return "stored already"
    make = KINDS[kind][0]

    def doubt(number: int) -> float:
        _, body, wind = make(number, seed)
        return predict(body, replace(wind, clearance=None), "m", extrapolate=True).summary["expected_error"]

    tested = make(first, seed)[0] in HELD_OUT
    number = first if tested or candidates == 1 else max(paths, key=doubt)
    family, body, wind = make(number, seed)
    try:
        problem = pose(body, wind, "m")[1]
        solution = problem.solve("brief" if fidelity == "fine" and not tested else fidelity)
    except (SolverError, InputError) as error:
        return f"{paths[number].stem}, {family}, left out. {error}"
    notes = {"family": family, "reynolds_number": problem.reynolds, "fidelity": fidelity, **solution.record}
    pack(paths[number], body, solution.field, notes | {"clearance": wind.clearance})
    return f"{paths[number].stem} {notes} {wind.clearance}"

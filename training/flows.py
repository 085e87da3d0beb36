"""Solve more flows for the `airflow` model, and store them. A stopped run goes on where it was.

    python -m training.flows wind|ground FIDELITY SEED COUNT [CANDIDATES]

Each case to learn from is the one, of CANDIDATES bodies of its family, that the bundled model doubts
most. Test cases are taken as they come. A stored file's name holds the number that makes its body again.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

from eqgino_surrogate import SolverError, predict
from eqgino_surrogate.geometry.part import make_part
from eqgino_surrogate.shapes.winds import GROUND_ROTA, ROTA, ground_case, wind_case
from eqgino_surrogate.solvers.openfoam import FIDELITIES
from eqgino_surrogate.wind.problem import WindProblem

from .archive import FOLDER, HELD_OUT, pack

KINDS = {"wind": (wind_case, ROTA), "ground": (ground_case, GROUND_ROTA)}
# For fine cases to learn from. On a vehicle it came within 0.05 of the settled pressure. Test cases run in full.
BRIEF = replace(FIDELITIES["fine"], iterations=100)


def solve_one(kind: str, fidelity: str, seed: int, candidates: int, slot: int) -> str:
    """Solve and store one slot's case, unless it is there. Returns a line for the log."""
    make, rota = KINDS[kind]
    lap, place = divmod(slot, len(rota))
    numbers = [(lap * candidates + n) * len(rota) + place for n in range(candidates)]
    paths = {number: FOLDER / f"{kind}-{fidelity}-{seed}-{number:05}.npz" for number in numbers}
    if any(path.exists() for path in paths.values()):
        return "Stored already."

    def doubt(number: int) -> float:
        return predict(*make(number, seed)[1:], "m", extrapolate=True).summary["expected_error"]

    tested = rota[place] in HELD_OUT
    number = numbers[0] if tested or candidates == 1 else max(numbers, key=doubt)
    family, body, wind = make(number, seed)
    problem = WindProblem(make_part(body), "m", wind)
    try:
        solution = problem.solve_on(BRIEF if fidelity == "fine" and not tested else FIDELITIES[fidelity])
    except SolverError as error:
        return f"{paths[number].stem}, {family}, left out. {error}"
    notes = {"family": family, "reynolds_number": problem.reynolds, "fidelity": fidelity, **solution.record}
    pack(paths[number], body, solution.field, notes | {"clearance": wind.clearance})
    return f"{paths[number].stem}, {family}"


def main(kind: str, fidelity: str, seed: str, count: str, candidates: str = "1") -> None:
    """One case on each core at a time."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for line in pool.map(
            partial(solve_one, kind, fidelity, int(seed), int(candidates)), range(int(count))
        ):
            print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

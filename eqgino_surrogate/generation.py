"""Solve generated shapes, to make a training set."""

import os
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from .errors import InputError, SolverError
from .files import PathLike, atomic
from .progress import progress_bar
from .result import write_mesh
from .shapes.loads import load_case
from .shapes.winds import wind_case
from .solution import known_fidelity, solve
from .solvers.programs import require

KINDS = {"wind": (wind_case, "simpleFoam", ".vtp"), "load": (load_case, "ccx", ".vtu")}


def generate(
    folder: PathLike,
    count: int,
    physics: str = "wind",
    fidelity: str = "standard",
    seed: int = 0,
    jobs: int | None = None,
) -> dict[str, int]:
    """Solve the first `count` cases of a seed into `folder`, `jobs` at a time; return a tally.

    A case that fails leaves a `.failed` note with the reason. Cases that are there are not redone,
    so a stopped run goes on where it was.
    """
    if count < 1 or seed < 0 or (jobs is not None and jobs < 1):
        raise InputError("The count and the jobs must be 1 or more, and the seed 0 or more.")
    fidelity = known_fidelity(fidelity)
    if physics.lower() not in KINDS:
        raise InputError(f"There is no physics {physics!r}. Use {' or '.join(KINDS)}.")
    make_case, program, suffix = KINDS[physics.lower()]
    require(program)
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{physics.lower()}-{fidelity}-{seed}-{number:05}{suffix}" for number in range(count)]

    def run(number: int) -> str:
        family, body, condition = make_case(number, seed)
        try:
            result = solve(body, condition, "m", fidelity)
        except (SolverError, InputError) as error:
            with atomic(paths[number].with_suffix(".failed")) as note:
                note.write_text(f"{error}\n", encoding="utf-8")
            return f"{family} left out. {error}"
        mesh = result.surface if result.solver_mesh is None else result.solver_mesh
        mesh.field_data["family"] = [family]
        write_mesh(mesh, paths[number])
        return family

    left = [
        n for n, path in enumerate(paths) if not path.exists() and not path.with_suffix(".failed").exists()
    ]
    pool = ThreadPoolExecutor(jobs or os.cpu_count())  # the solvers are processes of their own
    try:
        with progress_bar("Solving", len(left)) as advance:
            for future in as_completed([pool.submit(run, number) for number in left]):
                advance(future.result())
    finally:
        pool.shutdown(cancel_futures=True)
    done = sum(path.exists() for path in paths)
    return {"solved": done, "failed": count - done, "already_there": count - len(left)}

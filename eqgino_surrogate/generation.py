"""Solve shapes, generated or the user's own, to make a training set."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from .batch import designs_in, turned
from .errors import InputError, SolverError
from .files import PathLike, atomic
from .formats.read import Geometry
from .physics import Condition, Load, Wind
from .progress import progress_bar
from .result import write_mesh
from .shapes.loads import load_case
from .shapes.winds import SPEED, ground_case, wind_case
from .solution import known_fidelity, solve
from .solvers.programs import require

Maker = Callable[[int, int], tuple[str, Geometry, Condition]]  # of a number and a seed
KINDS: dict[str, tuple[Maker, str, str]] = {
    "wind": (wind_case, "simpleFoam", ".vtp"),
    "ground": (ground_case, "simpleFoam", ".vtp"),
    "load": (load_case, "ccx", ".vtu"),
}


def generate(
    folder: PathLike,
    count: int,
    physics: str = "wind",
    fidelity: str = "standard",
    seed: int = 0,
    jobs: int | None = None,
    *,
    shapes: PathLike | None = None,
    condition: Condition | None = None,
    units: str | None = None,
) -> dict[str, int]:
    """Solve the first `count` cases of a seed into `folder`, `jobs` at a time; return a tally.

    With `shapes`, a folder, its parts take turns: once each under `condition` as given, and then with
    the wind or load turned at random. A case that fails leaves a `.failed` note with the reason.
    Cases that are there are not redone, so a stopped run goes on where it was.
    """
    if count < 1 or seed < 0 or (jobs is not None and jobs < 1):
        raise InputError("The count and the jobs must be 1 or more, and the seed 0 or more.")
    physics = physics.lower() if condition is None else "load" if isinstance(condition, Load) else "wind"
    if physics not in KINDS:
        raise InputError(f"There is no physics {physics!r}. Use {' or '.join(KINDS)}.")
    if (condition and not shapes) or (shapes and not condition and physics != "wind"):
        raise InputError("Your own shapes and the case that says how they are loaded go together. Give both.")
    (make_case, program, suffix), fidelity, folder = (
        KINDS[physics],
        known_fidelity(fidelity),
        Path(folder).expanduser(),
    )
    names = [f"{physics}-{fidelity}-{seed}-{number:05}" for number in range(count)]
    if shapes:
        files = designs_in([shapes], folder)
        make_case = _own(files, condition)
        names = [
            f"{files[n % len(files)].name}-{physics}-{fidelity}-{seed}-{n // len(files):03}"
            for n in range(count)
        ]
    require(program)
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{name}{suffix}" for name in names]

    def run(number: int) -> str:
        family, body, asked = make_case(number, seed)
        try:
            result = solve(body, asked, units if shapes else "m", fidelity)
        except (SolverError, InputError) as error:
            if "length unit" in str(error):  # no fault of the case
                raise
            with atomic(paths[number].with_suffix(".failed")) as note:
                note.write_text(f"{error}\n", encoding="utf-8")
            return f"{family} left out. {error}"
        mesh = result.surface if result.solver_mesh is None else result.solver_mesh
        mesh.field_data["design" if shapes else "family"] = [
            family.encode("ascii", "backslashreplace").decode()
        ]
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


def _own(files: list[Path], condition: Condition | None) -> Maker:
    def make(number: int, seed: int) -> tuple[str, Geometry, Condition]:
        file, asked = files[number % len(files)], condition or Wind((SPEED, 0, 0))
        if condition is None or number >= len(files):
            rng = np.random.default_rng([seed, number])
            if getattr(asked, "clearance", None) is not None:  # the wind stays level
                return file.name, file, turned(asked, rng.uniform(0, 360))
            turn = Rotation.random(rng=rng)
            names = ("velocity",) if isinstance(asked, Wind) else ("force", "moment")
            asked = replace(asked, **{name: tuple(turn.apply(getattr(asked, name))) for name in names})  # type: ignore[arg-type]
        return file.name, file, asked

    return make

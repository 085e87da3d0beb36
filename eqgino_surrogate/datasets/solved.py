"""Open one case: its part, its condition, and its fields in our names, units and signs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from ..errors import InputError
from ..formats.read import unit_of
from ..geometry.part import make_part
from ..learning.task import STANDARD, Target, Task
from ..load.condition import Load, Material
from ..physics import Condition, problem_of
from ..problem import Problem
from ..values import METRES, number, vector
from ..wind.condition import Wind
from .published import Run
from .results import mirrored, open_result, point_array
from .settings import FILE_NAME, PASCALS, Settings, Source
from .table import column_name

TURBULENCE = {"k": "m2/s2", "omega": "1/s", "nut": "m2/s", "epsilon": "m2/s3"}
STAGNATION = 0.3, 3.0  # the highest pressure coefficient is about 1
SUNK = 0.1  # of the body's height
BACKFLOW = 0.4  # of all the shear: a wake may pull a body upwind, but only a cup's by more


@dataclass(frozen=True)
class Solved:
    """A case that can be learned from."""

    mesh: pv.DataSet
    condition: Condition
    problem: Problem
    task: Task
    arrays: dict[str, NDArray]  # (n, components), in units
    notes: dict[str, Any]  # all that the settings, the file and the table say of it


def open_run(run: Run, settings: Settings, ground: bool = True) -> Solved:
    """Read a case. The table's row comes before the file's field data, and that before the settings.

    Without `ground`, for a network that has no such input, a case's ground is taken for granted.
    """
    mesh = run.opener() if run.opener else open_result(run.files[0], settings.blocks)
    stored = {column_name(name): np.ravel(values).tolist() for name, values in mesh.field_data.items()}
    stored = {name: values[0] if len(values) == 1 else values for name, values in stored.items()}
    stored = {name.removeprefix("load_"): value for name, value in stored.items()}
    notes = _gathered(settings.conditions) | _gathered(stored) | _gathered(run.row)
    if "yaw" in notes or "pitch" in notes:
        raise InputError(
            f"{run.name} gives angles, whose signs differ between tools. Give wind_x, wind_y and wind_z."
        )
    condition, unit = _condition(notes, run.name), unit_of(mesh, settings.units, run.name)
    physics = "wind" if isinstance(condition, Wind) else "load"
    arrays, targets = {}, []
    for name, source in _sources(mesh, settings, physics, run.name).items():
        columns = [
            point_array(mesh, array.replace("{load}", str(notes.get("load", ""))), run.name)
            for array in source.array
        ]
        values = np.hstack(columns) * _factor(name, source, settings, condition, "summary" in notes)
        arrays[name] = np.abs(values) if name == "von_mises" else values
        targets.append(_target(name, source, values, run.name))
    if settings.mirror:
        if isinstance(condition, Load) or condition.velocity["xyz".index(settings.mirror)]:
            raise InputError(
                f"{run.name} cannot be a half model: only a wind along the mirror plane can be mirrored."
            )
        mesh, arrays = mirrored(mesh, arrays, "xyz".index(settings.mirror))
    part = make_part(mesh, run.name)
    if isinstance(condition, Wind) and not ground:
        condition = replace(condition, clearance=None)
    elif isinstance(condition, Wind) and "ground" in notes and condition.clearance is None:
        condition = _over_ground(
            condition, part.skin.points[part.exposed] * METRES[unit], notes["ground"], run.name
        )
    problem = problem_of(mesh, part, condition, unit).alone()
    for name in map(column_name, settings.parameters):
        problem.parameters[name] = number(notes.get(name), f"design parameter {name} of {run.name}")
    for target in targets:
        if target.like and target.like not in problem.scales():
            raise InputError(
                f"The field {target.name} cannot scale like {target.like}. Use one of {', '.join(problem.scales())}."
            )
    if isinstance(condition, Wind) and "summary" not in notes:  # our own results need no check
        _check_flow(problem, condition, arrays, run.name)
    order = [*STANDARD, *arrays]
    targets.sort(key=lambda target: order.index(target.name))
    if targets[0].log:
        raise InputError(
            f"The main field, {targets[0].name}, cannot be learned as a logarithm. List pressure too."
        )
    return Solved(
        mesh,
        condition,
        problem,
        Task(
            physics,
            tuple(targets),
            tuple(problem.parameters),
            problem.up is not None and problem.floor is None,
        ),
        arrays,
        notes,
    )


def _gathered(notes: dict[str, Any]) -> dict[str, Any]:
    """With columns such as `wind_x` made one vector."""
    names = {name[:-2] for name in notes if name[-2:] in ("_x", "_y", "_z")} & {
        "wind",
        "up",
        "force",
        "moment",
    }
    return notes | {name: [notes.get(f"{name}_{axis}", 0) for axis in "xyz"] for name in names}


def _condition(notes: dict[str, Any], name: str) -> Condition:
    try:
        if "wind" in notes:
            velocity = np.array(vector(notes["wind"], "wind"))
            if "speed" in notes and velocity.any():
                velocity *= number(notes["speed"], "speed") / np.linalg.norm(velocity)
            return Wind(
                tuple(velocity),
                **{
                    key: notes[key]
                    for key in ("density", "kinematic_viscosity", "up", "clearance")
                    if key in notes
                },
            )
        if "youngs_modulus" in notes or "material" in notes:
            material = notes.get("material") or Material(
                notes["youngs_modulus"], number(notes.get("poissons_ratio"), "Poisson's ratio")
            )
            force, moment = (notes.get(key, (0, 0, 0)) for key in ("force", "moment"))
            return Load(notes.get("fixed", "fixed"), notes.get("loaded", "loaded"), force, moment, material)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    raise InputError(
        f"Nothing says what was solved in {name}. Give its wind, or its material and force, "
        f"in its field data, in conditions.csv, or under [conditions] in {FILE_NAME}."
    )


def _over_ground(wind: Wind, points: NDArray, height: Any, name: str) -> Wind:
    """The wind over a ground at this height along up. Wheels may sink into it a little."""
    if wind.up is None:
        raise InputError(f"{name} has a ground but no up. Give up_x, up_y and up_z.")
    heights = points @ wind.up / np.linalg.norm(wind.up) - number(height, f"ground of {name}")
    if heights.min() < -SUNK * np.ptp(heights):
        raise InputError(
            f"{name} reaches {-heights.min():.3g} m below its ground. Check `ground`, `up` and the unit."
        )
    return replace(wind, clearance=max(heights.min(), 0))


def _sources(mesh: pv.DataSet, settings: Settings, physics: str, name: str) -> dict[str, Source]:
    ours = [t.name for t in Task.standard(physics).targets] + ["von_mises"] * (physics == "load")
    present = {array.lower() for array in mesh.array_names}
    sources = {
        key.lower() if key.lower() in STANDARD else key: source for key, source in settings.fields.items()
    }
    sources = sources or {field: Source(array=[field]) for field in ours if field in present}
    if foreign := sources.keys() & STANDARD.keys() - set(ours):
        raise InputError(f"{min(foreign)} is no field of a {physics} case, which {name} is.")
    if not sources:
        raise InputError(
            f"{name} has the arrays {', '.join(mesh.array_names) or '(none)'}. "
            f'Say which to learn under [fields] in {FILE_NAME}, such as {ours[0]} = "NAME".'
        )
    return {
        field: source for field, source in sources.items() if field != "von_mises" or "stress" not in sources
    }


def _factor(name: str, source: Source, settings: Settings, condition: Condition, ours: bool) -> float:
    """What brings an array to Pa, with shear as the fluid's pull on the body."""

    def stated(setting: str, default: Any, question: str) -> Any:
        if (value := getattr(settings, setting)) is None and not ours:
            raise InputError(f"{question} Say so in {FILE_NAME}.")
        return default if value is None else value

    if name in ("stress", "von_mises"):
        return PASCALS[
            stated("stress_unit", "pa", 'Is stress in Pa (stress_unit = "Pa") or in another unit ("MPa")?')
        ]
    if not isinstance(condition, Wind) or name not in STANDARD:
        return 1.0
    ours = ours or [array.lower() for array in source.array] == [name]
    question = (
        f"Is {source.array[0]} divided by the density (kinematic = true), or in Pa (kinematic = false)?"
    )
    factor = condition.density if stated("kinematic", False, question) else 1.0
    question = (
        'Is the shear the pull on the body (shear_on = "body"), or on the fluid as in OpenFOAM ("fluid")?'
    )
    return -factor if name != "pressure" and stated("shear_on", "body", question) == "fluid" else factor


def _target(name: str, source: Source, values: NDArray, case: str) -> Target:
    known = name.lower() in TURBULENCE
    like, log = source.like or (name.lower() if known else None), known if source.log is None else source.log
    target = STANDARD.get(name) or Target(
        name, source.unit or TURBULENCE.get(like or "", ""), values.shape[1], like, log
    )
    allowed = (target.components,) if name in STANDARD else (1,) if log else (1, 3)
    if values.shape[1] not in allowed:
        raise InputError(
            f"In {case}, {name} has {values.shape[1]} component(s), not {' or '.join(map(str, allowed))}."
        )
    if target.log and (values < -1e-3 * np.abs(values).max()).any():
        raise InputError(f"In {case}, {name} has values below zero, so its logarithm cannot be learned.")
    return target


def _check_flow(problem: Problem, wind: Wind, arrays: dict[str, NDArray], name: str) -> None:
    """Catch a wrong speed, unit or sign, which would train a model that is quietly wrong."""
    if (
        "pressure" in arrays
        and not STAGNATION[0] < (peak := arrays["pressure"].max() / wind.dynamic_pressure) < STAGNATION[1]
    ):
        raise InputError(
            f"In {name} the pressure peaks at {peak:.3g} times the wind's dynamic pressure, not near 1. "
            "Check the wind, the density and `kinematic`, and that pressure is gauge and has no NaN."
        )
    if (shear := arrays.get("wall_shear_stress")) is not None:
        areas = problem.part.skin.point_areas
        if areas @ shear @ wind.velocity < -BACKFLOW * wind.speed * areas @ np.linalg.norm(shear, axis=1):
            raise InputError(
                f"In {name} the wall shear pulls against the wind. Check the wind's direction and `shear_on`."
            )

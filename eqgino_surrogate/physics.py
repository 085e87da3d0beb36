"""The one place that tells the kinds of physics apart."""

from pathlib import Path

import pyvista as pv

from .errors import InputError
from .geometry.part import Part, fingerprint, make_part
from .geometry.read import CAD_TYPES, Geometry, as_data_set, unit_of
from .load.condition import Load
from .load.problem import LoadProblem
from .problem import Fields, Problem
from .recent import Recent
from .wind.condition import Wind
from .wind.problem import WindProblem

Condition = Wind | Load
_parts: Recent[Part] = Recent(2)


def part_of(geometry: Geometry) -> tuple[pv.DataSet, Part]:
    """The user's data set and its tidy skin. The last few skins are kept."""
    mesh, name = as_data_set(geometry)
    cad_file = Path(name).expanduser().absolute() if name.lower().endswith(CAD_TYPES) else None
    return mesh, _parts.get((fingerprint(mesh), name), lambda: make_part(mesh, name, cad_file))


def pose(geometry: Geometry, condition: Condition, units: str | None) -> tuple[pv.DataSet, Problem]:
    """The user's data set, and the problem that the condition sets on it."""
    if not isinstance(condition, Condition):
        raise InputError(f"The condition must be a Wind or a Load, not {condition!r}.")
    mesh, part = part_of(geometry)
    unit = unit_of(mesh, units, part.name)
    if isinstance(condition, Wind):
        return mesh, WindProblem(part, unit, condition)
    return mesh, LoadProblem(mesh, part, unit, condition)


def solved(geometry: Geometry, units: str | None) -> tuple[pv.DataSet, Problem, Fields]:
    """A solved case: its data set, its problem and its dimensionless fields."""
    mesh, name = as_data_set(geometry)
    kinds: dict[str, type[Problem]] = {"wind": WindProblem, "youngs_modulus": LoadProblem}
    for sign, kind in kinds.items():
        if sign in mesh.field_data:
            return mesh, *kind.from_result(mesh, make_part(mesh, name), unit_of(mesh, units, name))
    raise InputError(
        f"{name} does not say what was solved: it lacks the field data `wind` or `youngs_modulus`."
    )

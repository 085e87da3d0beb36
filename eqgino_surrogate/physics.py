"""The one place that tells the kinds of physics apart."""

from pathlib import Path

import pyvista as pv

from .errors import InputError
from .formats.read import CAD_TYPES, Geometry, as_data_set, unit_of
from .geometry.part import Part, fingerprint, make_part
from .load.condition import Load
from .load.problem import LoadProblem
from .problem import Problem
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
    return mesh, problem_of(mesh, part, condition, unit_of(mesh, units, part.name))


def problem_of(mesh: pv.DataSet, part: Part, condition: Condition, unit: str) -> Problem:
    """The problem that a condition sets on a part."""
    return (
        WindProblem(part, unit, condition)
        if isinstance(condition, Wind)
        else LoadProblem(mesh, part, unit, condition)
    )

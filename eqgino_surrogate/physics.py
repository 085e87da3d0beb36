"""The one place that tells the kinds of physics apart."""

from typing import Any

import pyvista as pv

from .errors import InputError
from .geometry.part import fingerprint, make_part
from .geometry.read import Geometry, as_data_set, unit_of
from .problem import Fields, Problem
from .recent import Recent
from .wind.condition import Wind
from .wind.problem import WindProblem

Condition = Wind
_parts: Recent[Any] = Recent(2)


def pose(geometry: Geometry, condition: Condition, units: str | None) -> tuple[pv.DataSet, Problem]:
    """The user's data set, and the problem that the condition sets on it."""
    if not isinstance(condition, Condition):
        raise InputError(f"The condition must be a Wind, not {condition!r}.")
    mesh, name = as_data_set(geometry)
    part = _parts.get((fingerprint(mesh), name), lambda: make_part(mesh, name))
    return mesh, WindProblem(part, unit_of(mesh, units, name), condition)


def solved(geometry: Geometry, units: str | None) -> tuple[pv.DataSet, Problem, Fields]:
    """A solved case: its data set, its problem and its dimensionless fields."""
    mesh, name = as_data_set(geometry)
    if "wind" not in mesh.field_data:
        raise InputError(f"{name} does not say what was solved: it lacks the field data `wind` (m/s).")
    return mesh, *WindProblem.from_result(mesh, make_part(mesh, name), unit_of(mesh, units, name))

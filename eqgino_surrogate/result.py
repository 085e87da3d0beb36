"""Fields on the user's points, with the figures that sum them up."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv

from . import picture
from .errors import InputError
from .files import PICTURE_TYPES, RESULT_TYPES, PathLike, atomic, writable
from .geometry.quadrature import unit
from .geometry.read import UNIT_ARRAY, vtk_complaints
from .geometry.refine import refined
from .problem import Fields, Problem, Response

DETAIL = 0.04  # the longest side of a triangle in `Result.surface`, in radii of the body


class Result:
    """A prediction or a solution.

    `mesh` is a copy of the input, with the same points in the same order and new point arrays.
    `summary` holds plain numbers, lists and text. `solver_mesh` is CalculiX's own mesh with its fields.
    """

    def __init__(
        self,
        mesh: pv.DataSet,
        problem: Problem,
        response: Response,
        source: dict[str, Any],
        doubts: Sequence[str],
        solver_mesh: tuple[pv.DataSet, Fields] | None = None,
    ) -> None:
        self._problem, self._response = problem, response
        arrays = problem.arrays(response.at_points)
        figures = problem.summary(arrays, response)
        warnings = [*doubts, *figures.pop("warnings", ())]
        self.summary: dict[str, Any] = {
            "physics": problem.physics,
            **{name: np.asarray(value).tolist() for name, value in figures.items()},
            **source,
            "length_unit": problem.unit,
            "repairs": list(problem.part.repairs),
            "warnings": warnings,
        }
        if not problem.active.all():
            arrays["on_surface"] = problem.active.astype(np.uint8)
        self.mesh = self._filled(mesh.copy(), arrays)
        self.solver_mesh = solver_mesh and self._filled(solver_mesh[0], problem.arrays(solver_mesh[1]))

    def __repr__(self) -> str:
        return f"Result({self.mesh.n_points} points, {self.summary})"

    @cached_property
    def surface(self) -> pv.PolyData:
        """The fields on the skin with its large triangles cut, so that they show across flat faces."""
        problem = self._problem
        fine, _ = refined(problem.surface, DETAIL * problem.surface.radius)
        used = fine.point_areas > 0
        fields = self._response.field(fine.points[used], unit(fine.point_normals[used]))
        mesh = pv.PolyData.from_regular_faces(
            fine.points[used], (np.cumsum(used) - 1)[fine.triangles[fine.areas > 0]]
        )
        kept = fine.areas > 0
        for name, inside in problem.marks(fine.centroids[kept], fine.normals[kept]).items():
            mesh.cell_data[name] = inside.astype(np.uint8)
        return self._filled(mesh, problem.arrays(fields))

    def save(self, path: PathLike) -> None:
        """Write `mesh` as .vtp (of a volume mesh, its skin), .vtu or .vtk."""
        write_mesh(self.mesh, writable(path, RESULT_TYPES))

    def plot(self, field: str | None = None, **show: Any) -> None:
        """Show a field in a window. Other arguments go to PyVista's `Plotter.show`."""
        self._plotter(field, off_screen=None).show(**show)

    def screenshot(self, path: PathLike, field: str | None = None) -> None:
        """Draw a field, its legend and the arrow into a .png or .jpg file. It needs no display."""
        with atomic(writable(path, PICTURE_TYPES)) as scratch, vtk_complaints():
            self._plotter(field, off_screen=True).show(screenshot=scratch)

    def _plotter(self, field: str | None, off_screen: bool | None) -> pv.Plotter:
        field = field or self._problem.shown
        if field not in self.surface.point_data:
            raise InputError(
                f"The result has no field {field!r}. It has {', '.join(self.surface.point_data)}."
            )
        return picture.draw(self.surface, field, self._problem, self.summary, off_screen)

    def _filled(self, mesh: Any, arrays: dict[str, Any]) -> Any:
        for name, values in arrays.items():
            mesh.cell_data.pop(name, None)  # a cell array of the same name would hide the new one
            mesh.point_data.set_array(values, name)
        mesh.set_active_scalars(self._problem.shown, "point")
        # What the input said of an earlier solution no longer describes these fields.
        for name in ("force", "moment", "fidelity", "wind", "youngs_modulus"):
            mesh.field_data.pop(name, None)
        notes = {UNIT_ARRAY: [self._problem.unit], "summary": [json.dumps(self.summary)]}
        if solver := self.summary.get("solver"):
            notes["fidelity"] = [solver["fidelity"]]
        for name, values in (self._problem.conditions() | notes).items():
            mesh.field_data[name] = np.array(values)
        return mesh


def write_mesh(mesh: pv.DataSet, path: Path) -> None:
    """Write a data set as the type that the path's ending names, whole or not at all."""
    suffix, converted = path.suffix.lower(), mesh
    if suffix == ".vtp" and not isinstance(mesh, pv.PolyData):
        converted = mesh.extract_surface(algorithm="dataset_surface", pass_cellid=False)
    elif suffix == ".vtu":
        converted = mesh.cast_to_unstructured_grid()
    with atomic(path) as scratch, vtk_complaints() as complaints:
        converted.save(scratch)
        if complaints.error_events:  # VTK reports a full disk here, and returns as if all were well
            raise OSError(f"Could not write {path}. Is the disk full?")

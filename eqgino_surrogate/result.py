"""Fields on the user's points, with the figures that sum them up."""

from __future__ import annotations  # naming `pv.Plotter` would import all of the drawing code

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter, vtkXMLUnstructuredGridWriter

from . import picture
from .errors import InputError
from .files import PICTURE_TYPES, RESULT_TYPES, PathLike, atomic, writable
from .formats.deck import NOTES_ARRAY
from .formats.read import UNIT_ARRAY
from .formats.vtk import vtk_complaints
from .geometry.refine import detailed, is_coarse
from .judgement import Judgement
from .learning.sample import DOUBT
from .problem import Fields, Problem, Response
from .threads import one_blas_thread

XML_WRITERS = {".vtp": vtkXMLPolyDataWriter, ".vtu": vtkXMLUnstructuredGridWriter}


class Result:
    """A prediction or a solution.

    `mesh` is a copy of the input, with the same points in the same order and new point arrays.
    `summary` holds plain numbers, lists and text. `fields` names the new arrays, and `shown` the one
    to look at first. `solver_mesh` is CalculiX's own mesh with its fields.
    """

    def __init__(
        self,
        mesh: pv.DataSet,
        problem: Problem,
        response: Response,
        source: dict[str, Any],
        doubts: Sequence[str],
        solver_mesh: tuple[pv.DataSet, Fields] | None = None,
        judgement: Judgement | None = None,
    ) -> None:
        self._problem, self._response, self._judgement = problem, response, judgement
        arrays = self._arrays(response.at_points)
        self.summary = summary_of(mesh, problem, response, source, doubts, judgement, arrays)
        self.fields = list(arrays)
        self.shown = problem.shown if problem.shown in arrays else self.fields[0]
        if not problem.active.all():
            arrays["has_result"] = problem.active.astype(np.uint8)
        self.mesh = self._filled(_copy(mesh), arrays)
        self.solver_mesh = solver_mesh and self._filled(solver_mesh[0], self._arrays(solver_mesh[1]))

    def __repr__(self) -> str:
        return f"Result({self.mesh.n_points} points, {self.summary})"

    @property
    def headline(self) -> str:
        """The few figures that a picture shows."""
        return self._problem.headline(self.summary)

    @property
    def coarse(self) -> bool:
        """Whether the input's faces are so large that `surface` shows much that `mesh` cannot."""
        return is_coarse(self._problem.surface)

    @cached_property
    def surface(self) -> pv.PolyData:
        """The fields on the skin with its large triangles cut, so that they show across flat faces."""
        mesh, fields = self._response.remember(_on_surface)
        return self._filled(mesh.copy(deep=False), self._arrays(fields))

    @cached_property
    def marks(self) -> pv.PolyData:
        """What to draw with `mesh`. The cell array `mark` is 0 arrow, 1 fixed, 2 loaded and 3 ground."""
        problem = self._problem
        pieces = dict(enumerate([picture.pointer(problem), *(zone.lifted for zone in problem.zones)]))
        if problem.floor is not None:
            pieces[3] = picture.ground(problem)
        first, *rest = parts = [piece.triangulate() for piece in pieces.values()]
        marks = first.append_polydata(*rest)
        marks.clear_data()
        marks.cell_data.set_array(
            np.repeat(np.array(list(pieces), np.uint8), [part.n_cells for part in parts]), "mark"
        )
        return marks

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
        field = field or self.shown
        if field not in self.surface.point_data:
            raise InputError(
                f"The result has no field {field!r}. It has {', '.join(self.surface.point_data)}."
            )
        return picture.draw(self.surface, field, self._problem, self.summary, off_screen)

    def _arrays(self, fields: Fields) -> dict[str, Any]:
        arrays = self._problem.arrays(fields, self._response.targets)
        if self._judgement:
            arrays["uncertainty"] = self._judgement.local * fields[DOUBT][:, 0, 0]
        return arrays

    def _filled(self, mesh: Any, arrays: dict[str, Any]) -> Any:
        for name, values in arrays.items():
            mesh.cell_data.pop(name, None)  # a cell array of the same name would hide the new one
            mesh.point_data.set_array(values, name)
        mesh.set_active_scalars(self.shown, "point")
        # What the input said of an earlier solution no longer describes these fields.
        for name in ("force", "moment", "fidelity", "wind", "up", "clearance", "youngs_modulus"):
            mesh.field_data.pop(name, None)
        notes = {UNIT_ARRAY: [self._problem.unit], "summary": [json.dumps(self.summary)]}
        if solver := self.summary.get("solver"):
            notes["fidelity"] = [solver["fidelity"]]
        for name, values in (self._problem.conditions() | notes).items():
            mesh.field_data[name] = np.array(values)
        return mesh


def summary_of(
    mesh: pv.DataSet,
    problem: Problem,
    response: Response,
    source: dict[str, Any],
    doubts: Sequence[str],
    judgement: Judgement | None,
    arrays: dict[str, Any],
) -> dict[str, Any]:
    """The figures of an answer that has these arrays at the user's points, as plain numbers, lists and text."""
    figures = problem.summary(arrays, problem.arrays(response.over_surface[1], response.targets), response)
    warnings = [*doubts, *figures.pop("warnings", ())]
    figures = {name: np.asarray(value).tolist() for name, value in figures.items()}
    return {
        "physics": problem.physics,
        **figures,
        **source,
        **({"intervals": judgement.intervals(figures)} if judgement else {}),
        "length_unit": problem.unit,
        "field_units": {t.name: problem.unit if t.unit == "length" else t.unit for t in response.targets},
        "repairs": [*map(str, mesh.field_data.get(NOTES_ARRAY, ())), *problem.repairs],
        "warnings": warnings,
    }


def _copy(mesh: pv.DataSet) -> pv.DataSet:
    """A data set with points and arrays of its own. A surface's cells, which are most of its bytes, are shared."""
    if not isinstance(mesh, pv.PolyData):
        return mesh.copy()
    copy = mesh.copy(deep=False)
    copy.SetPoints(pv.vtk_points(mesh.points, deep=True))
    for data in ("GetPointData", "GetCellData", "GetFieldData"):
        getattr(copy, data)().DeepCopy(getattr(mesh, data)())
    return copy


@one_blas_thread
def _on_surface(response: Response) -> tuple[pv.PolyData, Fields]:
    problem = response.problem
    fine = detailed(problem.surface)
    mesh = fine.mesh()
    for name, zone in zip(("fixed", "loaded"), problem.zones, strict=False):
        mesh.cell_data.set_array(zone.triangles_of(fine).astype(np.uint8), name)
    return mesh, response.at_points if fine is problem.part.skin else response.field(
        fine.points, fine.point_normals
    )


def write_mesh(mesh: pv.DataSet, path: Path) -> None:
    """Write a data set as the type that the path's ending names, whole or not at all."""
    suffix, converted = path.suffix.lower(), mesh
    if suffix == ".vtp" and not isinstance(mesh, pv.PolyData):
        converted = mesh.extract_surface(algorithm="dataset_surface", pass_cellid=False)
    elif suffix == ".vtu":
        converted = mesh.cast_to_unstructured_grid()
    with atomic(path) as scratch, vtk_complaints() as complaints:
        if suffix == ".vtk":
            converted.save(scratch)
        else:  # raw and lightly packed: twice as quick as PyVista's way, and smaller
            writer = XML_WRITERS[suffix](
                file_name=str(scratch), compression_level=1, encode_appended_data=False
            )
            writer.SetHeaderTypeToUInt64()
            writer.SetInputData(converted)
            writer.Write()
        if complaints.error_events:  # VTK reports a full disk here, and returns as if all were well
            raise OSError(f"Could not write {path}. Is the disk full?")

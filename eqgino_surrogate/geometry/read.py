"""Open a CAD or mesh file as a PyVista data set."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyvista as pv

from ..errors import InputError
from ..files import PathLike, existing
from ..values import METRES, length_unit
from .cad import read_cad

CAD_TYPES = (".step", ".stp", ".iges", ".igs")
MESH_TYPES = (".stl", ".obj", ".ply", ".vtk", ".vtp", ".vtu", ".vts", ".vtr", ".vti", ".vtm", ".vtkhdf")
MESH_TYPES_IN_PIECES = (".pvtp", ".pvtu")
FILE_TYPES = (*CAD_TYPES, *MESH_TYPES, *MESH_TYPES_IN_PIECES)
UNIT_ARRAY = "length_unit"

Geometry = PathLike | pv.DataObject


def read(path: PathLike, units: str | None = None) -> pv.DataSet:
    """Read a file. A known length unit is in `field_data["length_unit"]`.

    STEP and IGES come as triangles in millimetres, with each one's CAD face in `face_id`.
    Blocks are joined into one data set.
    """
    path = existing(path)
    suffix = path.suffix.lower()
    if suffix not in FILE_TYPES:
        raise InputError(f"Cannot read {path}: the known types are {', '.join(FILE_TYPES)}.")
    if suffix in CAD_TYPES:
        mesh: pv.DataSet = read_cad(path)
        mesh.field_data[UNIT_ARRAY] = ["mm"]
    else:
        mesh = _read_mesh(path)
    if units is not None:
        mesh.field_data[UNIT_ARRAY] = [unit_of(mesh, units, str(path))]
    return mesh


def as_data_set(geometry: Geometry) -> tuple[pv.DataSet, str]:
    """The data set that a path or a VTK object stands for, and a name for it in messages."""
    if isinstance(geometry, str | Path) or hasattr(geometry, "__fspath__"):
        return read(geometry), str(geometry)  # type: ignore[arg-type]
    if not hasattr(geometry, "GetFieldData"):
        raise InputError(f"The geometry must be a path or a PyVista data set, not {type(geometry).__name__}.")
    return _joined(pv.wrap(geometry)), "The mesh"


def unit_of(mesh: pv.DataSet, units: str | None, name: str) -> str:
    """The mesh's length unit: its own, or the one given. They must not disagree."""
    own = length_unit(str(mesh.field_data[UNIT_ARRAY][0])) if UNIT_ARRAY in mesh.field_data else None
    if units is None:
        if own is None:
            size = " x ".join(f"{side:.4g}" for side in np.ptp(np.reshape(mesh.bounds, (3, 2)), axis=1))
            raise InputError(
                f"{name} does not state its length unit; it measures {size}. "
                f"Give units (--units in the shell): {', '.join(METRES)}."
            )
        return own
    if own not in (None, length_unit(units)):
        raise InputError(f"{name} carries its own unit and was read in {own}, not {units}. Leave units out.")
    return length_unit(units)


@contextmanager
def vtk_complaints() -> Iterator[pv.VtkErrorCatcher]:
    """Collect VTK's errors and warnings, which it would print and then carry on from."""
    with pv.vtk_verbosity("off"), pv.VtkErrorCatcher(send_to_logging=False) as catcher:
        yield catcher


def _read_mesh(path: Path) -> pv.DataSet:
    damaged = f"{path} is cut off, damaged or not a {path.suffix} file. Export or copy it again."
    try:
        with vtk_complaints() as complaints:
            mesh = pv.get_reader(path, force_ext=path.suffix.lower()).read()
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(damaged) from error
    if complaints.events:
        raise InputError(damaged)
    return _joined(mesh)


def _joined(mesh: pv.DataObject) -> pv.DataSet:
    if isinstance(mesh, pv.PartitionedDataSet):
        mesh = pv.MultiBlock(list(mesh))
    if isinstance(mesh, pv.MultiBlock):
        whole = mesh.combine(merge_points=False)
        whole.field_data.update(mesh.field_data)
        return whole
    if not isinstance(mesh, pv.DataSet):
        raise InputError(f"A {type(mesh).__name__} holds no geometry.")
    return mesh

"""Open a CAD or mesh file as a PyVista data set."""

import gc
import os
import tempfile
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyvista as pv

from ..errors import InputError
from ..files import PathLike, existing
from ..values import METRES, length_unit, size_of
from .abaqus import read_abaqus
from .cad import read_cad
from .frd import read_frd
from .gmsh import read_gmsh
from .limits import check_bytes, check_nesting, check_points
from .links import check_links
from .nastran import read_nastran
from .packed import PACKED_TYPES, unpack
from .vtk import SURFACE_TYPES, VTK_TYPES, read_vtk

CAD_TYPES = (".step", ".stp", ".iges", ".igs")
SCENE_TYPES = (".3mf", ".glb", ".gltf")
READERS = {
    **dict.fromkeys((*SURFACE_TYPES, *VTK_TYPES), read_vtk),
    **dict.fromkeys(CAD_TYPES, read_cad),
    **dict.fromkeys((".bdf", ".nas", ".fem", ".dat"), read_nastran),
    ".inp": read_abaqus,
    ".msh": read_gmsh,
    ".frd": read_frd,
}
FILE_TYPES = (*READERS, *SCENE_TYPES)
UNIT_ARRAY = "length_unit"

Geometry: TypeAlias = PathLike | pv.DataObject


def read(path: PathLike, units: str | None = None) -> pv.DataSet:
    """Read a file. A known length unit is in `field_data["length_unit"]`.

    STEP and IGES come as triangles in millimetres, with each one's CAD face in `face_id`.
    Blocks are joined into one data set. Named sets are arrays of ones and zeros.
    """
    path = existing(path)
    if path.suffix.lower() in PACKED_TYPES:
        with tempfile.TemporaryDirectory(prefix="eqgino-") as folder:
            inner = unpack(path, Path(folder), FILE_TYPES)
            try:
                return read(inner, units)
            except InputError as error:
                raise InputError(str(error).replace(str(inner), str(path))) from error
    mesh, own = _read(path)
    if own:
        mesh.field_data[UNIT_ARRAY] = [length_unit(own)]
    if units is not None:
        mesh.field_data[UNIT_ARRAY] = [unit_of(mesh, units, str(path))]
    return mesh


def _read(path: Path) -> tuple[pv.DataSet, str | None]:
    suffix = path.suffix.lower()
    if suffix not in FILE_TYPES:
        raise InputError(
            f"Cannot read {path}: the known types are {', '.join((*FILE_TYPES, *PACKED_TYPES))}."
        )
    check_bytes(path.stat().st_size, path)
    collecting = gc.isenabled()
    try:
        gc.disable()  # it would go through a deck's millions of lists again and again
        check_links(path)
        if suffix in SCENE_TYPES:
            from .scenes import read_scene  # trimesh is slow to import

            return read_scene(path)
        return joined(READERS[suffix](path), str(path)), "mm" if suffix in CAD_TYPES else None
    except InputError:
        raise
    except (ValueError, LookupError, ArithmeticError, RuntimeError, SyntaxError) as error:
        cause = str(error).rstrip(".") if type(error) is ValueError else "it is cut off or damaged"
        raise InputError(f"{path} cannot be read: {cause}. Export or copy it again.") from error
    finally:
        if collecting:
            gc.enable()


def as_data_set(geometry: Geometry) -> tuple[pv.DataSet, str]:
    """The data set that a path or a VTK object stands for, and a name for it in messages."""
    if isinstance(geometry, str | os.PathLike):
        return read(geometry), os.fspath(geometry)
    if not hasattr(geometry, "GetFieldData"):
        raise InputError(f"The geometry must be a path or a PyVista data set, not {type(geometry).__name__}.")
    return joined(pv.wrap(geometry), "The mesh"), "The mesh"


def unit_of(mesh: pv.DataSet, units: str | None, name: str) -> str:
    """The mesh's length unit: its own, or the one given. They must not disagree."""
    own = own_unit(mesh)
    if units is None:
        if own is None:
            raise InputError(
                f"{name} does not state its length unit; it measures {size_of(mesh.bounds)}. "
                f"Give units (--units in the shell): {', '.join(METRES)}."
            )
        return own
    if own not in (None, length_unit(units)):
        raise InputError(f"{name} carries its own unit and was read in {own}, not {units}. Leave units out.")
    return length_unit(units)


def own_unit(mesh: pv.DataSet) -> str | None:
    """The length unit that a data set carries."""
    return length_unit(str(mesh.field_data[UNIT_ARRAY][0])) if UNIT_ARRAY in mesh.field_data else None


def leaves(data: pv.DataObject, name: str, depth: int = 0) -> list[tuple[str, pv.DataSet]]:
    """The data sets in nested blocks, each with its own name."""
    check_nesting(depth, "The mesh")
    if isinstance(data, pv.PartitionedDataSet):
        return [(name, piece) for piece in data if piece is not None]
    if isinstance(data, pv.MultiBlock):
        blocks = [
            (data.get_block_name(i) or name, data[i]) for i in range(data.n_blocks) if data[i] is not None
        ]
        return [leaf for label, block in blocks for leaf in leaves(block, label, depth + 1)]
    if not isinstance(data, pv.DataSet):
        raise InputError(f"A {type(data).__name__} holds no geometry.")
    return [(name, data)]


def joined(data: pv.DataObject, name: str) -> pv.DataSet:
    """One data set. Each block's name marks its cells."""
    pieces = leaves(data, name)
    check_points(sum(piece.n_points for _, piece in pieces), name)
    if isinstance(data, pv.DataSet):
        return data
    if not any(piece.n_cells for _, piece in pieces):
        raise InputError(f"{name} has no faces or solid cells. Give a surface or a volume mesh.")
    whole = pv.MultiBlock([piece for _, piece in pieces]).combine(merge_points=False)
    owners = np.repeat([label for label, _ in pieces], [piece.n_cells for _, piece in pieces])
    for label in {label for label, _ in pieces} - set(whole.array_names):
        whole.cell_data.set_array((owners == label).astype(np.uint8), label)
    for source in (*(piece for _, piece in pieces), data):
        whole.field_data.update(source.field_data)
    return whole

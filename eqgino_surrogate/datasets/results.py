"""Open a solver's results as one data set with point arrays."""

from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pyvista as pv

from ..errors import InputError
from ..formats.read import joined, leaves, read
from ..formats.vtk import vtk_complaints
from ..load.elasticity import COLUMNS, ROWS

BLOCK_TYPES = (".case", ".encas", ".cgns", ".vtm")
RESULT_TYPES = (".vtp", ".vtu", ".vtk", ".pvtp", ".pvtu", ".frd", *BLOCK_TYPES)


def is_foam_case(path: Path) -> bool:
    """Whether a path is the folder of an OpenFOAM case."""
    return (path / "system" / "controlDict").is_file()


def open_result(path: Path, blocks: list[str]) -> pv.DataSet:
    """The last time step. Of a file in blocks: those named, which may hold wildcards, or its only one."""
    if not is_foam_case(path) and path.suffix.lower() not in BLOCK_TYPES:
        return read(path)
    with vtk_complaints() as complaints:
        if path.is_dir():
            reader = pv.OpenFOAMReader(path / "system" / "controlDict")
            reader.disable_patch_array("internalMesh")
        else:
            reader = pv.get_reader(path, force_ext=path.suffix.lower().replace(".encas", ".case"))
        if path.suffix.lower() == ".cgns":
            reader.load_boundary_patch = True
            reader.enable_all_bases()
        if times := getattr(reader, "time_values", None):
            reader.set_active_time_value(times[-1])
        data = reader.read()
    if complaints.error_events or data is None:
        raise InputError(f"{path} cannot be read: it is cut off, damaged, or lacks one of its files.")
    pieces = [(name.strip(), piece) for name, piece in leaves(data, path.stem) if piece.n_cells]
    chosen = [
        (name, piece)
        for name, piece in pieces
        if any(fnmatch(name.lower(), wanted.lower()) for wanted in blocks)
    ]
    if not chosen and (blocks or len(pieces) != 1):
        names = ", ".join(dict.fromkeys(name for name, _ in pieces)) or "none"
        raise InputError(
            f'{path} has the blocks {names}. Name those of the body in eqgino.toml: blocks = ["..."]'
        )
    # OpenFOAM's point values are borrowed from the cells behind the wall; its face values are its own.
    for _, piece in (chosen := chosen or pieces):
        for name in set(piece.point_data) & set(piece.cell_data):
            del piece.point_data[name]
    whole = joined(pv.MultiBlock([piece for _, piece in chosen]), str(path))
    whole.field_data.update(data.field_data)
    return whole


def point_array(mesh: pv.DataSet, name: str, source: str) -> np.ndarray:
    """`(n, components)` values of the point or cell array of this name, in any letter case."""
    names = [*mesh.point_data, *mesh.cell_data]
    found = [name] if name in names else list({key for key in names if key.lower() == name.lower()})
    if len(found) != 1:
        raise InputError(f"{source} has no array {name}; it has {', '.join(names) or 'none'}.")
    if found[0] not in mesh.point_data:
        bare = type(mesh)()
        bare.copy_structure(mesh)
        bare.cell_data[found[0]] = mesh.cell_data[found[0]]
        mesh = bare.cell_data_to_point_data()
    values = np.asarray(mesh.point_data[found[0]], float).reshape(mesh.n_points, -1)
    return values.reshape(-1, 3, 3)[:, ROWS, COLUMNS] if values.shape[1] == 9 else values


def mirrored(
    mesh: pv.DataSet, arrays: dict[str, np.ndarray], axis: int
) -> tuple[pv.DataSet, dict[str, np.ndarray]]:
    """A half model made whole, about the plane in which it is cut open."""
    rim = mesh.extract_feature_edges(
        feature_edges=False, manifold_edges=False, non_manifold_edges=False
    ).points
    ends = mesh.bounds[2 * axis : 2 * axis + 2]
    counts = [np.isclose(rim[:, axis], end, rtol=0, atol=1e-4 * mesh.length).sum() for end in ends]
    if max(counts) < 3:
        raise InputError(
            f"The surface is not cut open in a plane square to {'xyz'[axis]}, so it is no half model."
        )
    plane, half = ends[np.argmax(counts)], pv.UnstructuredGrid()
    half.copy_structure(mesh.cast_to_unstructured_grid())
    points = np.array(half.points, float)
    points[np.abs(points[:, axis] - plane) < 1e-4 * mesh.length, axis] = plane
    half.points, other, signs = points, half.copy(), np.where(np.arange(3) == axis, -1, 1)
    other.points = points * signs + 2 * plane * (signs < 0)
    whole = pv.MultiBlock([half, other]).combine(merge_points=False)
    return whole, {name: np.vstack([v, v * signs if v.shape[1] == 3 else v]) for name, v in arrays.items()}

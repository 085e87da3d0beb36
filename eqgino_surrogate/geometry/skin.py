"""The triangles of any data set's outer surface, on the data set's own points."""

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from .quadrature import enumerate_items

SOURCE = "source"


def skin(mesh: pv.DataSet) -> tuple[NDArray, NDArray]:
    """`(m, 3)` numbers of the mesh's points, and the `(m,)` number of each triangle's cell."""
    if isinstance(mesh, pv.PolyData) and not mesh.n_strips:
        triangles, polygons = _triangulate(mesh)
        return triangles, polygons + (mesh.n_verts + mesh.n_lines)
    bare = type(mesh)()
    bare.copy_structure(mesh)
    if isinstance(bare, pv.PolyData):
        bare = bare.cast_to_unstructured_grid()
    # VTK's own record of the points' sources is wrong for quadratic cells.
    bare.point_data[SOURCE] = np.arange(bare.n_points, dtype=float)
    bare.cell_data[SOURCE] = np.arange(bare.n_cells)
    outside = bare.extract_surface(algorithm="dataset_surface", pass_pointid=False, pass_cellid=False)
    if outside.n_cells == 0:
        return np.zeros((0, 3), int), np.zeros(0, int)
    outside = outside.triangulate() if outside.n_strips else outside
    triangles, cells = skin(outside)
    return np.rint(outside.point_data[SOURCE]).astype(int)[triangles], np.asarray(outside.cell_data[SOURCE])[
        cells
    ]


def cell_arrays(cells: pv.CellArray) -> tuple[NDArray, NDArray]:
    """The offsets and the connectivity of VTK cells, without a copy."""
    return pv.convert_array(cells.GetOffsetsArray()), pv.convert_array(cells.GetConnectivityArray())


def _triangulate(mesh: pv.PolyData) -> tuple[NDArray, NDArray]:
    """Fan out polygons from their first corner, which no change of pose alters."""
    offsets, corners = cell_arrays(mesh.GetPolys())
    sizes = np.diff(offsets)
    if (sizes == 3).all():
        return corners.reshape(-1, 3).astype(np.int32), np.arange(len(sizes), dtype=np.int32)
    polygon, place = enumerate_items((sizes - 2).clip(0))
    first = offsets[polygon]
    fan = corners[np.stack([first, first + place + 1, first + place + 2], 1)].astype(np.int64)

    a, b, c = np.asarray(mesh.points, float)[fan.T]
    normals = np.cross(b - a, c - a)
    whole = np.stack([np.bincount(polygon, part, len(sizes)) for part in normals.T], 1)[polygon]
    folded = np.unique(polygon[(normals * whole).sum(1) < -1e-3 * (whole**2).sum(1)])
    if len(folded) == 0:
        return fan, polygon
    # A fan would cover the notch of a concave polygon.
    concave = pv.PolyData.from_irregular_faces(
        mesh.points, [corners[offsets[i] : offsets[i + 1]] for i in folded]
    )
    concave.cell_data["polygon"] = folded
    cut, kept = concave.triangulate(), ~np.isin(polygon, folded)
    return np.vstack([fan[kept], cut.regular_faces]), np.r_[polygon[kept], cut.cell_data["polygon"]]

"""From a user's data set to a tidy surface that remembers the user's points."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyvista as pv
import xxhash
from numpy.typing import NDArray

from ..errors import InputError
from . import topology
from .bodies import cavities, fused
from .skin import cell_arrays, skin
from .surface import Surface
from .transfer import Locator

WELD_TOLERANCE = 1e-6  # of the diagonal: a few roundings of float32
MAX_HOLE_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Part:
    """A body, in the length unit of its file."""

    name: str
    skin: Surface  # on all of the user's points, in their order; some may belong to no triangle
    stand_in: NDArray  # (n,) for each point, the one at the same place that the triangles use
    cells: NDArray  # (m,) the user's cell that each triangle comes from
    shells: NDArray  # (m,) the connected surface that each triangle lies in
    hollow: NDArray  # (m,) whether a triangle lines a closed cavity
    in_cells: NDArray  # (n,) which points belong to a face or a solid cell
    cad_file: Path | None  # where the exact faces are
    closed: bool
    repairs: tuple[str, ...]

    @cached_property
    def outside(self) -> Surface:
        """What the air touches: no cavities, and bodies that overlap made one."""
        return fused(self.skin, self.shells, self.hollow, keep_cavities=False)

    @cached_property
    def solid(self) -> Surface:
        """The boundary of the material: `outside` and the cavities."""
        return fused(self.skin, self.shells, self.hollow, keep_cavities=True)

    def is_joined(self, surface: Surface) -> bool:
        """Whether `outside` or `solid` was made by joining bodies, and so has points of its own."""
        return surface.points is not self.skin.points

    @cached_property
    def locate(self) -> Locator:
        """Finds triangles of the skin."""
        return Locator(self.skin)

    @cached_property
    def normals(self) -> NDArray:
        """`(n, 3)` unit normals at the user's points; zero off the skin."""
        normals = self.skin.point_normals
        return normals[self.stand_in] if self.is_welded else normals

    @cached_property
    def is_welded(self) -> bool:
        """Whether any point stands in for another."""
        return not np.array_equal(self.stand_in, np.arange(len(self.stand_in)))

    @cached_property
    def exposed(self) -> NDArray:
        """`(n,)` which of the user's points lie on the skin, cavities apart."""
        triangles = self.skin.triangles
        return _used(triangles[~self.hollow] if self.hollow.any() else triangles, self.skin)[self.stand_in]


def _used(triangles: NDArray, skin: Surface) -> NDArray:
    """`(n,)` which of the skin's points are corners of these triangles."""
    if len(triangles) == len(skin.triangles) and skin.point_areas.all():
        return np.ones(len(skin.points), bool)
    used = np.zeros(len(skin.points), bool)
    used[triangles] = True
    return used


def make_part(mesh: pv.DataSet, name: str = "The mesh", cad_file: Path | None = None) -> Part:
    """Check a data set and tidy its skin."""
    points = np.array(mesh.points, dtype=float)
    if not np.isfinite(points).all():
        bad = np.flatnonzero(~np.isfinite(points).all(1))
        raise InputError(f"{name} has NaN or infinite coordinates, first at point {bad[0]}. Export it again.")
    for _, corners in _cell_lists(mesh):
        if len(corners) and not 0 <= corners.min() <= corners.max() < len(points):
            raise InputError(f"{name} has cells that use points which it lacks. It may be cut off.")
    triangles, cells = skin(mesh)
    if len(triangles) == 0:
        raise InputError(f"{name} has no faces or solid cells. Give a surface or a volume mesh.")

    stand_in, shells, repairs = np.arange(len(points)), None, []
    if not (closed := topology.is_tidy(triangles)):
        stand_in = topology.weld(
            points, triangles, WELD_TOLERANCE * np.ptp(points[triangles[:, 0]], axis=0).max()
        )
        kept = topology.distinct(stand_in[triangles])
        if dropped := len(triangles) - len(kept):
            repairs.append(f"left out {dropped} repeated or collapsed triangles")
        triangles, cells = stand_in[triangles[kept]], cells[kept]
        if not (closed := topology.is_tidy(triangles)):
            triangles, cells, shells = _untangled(points, triangles, cells, repairs)
            closed = topology.is_closed(triangles)

    surface = Surface(points, triangles)
    if not 0 < (area := surface.areas.sum()) < np.inf:
        raise InputError(f"{name} has no area: its faces have collapsed to lines or points.")
    if not closed:
        share = topology.hole_area(points, triangles) / area
        if share > MAX_HOLE_SHARE:
            raise InputError(
                f"{name} is an open surface that encloses no volume: its openings come to {share:.0%} of "
                "its area. Close it, mirror a half model, or give a sheet a thickness."
            )
        repairs.append(f"bridged openings of {share:.2%} of the area")

    shells = surface.shells if shells is None else shells
    volumes = np.bincount(shells, surface.volumes) if shells.any() else np.array([surface.volume])
    if np.abs(volumes).sum() < 1e-6 * area**1.5:
        raise InputError(f"{name} is flat and encloses no volume. Give it a thickness.")
    hollow = (
        cavities(Surface(points, topology.flipped(triangles, (volumes < 0)[shells])), shells)
        if shells.any()
        else np.zeros(1, bool)
    )
    if (wrong := (volumes < 0) != hollow).any():
        surface = Surface(points, topology.flipped(triangles, wrong[shells]))
    hollow = hollow[shells] if hollow.any() else np.zeros(len(shells), bool)
    in_cells = _used(triangles, surface) if _cell_lists(mesh) else np.ones(len(points), bool)
    if isinstance(mesh, pv.UnstructuredGrid):
        in_cells[_cell_lists(mesh)[0][1]] = True
    in_cells |= in_cells[stand_in]
    return Part(name, surface, stand_in, cells, shells, hollow, in_cells, cad_file, closed, tuple(repairs))


def _untangled(
    points: NDArray, triangles: NDArray, cells: NDArray, repairs: list[str]
) -> tuple[NDArray, NDArray, NDArray | None]:
    """Triangles wound alike and with no inner walls, their cells, and their shells if bodies share edges."""
    wound, shells = topology.rewind(triangles), topology.sheets(triangles)
    separate = topology.are_closed(wound, shells)
    if not separate and (outer := topology.outermost(points, triangles)).any() and not outer.all():
        repairs.append(f"left out {(~outer).sum()} triangles of inner walls")
        triangles, cells = triangles[outer], cells[outer]
        wound = topology.rewind(triangles)
    if (wound != triangles).any():
        repairs.append("made the winding of the triangles agree")
    return wound, cells, shells if separate else None


def fingerprint(mesh: pv.DataSet) -> bytes:
    """Equal for data sets with the same points and cells, whatever arrays they carry."""
    arrays = [mesh.points, getattr(mesh, "celltypes", ()), *(a for pair in _cell_lists(mesh) for a in pair)]
    digest = xxhash.xxh3_128(repr((type(mesh), getattr(mesh, "dimensions", None))).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def _cell_lists(mesh: pv.DataSet) -> list[tuple[NDArray, NDArray]]:
    if isinstance(mesh, pv.PolyData):
        return [
            cell_arrays(cells)
            for cells in (mesh.GetVerts(), mesh.GetLines(), mesh.GetPolys(), mesh.GetStrips())
        ]
    if isinstance(mesh, pv.UnstructuredGrid) and mesh.n_cells:
        return [cell_arrays(mesh.GetCells())]
    return []

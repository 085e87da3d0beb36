"""Parts of several shells: cavities, and bodies that overlap."""

import numpy as np
from manifold3d import Manifold, ManifoldError, Mesh64, OpType
from numpy.typing import NDArray

from .surface import Surface
from .topology import flipped


def cavities(surface: Surface, shells: NDArray) -> NDArray:
    """For each shell, all wound outwards, whether it lies wholly inside an odd number of others."""
    depth = np.zeros(shells.max() + 1, int)
    solids = _solids(surface, shells)
    boxes = np.array([solid.bounding_box() for solid in solids])
    for number, (solid, box) in enumerate(zip(solids, boxes, strict=True)):
        around = np.flatnonzero((boxes[:, :3] < box[:3]).all(1) & (boxes[:, 3:] > box[3:]).all(1))
        depth[number] = sum(not solid.is_empty() and (solid - solids[i]).is_empty() for i in around)
    return depth % 2 == 1


def fused(surface: Surface, shells: NDArray, hollow: NDArray, keep_cavities: bool) -> Surface:
    """The surface without what is buried where its shells overlap."""
    if shells.max() == 0:
        return surface
    plain = Surface(surface.points, surface.triangles[~hollow | keep_cavities])
    solids = _solids(Surface(surface.points, flipped(surface.triangles, hollow)), shells)
    if any(solid.is_empty() for solid in solids):  # a shell with holes has no inside to cut with
        return plain
    is_cavity = np.bincount(shells, hollow) > 0
    bodies = [solid for solid, cavity in zip(solids, is_cavity, strict=True) if not cavity]
    whole = Manifold.batch_boolean(bodies, OpType.Add)
    if whole.surface_area() > 0.9999 * surface.areas[~hollow].sum():
        return plain
    if keep_cavities:
        whole = Manifold.batch_boolean(
            [whole, *(solids[i] for i in np.flatnonzero(is_cavity))], OpType.Subtract
        )
    mesh = whole.to_mesh64()
    return Surface(np.array(mesh.vert_properties[:, :3]), np.array(mesh.tri_verts, np.int64))


def _solids(surface: Surface, shells: NDArray) -> list[Manifold]:
    """Each shell as a solid, which is empty if the shell is not closed."""
    solids = []
    for rows in np.split(np.argsort(shells, kind="stable"), np.cumsum(np.bincount(shells))[:-1]):
        used, triangles = np.unique(surface.triangles[rows], return_inverse=True)
        try:
            solids.append(Manifold(Mesh64(surface.points[used], triangles.astype(np.uint64))))
        except ManifoldError:
            solids.append(Manifold())
    return solids

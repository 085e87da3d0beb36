"""Lines that follow a vector field over a surface."""

import numpy as np
import pyvista as pv
from numpy.typing import NDArray
from scipy.spatial import KDTree

from .quadrature import unit
from .surface import Surface, lengths

STEPS, STEP, LIFT = 30, 0.012, 0.004  # lengths in radii of the body


def streamlines(mesh: pv.PolyData, vectors: NDArray, seeds: NDArray) -> pv.PolyData:
    """From `(k, 3)` seeds along `(n, 3)` vectors at the points of fine triangles, just above them."""
    surface = Surface(np.asarray(mesh.points, float), mesh.regular_faces)
    tree, normals = KDTree(surface.points), surface.point_normals
    places, path = seeds, []
    for _ in range(STEPS):
        gaps, near = tree.query(places, 4)
        weights = (1 / (gaps + 1e-3 * surface.radius))[..., None] ** 2
        normal, along, base = (
            (weights * values[near]).sum(1) / weights.sum(1) for values in (normals, vectors, surface.points)
        )
        normal = unit(normal)
        places = places - normal * ((places - base) * normal).sum(1, keepdims=True)
        path.append(places + LIFT * surface.radius * normal)
        on_body = lengths(places - base) < 4 * STEP * surface.radius
        places = places + STEP * surface.radius * unit(along) * on_body[:, None]
    lines = np.c_[np.full(len(seeds), STEPS), np.arange(STEPS * len(seeds)).reshape(-1, STEPS)]
    return pv.PolyData(np.stack(path, 1).reshape(-1, 3), lines=lines.ravel())

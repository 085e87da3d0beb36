"""Solids from which the families of generated shapes are put together."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pyvista as pv
from manifold3d import CrossSection, Manifold, Mesh64, OpType
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

SEGMENTS = 48


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """Draw a number that is as likely to fall in any octave between the two."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def union(*solids: Manifold) -> Manifold:
    """Join solids into one."""
    return Manifold.batch_boolean(list(solids), OpType.Add)


def ball(radii: ArrayLike) -> Manifold:
    """An ellipsoid round the origin, from one radius or three."""
    return Manifold.sphere(1.0, SEGMENTS).scale(tuple(np.broadcast_to(radii, 3)))


def rod(length: float, radius: float, top: float | None = None) -> Manifold:
    """A cylinder along z round the origin; a cone where the `top` radius differs."""
    return Manifold.cylinder(length, radius, radius if top is None else top, SEGMENTS, center=True)


def rounded_hull(corners: ArrayLike, radius: float) -> Manifold:
    """The convex hull of `(n, 3)` corners, grown by `radius` so that its edges are fillets."""
    offsets = to_mesh(Manifold.sphere(radius, 24)).points if radius > 0 else np.zeros((1, 3))
    return Manifold.hull_points((np.asarray(corners)[:, None] + offsets).reshape(-1, 3))


def block(size: ArrayLike, fillet: float = 0.0) -> Manifold:
    """A box round the origin. `fillet` runs from 0 (sharp) to 1 (half the shortest side)."""
    half = np.asarray(size) / 2
    radius = fillet * half.min()
    return rounded_hull(np.array(list(product((-1, 1), repeat=3))) * (half - radius), radius)


def polygon(points: ArrayLike) -> CrossSection:
    """The region inside `(n, 2)` points, in either winding."""
    return CrossSection.even_odd([np.asarray(points, dtype=float)])


def prism(section: CrossSection, length: float, taper: float = 1.0) -> Manifold:
    """A section drawn along z, centred on z = 0, that ends `taper` times its first size."""
    return Manifold.extrude(section, length, scale_top=(taper, taper)).translate((0, 0, -length / 2))


def tumbled(solid: Manifold, rng: Generator) -> Manifold:
    """The solid at a uniformly random orientation."""
    return solid.rotate(tuple(Rotation.random(rng=rng).as_euler("xyz", degrees=True)))


def level_set(distance: Callable[[NDArray], NDArray], half_size: ArrayLike) -> Manifold:
    """The solid where `distance((n, 3) points)` is negative, within a box round the origin."""
    half = np.broadcast_to(half_size, 3)
    grid = pv.ImageData(dimensions=(56, 56, 56), spacing=2 * half / 55, origin=-half)
    values = distance(np.asarray(grid.points)).reshape(grid.dimensions)
    closed = np.pad(values[1:-1, 1:-1, 1:-1], 1, constant_values=1.0)
    skin = grid.contour([0.0], -closed.ravel(), method="flying_edges")
    return Manifold(Mesh64(np.array(skin.points, float), np.array(skin.regular_faces, np.uint64)))


def to_mesh(solid: Manifold) -> pv.PolyData:
    """The solid's surface as triangles."""
    mesh = solid.to_mesh64()
    return pv.PolyData.from_regular_faces(
        np.array(mesh.vert_properties[:, :3]), np.array(mesh.tri_verts, dtype=np.int64)
    )

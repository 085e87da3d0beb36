"""A triangulated surface and the measures of it that no tessellation changes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyvista as pv
from numpy.typing import NDArray
from scipy.sparse import coo_array, csc_array
from scipy.sparse.csgraph import connected_components


def lengths(vectors: NDArray) -> NDArray:
    """The lengths of `(..., 3)` vectors; several times faster than `np.linalg.norm`."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def groups(count: int, first: NDArray, second: NDArray) -> NDArray:
    """Label `count` items so that those linked by the pairs share a label."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1]


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles wound so that their normals leave the body."""

    points: NDArray  # (n, 3) float64
    triangles: NDArray  # (m, 3) int

    @cached_property
    def sides(self) -> NDArray:
        """`(3, m, 3)` each triangle's sides; side `i` lies opposite corner `i`."""
        a, b, c = (self.points.take(corner, axis=0) for corner in self.triangles.T)
        sides = np.empty((3, *a.shape))
        for side, head, tail in zip(sides, (c, a, b), (b, c, a), strict=True):
            np.subtract(head, tail, out=side)
        return sides

    @cached_property
    def side_lengths(self) -> NDArray:
        """`(3, m)` the lengths of `sides`."""
        return lengths(self.sides)

    @cached_property
    def area_vectors(self) -> NDArray:
        """`(m, 3)` each triangle's normal times its area."""
        return np.cross(self.sides[0], self.sides[1]) / 2

    @cached_property
    def areas(self) -> NDArray:
        """`(m,)` each triangle's area."""
        return lengths(self.area_vectors)

    @cached_property
    def centroids(self) -> NDArray:
        """`(m, 3)` each triangle's centre."""
        return self.on_triangles(self.points)

    @cached_property
    def point_areas(self) -> NDArray:
        """`(n,)` weights that integrate a piecewise linear field exactly."""
        return np.bincount(self.triangles.ravel(), np.repeat(self.areas / 3, 3), len(self.points))

    @cached_property
    def normals(self) -> NDArray:
        """`(m, 3)` each triangle's unit normal; zero if it has no area."""
        return self.area_vectors / self.areas.clip(1e-300)[:, None]

    @cached_property
    def point_normals(self) -> NDArray:
        """`(n, 3)` sums of normals, weighted by angle so that cutting a face changes none."""
        squares = self.side_lengths**2
        angles = np.arctan2(4 * self.areas, squares.sum(0) - 2 * squares)
        # Three points in a line span a wide angle, but their normal is rounding noise.
        angles *= self.areas**2 / (self.areas**2 + squares.max(0) * (1e-5 * self.radius) ** 2 + 1e-300)
        columns = np.arange(0, angles.size + 1, 3)
        shape = len(self.points), len(self.triangles)
        return csc_array((angles.T.ravel(), self.triangles.ravel(), columns), shape) @ self.normals

    @cached_property
    def centre(self) -> NDArray:
        """`(3,)` the centroid of the area."""
        return self.point_areas @ self.points / self.areas.sum()

    @cached_property
    def volumes(self) -> NDArray:
        """`(m,)` the signed volume between each triangle and `centre`."""
        return np.einsum("ni,ni->n", self.centroids - self.centre, self.area_vectors) / 3

    @property
    def volume(self) -> float:
        """What the surface encloses."""
        return float(self.volumes.sum())

    @cached_property
    def shells(self) -> NDArray:
        """`(m,)` the number of the connected piece that each triangle lies in."""
        corners = self.triangles
        label = groups(len(self.points), corners[:, :2].ravel(), corners[:, 1:].ravel())[corners[:, 0]]
        return (np.cumsum(np.bincount(label) > 0) - 1)[label]

    @cached_property
    def radius(self) -> float:
        """The greatest distance from `centre`."""
        return float(lengths(self.points - self.centre)[self.point_areas > 0].max())

    @cached_property
    def covariance(self) -> NDArray:
        """`(3, 3)` the mean over the area of the offset from `centre` times itself, exactly."""
        corners, middles = self.points - self.centre, self.centroids - self.centre
        total = (corners.T * self.point_areas) @ corners + 3 * (middles.T * self.areas) @ middles
        return total / (4 * self.areas.sum())

    def on_triangles(self, values: NDArray) -> NDArray:
        """Each triangle's mean of `(n, ...)` point values."""
        a, b, c = (values.take(corner, axis=0) for corner in self.triangles.T)
        return (a + b + c) / 3

    def mesh(self) -> pv.PolyData:
        """The triangles for VTK, which may share memory with this surface."""
        return pv.PolyData.from_regular_faces(self.points, self.triangles)

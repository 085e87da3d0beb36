"""A triangulated surface and the measures of it that no tessellation changes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyvista as pv
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..threads import filled, in_blocks

T = TypeVar("T")


def lengths(vectors: NDArray) -> NDArray:
    """The lengths of `(..., 3)` vectors; several times faster than `np.linalg.norm`."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def groups(count: int, first: NDArray, second: NDArray) -> NDArray:
    """Label `count` items so that those linked by the pairs share a label."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1]


@dataclass(frozen=True, eq=False)
class Triangles:
    """Triangles wound so that their normals leave the body, and the measures of each."""

    points: NDArray  # (n, 3) float64
    triangles: NDArray  # (m, 3) int

    @cached_property
    def corners(self) -> NDArray:
        """`(3, 3, m)` each corner's coordinates."""
        return self.points.take(self.triangles.ravel(), 0).reshape(-1, 9).T.copy().reshape(3, 3, -1)

    @cached_property
    def sides(self) -> NDArray:
        """`(3, 3, m)` each triangle's sides; side `i` lies opposite corner `i`."""
        (a, b, c), sides = self.corners, np.empty_like(self.corners)
        for side, head, tail in zip(sides, (c, a, b), (b, c, a), strict=True):
            np.subtract(head, tail, out=side)
        return sides

    @cached_property
    def side_squares(self) -> NDArray:
        """`(3, m)` the squared lengths of `sides`."""
        return np.einsum("sim,sim->sm", self.sides, self.sides)

    @cached_property
    def side_lengths(self) -> NDArray:
        """`(3, m)` the lengths of `sides`."""
        return np.sqrt(self.side_squares)

    @cached_property
    def area_vectors(self) -> NDArray:
        """`(m, 3)` each triangle's normal times its area."""
        (a, b, _), vectors = self.sides, np.empty_like(self.sides[0])
        for row, i, j in zip(vectors, (1, 2, 0), (2, 0, 1), strict=True):
            np.multiply(a[i], b[j], out=row)
            row -= a[j] * b[i]
        vectors /= 2
        return vectors.T

    @cached_property
    def areas(self) -> NDArray:
        """`(m,)` each triangle's area."""
        return lengths(self.area_vectors)

    @cached_property
    def centroids(self) -> NDArray:
        """`(m, 3)` each triangle's centre."""
        return self.corners.mean(0).T

    @cached_property
    def normals(self) -> NDArray:
        """`(m, 3)` each triangle's unit normal; zero if it has no area."""
        return self.area_vectors / self.areas.clip(1e-300)[:, None]


@dataclass(frozen=True, eq=False)
class Surface(Triangles):
    """The measures of a whole surface are summed block by block, so that a large one takes little memory."""

    def over_blocks(self, work: Callable[[Triangles], T]) -> Iterator[tuple[slice, T]]:
        """Each block's rows, and `work` of its triangles."""
        return in_blocks(
            lambda rows: (rows, work(Triangles(self.points, self.triangles[rows]))), len(self.triangles)
        )

    @cached_property
    def _sizes(self) -> tuple[NDArray, NDArray]:
        areas, at_points = np.empty(len(self.triangles)), np.zeros(len(self.points))
        for rows, own in self.over_blocks(lambda block: block.areas):
            areas[rows] = own
            np.add.at(at_points, self.triangles[rows].T.ravel(), np.tile(own / 3, 3))
        return areas, at_points

    @cached_property
    def areas(self) -> NDArray:
        return self._sizes[0]

    @property
    def point_areas(self) -> NDArray:
        """`(n,)` weights that integrate a piecewise linear field exactly."""
        return self._sizes[1]

    @cached_property
    def longest_sides(self) -> NDArray:
        """`(m,)` the length of each triangle's longest side."""
        return np.concatenate(
            [
                sides
                for _, sides in self.over_blocks(lambda b: np.sqrt(b.side_squares.max(0), dtype=np.float32))
            ]
        )

    @cached_property
    def centre(self) -> NDArray:
        """`(3,)` the centroid of the area."""
        return self.point_areas @ self.points / self.areas.sum()

    @cached_property
    def radius(self) -> float:
        """The greatest distance from `centre`."""
        centre, used = self.centre, self.point_areas > 0

        def reach(rows: slice) -> float:
            return lengths(self.offsets(rows, centre)).max(where=used[rows], initial=0)

        return float(max(in_blocks(reach, len(used))))

    def offsets(self, rows: Any, origin: NDArray) -> NDArray:
        """`(k, 3)` some points less `origin`, laid out coordinate by coordinate, which NumPy is quick on."""
        return np.subtract(self.points[rows], origin, order="F")

    @cached_property
    def _moments(self) -> tuple[NDArray, NDArray, NDArray]:
        centre, noise = self.centre, (1e-5 * self.radius) ** 2

        def measure(block: Triangles) -> tuple[Any, ...]:
            areas, squares, corners = block.areas, block.side_squares, block.corners - centre[:, None]
            middles = corners.sum(0)
            second = sum((offsets * areas) @ offsets.T for offsets in (*corners, middles)) / 12
            angles = np.arctan2(4 * areas, squares.sum(0) - 2 * squares)
            # Three points in a line span a wide angle, but their normal is rounding noise.
            angles *= areas / (areas**2 + squares.max(0) * noise + 1e-300)
            volumes = np.einsum("im,mi->m", middles, block.area_vectors) / 9
            shares = (block.area_vectors.T[:, None] * angles).reshape(3, -1)
            return volumes, second, block.triangles.T.astype(np.intp).ravel(), shares

        volumes, total, normals = (
            np.empty(len(self.triangles)),
            np.zeros((3, 3)),
            np.zeros((3, len(self.points))),
        )
        for rows, (own, second, corners, shares) in self.over_blocks(measure):
            volumes[rows] = own
            total += second
            for normal, share in zip(normals, shares, strict=True):
                np.add.at(normal, corners, share)
        normals /= lengths(normals.T).clip(1e-300)
        return volumes, total / self.areas.sum(), normals.T

    @property
    def volumes(self) -> NDArray:
        """`(m,)` the signed volume between each triangle and `centre`."""
        return self._moments[0]

    @property
    def volume(self) -> float:
        """What the surface encloses."""
        return float(self.volumes.sum())

    @property
    def covariance(self) -> NDArray:
        """`(3, 3)` the mean over the area of the offset from `centre` times itself, exactly."""
        return self._moments[1]

    @property
    def point_normals(self) -> NDArray:
        """`(n, 3)` unit normals, or zero. Faces are weighted by angle, so that cutting one changes none."""
        return self._moments[2]

    @cached_property
    def shells(self) -> NDArray:
        """`(m,)` the number of the connected piece that each triangle lies in.

        Each point first follows its lowest neighbour down to a root, which leaves few links to search.
        """
        corners, roots = self.triangles.T, np.arange(len(self.points), dtype=self.triangles.dtype)
        for block in in_blocks(lambda rows: corners[:, rows].copy(), len(self.triangles)):
            np.minimum.at(roots, block.ravel(), np.tile(block.min(0), 3))
        while not np.array_equal(roots, further := roots.take(roots)):
            roots = further
        ranks = np.cumsum(roots == np.arange(len(roots)), dtype=np.int32) - 1
        roots = ranks.take(roots)

        def links(rows: slice) -> NDArray:
            a, b, c = ends = roots.take(corners[:, rows])
            return ends[:, (a != b) | (b != c)]

        ends = np.hstack(list(in_blocks(links, len(self.triangles))))
        label = groups(ranks[-1] + 1, ends[:2].ravel(), ends[1:].ravel()).take(roots)
        shells = filled(np.empty(len(self.triangles), np.int32), lambda rows: label.take(corners[0, rows]))
        used = np.zeros(len(label), bool)
        used[shells] = True
        return shells if used[: label.max() + 1].all() else (np.cumsum(used, dtype=np.int32) - 1)[shells]

    def on_triangles(self, values: NDArray) -> NDArray:
        """Each triangle's mean of `(n, ...)` point values."""
        a, b, c = (values.take(corner, axis=0) for corner in self.triangles.T)
        return (a + b + c) / 3

    def mesh(self) -> pv.PolyData:
        """The triangles for VTK, which may share memory with this surface."""
        return pv.PolyData.from_regular_faces(self.points, self.triangles)

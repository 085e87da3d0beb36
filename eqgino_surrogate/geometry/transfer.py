"""Carry values from one tessellation of a body to points of another."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from .quadrature import split
from .surface import Surface, Triangles, lengths

CANDIDATES = 6
CHUNK = 50_000


class Locator:
    """Finds the nearest triangle that faces the same way, so that thin walls keep two sides."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        size = 0.02 * surface.radius
        blocks = [
            (cut.points, own + rows.start)
            for rows, (cut, own) in surface.over_blocks(lambda b: split(b, size))
        ]
        points, self.owners = map(np.concatenate, zip(*blocks, strict=True))
        self.tree = KDTree(points, balanced_tree=False, compact_nodes=False)

    def __call__(self, points: NDArray, normals: NDArray) -> tuple[NDArray, NDArray]:
        """For `(n, 3)` points with these normals: `(n,)` triangles, and `(n, 3)` weights of their corners."""
        starts = range(0, max(len(points), 1), CHUNK)
        found = [self._locate(points[i : i + CHUNK], normals[i : i + CHUNK]) for i in starts]
        triangles, weights = map(np.concatenate, zip(*found, strict=True))
        return triangles, weights

    def _locate(self, points: NDArray, normals: NDArray) -> tuple[NDArray, NDArray]:
        surface = self.surface
        near = self.owners[self.tree.query(points, CANDIDATES)[1]]
        corners = surface.points[surface.triangles[near]] - points[:, None, None]
        facing = Triangles(surface.points, surface.triangles[near.ravel()]).normals.reshape(*near.shape, 3)
        spans = np.cross(np.roll(corners, -1, 2), np.roll(corners, -2, 2))
        weights = np.einsum("nkci,nki->nkc", spans, facing).clip(1e-300)
        weights /= weights.sum(2, keepdims=True)
        gaps = lengths(np.einsum("nkc,nkci->nki", weights, corners))
        opposed = -np.einsum("nki,ni->nk", facing, normals).clip(max=0)
        best = np.arange(len(points)), (gaps + 0.05 * surface.radius * opposed).argmin(1)
        return near[best], weights[best]


class Transfer:
    """Interpolates point values of a surface."""

    def __init__(self, surface: Surface, values: dict[str, NDArray]) -> None:
        self.locate, self.values = Locator(surface), values

    def __call__(self, points: NDArray, normals: NDArray) -> dict[str, NDArray]:
        """The `(n, ...)` values at `(n, 3)` points with these normals."""
        triangles, weights = self.locate(points, normals)
        corners, weights = self.locate.surface.triangles[triangles], weights.astype(np.float32)
        return {
            name: np.einsum("nk,nk...->n...", weights, np.asarray(values, np.float32)[corners])
            for name, values in self.values.items()
        }

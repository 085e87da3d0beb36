"""Cut large triangles, or thin out small ones, so that a field can be drawn or stored on them."""

import numpy as np
from numpy.typing import NDArray

from ..recent import Recent
from ..threads import in_blocks
from .quadrature import ranks
from .surface import Surface, lengths
from .topology import edges

MAX_TRIANGLES = 400_000
DETAIL = 0.04  # the longest side of a triangle that is drawn, in radii of the body
FINE_ENOUGH = 0.9  # of the area
_detailed: Recent[Surface] = Recent(3)


def is_coarse(surface: Surface) -> bool:
    """Whether much of the area lies in triangles too large for their corners to show a field."""
    limit = 1.5 * DETAIL * surface.radius
    return bool(surface.areas @ (surface.longest_sides < limit) < FINE_ENOUGH * surface.areas.sum())


def detailed(surface: Surface) -> Surface:
    """A surface on whose points a field shows across flat faces: itself, if it is fine enough and tidy."""

    def make() -> Surface:
        fine = refined(surface, DETAIL * surface.radius)[0] if is_coarse(surface) else surface
        if (used := fine.point_areas > 0).all() and fine.areas.all():
            return fine
        return Surface(fine.points[used], (np.cumsum(used) - 1)[fine.triangles[fine.areas > 0]])

    return _detailed.get(surface, make)


def refined(surface: Surface, size: float) -> tuple[Surface, NDArray]:
    """The surface with no side longer than `size`, and the triangle that each new one lies in.

    Each round halves the longest side of every large triangle, in all the triangles that share it,
    so no cracks open. It stops early at `MAX_TRIANGLES`.
    """
    points, triangles, parents = surface.points, surface.triangles, np.arange(len(surface.triangles))
    while len(triangles) < MAX_TRIANGLES:
        sides = lengths(points[triangles] - points[triangles[:, (1, 2, 0)]])
        large = np.flatnonzero(sides.max(1) > size)
        if len(large) == 0:
            break
        cuts = np.unique(
            edges(triangles[large])[0].reshape(-1, 3)[np.arange(len(large)), sides[large].argmax(1)]
        )
        first_new = len(points)
        points = np.vstack([points, (points[cuts >> 32] + points[cuts & 0xFFFFFFFF]) / 2])
        for _ in range(3):
            keys = edges(triangles)[0].reshape(-1, 3)
            places = np.searchsorted(cuts, keys).clip(max=len(cuts) - 1)
            marked = cuts[places] == keys
            rows = np.flatnonzero(marked.any(1))
            old = triangles[rows]
            side = (lengths(points[old] - points[old[:, (1, 2, 0)]]) * marked[rows]).argmax(1)
            a, b, c = (triangles[rows, (side + step) % 3] for step in range(3))
            middle = first_new + places[rows, side]
            triangles = np.vstack([triangles, np.c_[middle, b, c]])
            triangles[rows] = np.c_[a, middle, c]
            parents = np.r_[parents, parents[rows]]
    return Surface(points, triangles), parents


def thinned(points: NDArray, triangles: NDArray, area: float, most: int) -> tuple[NDArray, NDArray]:
    """For a picture of about `most` triangles: the rows of the points to keep, and triangles on those."""
    if len(triangles) <= most:
        return np.arange(len(points)), triangles
    cells = np.floor(np.subtract(points, points[0], order="F") / np.sqrt(3 * area / most)) @ (
        1,
        2.0**12,
        2.0**24,
    )
    merged = ranks(cells.astype(np.int64))
    rows = np.empty(merged.max() + 1, int)
    rows[merged] = np.arange(len(merged))

    def kept(block: slice) -> NDArray:
        a, b, c = (corners := merged.take(triangles[block])).T
        return corners[(a != b) & (b != c) & (c != a)]

    return rows, np.concatenate(list(in_blocks(kept, len(triangles))))

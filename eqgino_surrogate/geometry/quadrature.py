"""Points that integrate over a surface by area, however it is cut into triangles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..recent import Recent
from .frame import Frame, own_frame
from .surface import Surface, Triangles, lengths

# Thresholds here are odd numbers, which regular meshes do not land on. A rounding error at a
# threshold would otherwise move a whole face at once, and the result would depend on the pose.
EDGE_BIAS = np.array([1.0, 1.0013, 1.0029])
NORMAL_STEP = 0.7663
DENSE = 30_000  # triangles, above which joining them saves more than it costs
MAX_PATCHES = 150_000
_joined: Recent["Patches"] = Recent(2)


@dataclass(frozen=True)
class Patches:
    """Small pieces of a surface."""

    points: NDArray  # (n, 3) centroids
    normals: NDArray  # (n, 3) mean normals; a little shorter than 1 where a piece is curved
    areas: NDArray  # (n,)

    def in_frame(self, frame: Frame) -> "Patches":
        """The same patches in the unit ball."""
        return Patches(
            frame.to_local(self.points), (frame.axes @ self.normals.T).T, self.areas / frame.radius**2
        )

    def in_world(self, frame: Frame) -> "Patches":
        """The inverse of `in_frame`."""
        return Patches(frame.to_world(self.points), self.normals @ frame.axes, self.areas * frame.radius**2)


def cover(surface: Surface, size: float, frame: Frame) -> Patches:
    """A bounded number of patches in the frame, at most about `size` radii across.

    Those of a dense mesh are joined once, in the body's own frame, and serve every wind and load.
    """
    if len(surface.triangles) <= DENSE:
        patches = split(surface, size * frame.radius)[0].in_frame(frame)
        return merge(patches, size / 2) if len(patches.areas) > MAX_PATCHES else patches

    def join() -> Patches:
        own, cell = own_frame(surface), 0.7613 * size
        blocks = surface.over_blocks(
            lambda block: merge(split(block, size * own.radius)[0].in_frame(own), cell)
        )
        columns = zip(*(vars(patches).values() for _, patches in blocks), strict=True)
        return merge(Patches(*map(np.concatenate, columns)), cell).in_world(own)

    return _joined.get((surface, size), join).in_frame(frame)


def split(surface: Triangles, size: float) -> tuple[Patches, NDArray]:
    """Cut the triangles into patches at most about `size` across; also each patch's triangle.

    Rows run parallel to a triangle's shortest side, so a sliver costs its length, not its square.
    """
    large = surface.side_squares.max(0) > size**2
    if not large.any() and surface.areas.all():
        return Patches(surface.centroids, surface.normals, surface.areas), np.arange(len(large))
    small, large = np.flatnonzero(~large & (surface.areas > 0)), np.flatnonzero(large & (surface.areas > 0))
    sides = surface.side_lengths[:, large].T
    apex = (sides * EDGE_BIAS).argmin(1)
    corners = surface.triangles[large[:, None], (apex[:, None] + np.arange(3)) % 3]
    tip, left, right = surface.points[corners].transpose(1, 0, 2)

    rows = np.ceil(sides.max(1) / size).astype(int)
    owner, row = enumerate_items(rows)
    share = (2 * row + 1) / rows[owner] ** 2
    depth = (2 * row * (row + 1) + 2 / 3) / (2 * row + 1) / rows[owner]  # of the row's centroid
    columns = np.ceil(sides.min(1)[owner] * depth / size).astype(int).clip(1)
    strip, column = enumerate_items(columns)
    start = tip[owner] + depth[:, None] * (left - tip)[owner]
    step = (depth / columns)[:, None] * (right - left)[owner]
    points = start.take(strip, 0) + (column + 0.5)[:, None] * step.take(strip, 0)
    areas = (surface.areas[large[owner]] * share / columns)[strip]

    triangles = np.r_[small, large[owner[strip]]]
    points = np.concatenate([surface.centroids.take(small, 0), points])
    return Patches(points, surface.normals.take(triangles, 0), np.r_[surface.areas[small], areas]), triangles


def merge(patches: Patches, size: float) -> Patches:
    """Join patches in the unit ball that share a cell `size` wide and face the same way."""
    steps = 27 * (2 * int(1 / size) + 5.0) ** np.arange(3)
    keys = np.rint(patches.points / size) @ steps + np.rint(patches.normals / NORMAL_STEP) @ 3.0 ** np.arange(
        3
    )
    keys = ranks(keys.astype(np.int64))
    areas = np.bincount(keys, patches.areas)

    def mean(vectors: NDArray) -> NDArray:
        return np.stack([np.bincount(keys, part * patches.areas) / areas for part in vectors.T], 1)

    return Patches(mean(patches.points), mean(patches.normals), areas)


def unit(vectors: NDArray) -> NDArray:
    """`(n, 3)` vectors scaled to length 1. Zero vectors stay zero."""
    return vectors / lengths(vectors).clip(1e-30)[:, None]


def enumerate_items(counts: NDArray) -> tuple[NDArray, NDArray]:
    """For `counts[i]` items in each group `i`: every item's group, and its place in the group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def ranks(keys: NDArray) -> NDArray:
    """Number the distinct integers from zero. Sorting them with their rows attached beats `np.unique`."""
    bits = len(keys).bit_length()
    tagged, numbers = np.sort(keys << bits | np.arange(len(keys))), np.empty(len(keys), np.intp)
    ordered = tagged >> bits
    numbers[tagged & (1 << bits) - 1] = np.cumsum(np.diff(ordered, prepend=ordered[:1]) != 0)
    return numbers

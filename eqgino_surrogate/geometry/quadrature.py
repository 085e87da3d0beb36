"""Points that integrate over a surface by area, however it is cut into triangles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .frame import Frame
from .surface import Surface, lengths

# Thresholds here are odd numbers, which regular meshes do not land on. A rounding error at a
# threshold would otherwise move a whole face at once, and the result would depend on the pose.
EDGE_BIAS = np.array([1.0, 1.0013, 1.0029])
NORMAL_STEP = 0.7663


@dataclass(frozen=True)
class Patches:
    """Small pieces of a surface."""

    points: NDArray  # (n, 3) centroids
    normals: NDArray  # (n, 3) mean normals; a little shorter than 1 where a piece is curved
    areas: NDArray  # (n,)

    def in_frame(self, frame: Frame) -> "Patches":
        """The same patches in the unit ball."""
        return Patches(frame.to_local(self.points), self.normals @ frame.axes.T, self.areas / frame.radius**2)


def split(surface: Surface, size: float) -> tuple[Patches, NDArray]:
    """Cut the triangles into patches at most about `size` across; also each patch's triangle.

    Rows run parallel to a triangle's shortest side, so a sliver costs its length, not its square.
    """
    large = surface.side_lengths.max(0) > size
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
    reach = int(1 / size) + 2
    cells = np.rint(patches.points / size) @ (2 * reach + 1.0) ** np.arange(3)
    facing = np.rint(patches.normals / NORMAL_STEP) @ 3.0 ** np.arange(3)
    cells = (cells - cells.min()).astype(int)
    keys = _ranks(_ranks(cells) * 27 + facing.astype(int) + 13)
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


def _ranks(keys: NDArray) -> NDArray:
    """Number the distinct small integers from zero, without sorting."""
    used = np.zeros(keys.max() + 1, bool)
    used[keys] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[keys]

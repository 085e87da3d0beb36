"""Look through a surface along one axis: the area of its shadow, and where rays cross it."""

import numpy as np
from numpy.typing import NDArray

from ..threads import BLOCK, filled, in_blocks
from .quadrature import enumerate_items
from .surface import Surface

SCAN_LINES = 512
ROLL = 0.5597  # its tangent is near 5/8 but not rational, so no ray runs exactly along a symmetric edge


def scan(across: NDArray, height: NDArray) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Cut flat triangles, given by their corners' `(3, m)` coordinates, at every whole height.

    Returns each cut's triangle, height, start and end.
    """
    first = np.ceil(height.min(0)).astype(int)
    triangle, place = enumerate_items(np.ceil(height.max(0)).astype(int) - first)
    line = first[triangle] + place
    above, across = height[:, triangle] - line, across[:, triangle]
    next_above, next_across = np.roll(above, 1, 0), np.roll(across, 1, 0)
    crosses = (above > 0) != (next_above > 0)
    at = across + (next_across - across) * above / np.where(crosses, above - next_above, 1)
    return (
        triangle,
        line,
        np.where(crosses, at, across.max(0)).min(0),
        np.where(crosses, at, across.min(0)).max(0),
    )


def projected_area(surface: Surface, axes: NDArray, closed: bool = False) -> float:
    """The area covered along the first of `(3, 3)` axes. Each line across the shadow is measured exactly.

    The sides of the triangles that face forwards cancel but for their outline, and the shadow is where
    that winds round. On a `closed` surface only points that also touch a backward triangle can be on it.
    """
    count, centre = len(surface.points), surface.centre
    seen = filled(np.empty((count, 2)), lambda rows: surface.offsets(rows, centre) @ axes[1:].T).view(
        complex
    )[:, 0]

    def facing(rows: slice) -> tuple[NDArray, NDArray]:
        corners = surface.triangles[rows].T.astype(np.intp, order="C")
        a, b, c = seen.take(corners)
        return corners, ((b - a).conj() * (c - a)).imag < 0

    behind, fronts = np.full(count, not closed), []
    for corners, front in in_blocks(facing, len(surface.triangles)):
        behind[corners.compress(~front, 1)] = True
        fronts.append(front)

    def outline(rows: slice) -> NDArray:
        a, b, c = corners = surface.triangles[rows].compress(fronts[rows.start // BLOCK], 0).T
        on = behind.take(corners)
        return np.hstack(
            [np.array(side).compress(on[i] & on[i - 2], 1) for i, side in enumerate(((a, b), (b, c), (c, a)))]
        )

    ends = seen[np.hstack(list(in_blocks(outline, len(surface.triangles))))]
    step = np.ptp(ends.imag) / SCAN_LINES
    across, height = ends.real, (ends.imag - ends.imag.min()) / step - 0.5
    first, last = np.ceil(np.sort(height, 0)).astype(int)
    side, place = enumerate_items(last - first)
    line, rise = first[side] + place, (height[1] - height[0])[side]
    at = across[0, side] + (across[1] - across[0])[side] * (line - height[0, side]) / rise
    order = np.argsort(at + line * 2 * np.ptp(across))  # laid end to end, the lines are one axis
    return float(step * np.diff(at[order]) @ (np.cumsum(np.sign(rise[order]))[:-1] != 0))


def crossings(points: NDArray, triangles: NDArray, spacing: float) -> tuple[NDArray, NDArray]:
    """Runs of rays along x, `spacing` apart, through a solid: `(n, 3)` entries and `(n,)` x of the exits.

    The rays' grid is turned about x, so that a wall square to y or z is not rounded to whole rays.
    A ray that slips through a hole in the surface is left out.
    """
    turn = np.array([[np.cos(ROLL), np.sin(ROLL)], [-np.sin(ROLL), np.cos(ROLL)]]) / spacing
    seen = turn @ points[:, 1:].T - 0.5
    cells = np.ceil(seen).astype(np.int32)

    def reached(rows: slice) -> NDArray:  # most triangles of a dense mesh lie between the rays
        a, b, c = (cells.take(corner, 1) for corner in triangles[rows].T)
        return triangles[rows][((a != b) | (b != c)).all(0)]

    triangles = np.concatenate(list(in_blocks(reached, len(triangles))))
    u, v = seen[:, triangles.T]
    triangle, line, starts, ends = scan(u, v)
    first = np.ceil(starts).astype(int)
    cut, place = enumerate_items((np.ceil(ends).astype(int) - first).clip(0))
    triangle, ray = triangle[cut], np.array([first[cut] + place, line[cut]])
    u, v = u[:, triangle] - ray[0], v[:, triangle] - ray[1]
    weights = np.roll(u, -1, 0) * np.roll(v, 1, 0) - np.roll(u, 1, 0) * np.roll(v, -1, 0)
    facing = weights.sum(0)
    x = (weights * points[triangles[triangle].T, 0]).sum(0) / np.where(facing == 0, 1, facing)
    number = np.ravel_multi_index(tuple(ray - ray.min(1, keepdims=True)), np.ptp(ray, axis=1) + 1)
    whole = np.bincount(number, np.sign(facing))[number] == 0
    order = np.lexsort((x, number))
    enter, leave = (order[(whole & side)[order]] for side in (facing < 0, facing > 0))
    return np.c_[x[enter], np.linalg.solve(turn, ray[:, enter] + 0.5).T], x[leave]

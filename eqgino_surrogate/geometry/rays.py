"""Look through a surface along one axis: the area of its shadow, and where rays cross it."""

import numpy as np
from numpy.typing import NDArray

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


def projected_area(surface: Surface, axes: NDArray) -> float:
    """The area covered along the first of `(3, 3)` axes. Each line across the shadow is measured exactly."""
    front = surface.triangles[surface.area_vectors @ axes[0] < 0].T
    y, z = axes[1:] @ (surface.points - surface.centre).T
    low, step = z[front].min(), np.ptp(z[front]) / SCAN_LINES
    _, line, starts, ends = scan(y[front], ((z - low) / step - 0.5)[front])
    # Laid end to end, the lines are one axis, on which the union of intervals is a sort away.
    starts, ends = (np.sort(at + line * 2 * np.ptp(y)) for at in (starts, ends))
    return float(step * (ends - np.maximum(starts, np.r_[-np.inf, ends[:-1]])).clip(0).sum())


def crossings(points: NDArray, triangles: NDArray, spacing: float) -> tuple[NDArray, NDArray]:
    """Runs of rays along x, `spacing` apart, through a solid: `(n, 3)` entries and `(n,)` x of the exits.

    The rays' grid is turned about x, so that a wall square to y or z is not rounded to whole rays.
    A ray that slips through a hole in the surface is left out.
    """
    turn = np.array([[np.cos(ROLL), np.sin(ROLL)], [-np.sin(ROLL), np.cos(ROLL)]]) / spacing
    u, v = (turn @ points[:, 1:].T - 0.5)[:, triangles.T]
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

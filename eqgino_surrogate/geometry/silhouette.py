"""The area of a body's shadow."""

import numpy as np
from numpy.typing import NDArray

from .quadrature import enumerate_items
from .surface import Surface

SCAN_LINES = 512


def projected_area(surface: Surface, axes: NDArray) -> float:
    """The area covered along the first of `(3, 3)` axes. Each line across the shadow is measured exactly."""
    front = surface.triangles[surface.area_vectors @ axes[0] < 0]
    y, z = axes[1:] @ (surface.points - surface.centre).T
    low, step = z[front].min(), np.ptp(z[front]) / SCAN_LINES
    height = ((z - low) / step - 0.5)[front.T]
    first = np.ceil(height.min(0)).astype(int)
    triangle, place = enumerate_items(np.ceil(height.max(0)).astype(int) - first)
    line = first[triangle] + place

    above, across = height[:, triangle] - line, y[front[triangle].T]
    next_above, next_across = np.roll(above, 1, 0), np.roll(across, 1, 0)
    crosses = (above > 0) != (next_above > 0)
    at = across + (next_across - across) * above / np.where(crosses, above - next_above, 1)
    # Laid end to end, the lines are one axis, on which the union of intervals is a sort away.
    at += line * 2 * np.ptp(y)
    starts = np.sort(np.where(crosses, at, np.inf).min(0))
    ends = np.sort(np.where(crosses, at, -np.inf).max(0))
    return float(step * (ends - np.maximum(starts, np.r_[-np.inf, ends[:-1]])).clip(0).sum())

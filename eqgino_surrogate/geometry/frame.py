"""A frame that turns with the problem, in which the body fills the unit ball."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .surface import Surface

# Below this a moment is too weak to fix a direction against the rounding of float32 coordinates.
WEAK = 2e-3


@dataclass(frozen=True)
class Frame:
    """An origin, a length and three axes, in float64."""

    centre: NDArray  # (3,) the centroid of the surface's area
    radius: float  # of the ball about `centre` that holds the surface
    axes: NDArray  # (3, 3) right-handed unit rows

    def to_local(self, points: NDArray) -> NDArray:
        """Coordinates in the unit ball of `(n, 3)` points."""
        return (points - self.centre) @ (self.axes.T / self.radius)

    def to_world(self, points: NDArray) -> NDArray:
        """The inverse of `to_local`."""
        return points @ (self.axes * self.radius) + self.centre


def frame_along(surface: Surface, direction: NDArray) -> Frame:
    """The frame whose x axis is `direction` and whose y axis is where the surface is widest.

    The body's first point that lies well off the x axis picks the sign of y. It picks y itself where
    the body is as wide one way as any other, such as a cube seen face on: it too turns with the body.
    """
    x = direction / np.linalg.norm(direction)
    y = np.cross(x, np.eye(3)[np.abs(x).argmin()])
    y /= np.linalg.norm(y)
    z = np.cross(x, y)
    across = y + 1j * z
    moment = across @ surface.covariance @ across
    offsets = (surface.points[surface.point_areas > 0] - surface.centre) @ across
    roll = np.angle(moment) / 2
    if abs(moment) > WEAK * np.trace(surface.covariance):
        offsets = (offsets * np.exp(-1j * roll)).real * np.exp(1j * roll)
    roll = np.angle(offsets[np.argmax(np.abs(offsets) > 0.4321 * np.abs(offsets).max())])
    y = np.cos(roll) * y + np.sin(roll) * z
    return Frame(surface.centre, surface.radius, np.array([x, y, np.cross(x, y)]))

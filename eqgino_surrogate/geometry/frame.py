"""A frame that turns with the problem, in which the body fills the unit ball."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..threads import filled
from .surface import Surface, lengths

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
        return (self.axes / self.radius @ np.subtract(points, self.centre, order="F").T).T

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
    roll = np.angle(moment) / 2
    widest = (across * np.exp(-1j * roll)).real * np.exp(1j * roll)
    outwards = widest if abs(moment) > WEAK * np.trace(surface.covariance) else across
    used, parts = surface.point_areas > 0, np.array([outwards.real, outwards.imag])

    def distances(rows: slice) -> NDArray:
        return lengths((parts @ surface.offsets(rows, surface.centre).T).T) * used[rows]

    off_axis = filled(np.empty(len(used)), distances)
    roll = np.angle(
        (surface.points[np.argmax(off_axis > 0.4321 * off_axis.max())] - surface.centre) @ outwards
    )
    y = np.cos(roll) * y + np.sin(roll) * z
    return Frame(surface.centre, surface.radius, np.array([x, y, np.cross(x, y)]))


def own_frame(surface: Surface) -> Frame:
    """A frame that turns with the body alone: its x axis runs to the first point well off the centre."""
    distances = filled(
        np.empty(len(surface.points)), lambda rows: lengths(surface.offsets(rows, surface.centre))
    )
    first = np.argmax((distances > 0.4321 * surface.radius) & (surface.point_areas > 0))
    return frame_along(surface, surface.points[first] - surface.centre)

"""The wind that a body stands in."""

import math
from dataclasses import dataclass

from ..errors import InputError
from ..values import Vector, number, positive, vector

LEVEL = 1e-3  # the sine of the steepest wind over a ground: what rounding a typed direction gives


@dataclass(frozen=True)
class Wind:
    """A uniform stream, free or over level ground. The defaults are air at sea level.

    >>> Wind((3, 0, 4)).speed
    5.0
    """

    velocity: Vector  # m/s, the way the fluid moves
    density: float = 1.225  # kg/m3
    kinematic_viscosity: float = 1.5e-5  # m2/s
    up: Vector | None = None  # splits the force into lift and side force, and stands pictures upright
    clearance: float | None = None  # m, from the body's lowest point down to a ground; None for no ground

    def __post_init__(self) -> None:
        object.__setattr__(self, "velocity", vector(self.velocity, "wind"))
        object.__setattr__(self, "density", positive(self.density, "density"))
        object.__setattr__(
            self, "kinematic_viscosity", positive(self.kinematic_viscosity, "kinematic viscosity")
        )
        if self.speed == 0:
            raise InputError("The wind is zero. Give a velocity in m/s, such as 30,5,0.")
        if self.up is not None:
            up = vector(self.up, "up direction")
            object.__setattr__(self, "up", up)
            along = sum(a * b for a, b in zip(up, self.velocity, strict=True)) / self.speed
            if abs(along) >= 0.9999 * math.hypot(*up):
                raise InputError(f"The up direction {up} is zero or lies along the wind. Give one across it.")
            if self.clearance is not None and abs(along) > LEVEL * math.hypot(*up):
                slope = math.degrees(math.asin(abs(along) / math.hypot(*up)))
                raise InputError(
                    f"Over a ground the wind must be level, but it slopes by {slope:.2g} degrees to up."
                )
        if self.clearance is not None:
            object.__setattr__(self, "clearance", number(self.clearance, "clearance"))
            if self.clearance < 0:
                raise InputError(f"The clearance must be 0 m or more, not {self.clearance:g}.")
            if self.up is None:
                raise InputError("A clearance needs to know where the ground is. Give up too, such as 0,0,1.")

    @property
    def speed(self) -> float:
        """In m/s."""
        return math.hypot(*self.velocity)

    @property
    def dynamic_pressure(self) -> float:
        """In Pa."""
        return self.density * self.speed * self.speed / 2

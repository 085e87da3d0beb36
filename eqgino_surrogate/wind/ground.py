"""A level, frictionless ground under the body. Heights are z in the frame, in radii of the body."""

from dataclasses import dataclass
from typing import Any

STANDING = 0.016  # no mesh of ours finds a narrower gap, so the body is taken to stand on the ground
SOLE = 0.008  # how far above its lowest point a standing body still touches


@dataclass(frozen=True)
class Ground:
    """The plane under a body."""

    lowest: float  # the body's lowest point
    gap: float

    @classmethod
    def under(cls, lowest: float, clearance: float) -> "Ground":
        """The ground this far below a body's lowest point."""
        return cls(lowest, clearance if clearance >= STANDING else 0.0)

    @property
    def level(self) -> float:
        """The height of the plane."""
        return self.lowest - self.gap

    def aired(self, heights: Any, rises: Any) -> Any:
        """0 where the body rests on the ground, else 1, for arrays or tensors of points' and normals' z.

        The rim of a footprint counts as aired, since its normals lean outwards.
        """
        touching = (2 - 2 * (heights - self.level) / SOLE).clip(0, 1)
        return 1 - touching * ((-rises - 0.85) / 0.1).clip(0, 1)

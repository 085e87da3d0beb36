"""Facts of linear elasticity that the first guess, the solver and the summary share."""

import numpy as np
from numpy.typing import NDArray

ROWS, COLUMNS = [0, 1, 2, 0, 1, 0], [0, 1, 2, 1, 2, 2]  # VTK's order: xx, yy, zz, xy, yz, xz

# Von Mises stress is the length of a stress's six components times this matrix.
DEVIATOR = np.zeros((6, 6), np.float32)
DEVIATOR[:3, :3], DEVIATOR[3:, 3:] = 1.5**0.5 * (np.eye(3) - 1 / 3), 3**0.5 * np.eye(3)


def lame(poissons_ratio: float) -> tuple[float, float]:
    """Lambda and mu for a Young's modulus of 1."""
    shear = 0.5 / (1 + poissons_ratio)
    return 2 * shear * poissons_ratio / (1 - 2 * poissons_ratio), shear


def von_mises(stress: NDArray) -> NDArray:
    """Of `(..., 6)` stresses.

    >>> von_mises(np.array([5.0, 0, 0, 0, 0, 0])).round(5).item()
    5.0
    """
    deviator = stress @ DEVIATOR
    return np.sqrt(np.einsum("...i,...i->...", deviator, deviator))


def unit_loads(points: NDArray, areas: NDArray) -> NDArray:
    """`(n, 6, 3)` forces at points that add up to three unit forces and three unit moments.

    A force is spread evenly by area. A moment's traction grows with the distance from the centroid.
    """
    shares = areas / areas.sum()
    arms = points - shares @ points
    spread = (arms.T * shares) @ arms
    spin = np.linalg.pinv(np.trace(spread) * np.eye(3) - spread)
    forces = np.broadcast_to(np.eye(3), (len(points), 3, 3))
    return np.concatenate([forces, np.cross(spin, arms[:, None])], 1) * shares[:, None, None]

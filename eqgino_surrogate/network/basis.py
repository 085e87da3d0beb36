"""The local basis that turns invariant coefficients into an equivariant vector (Eq. 33 to 36)."""

import torch
from torch import Tensor

AXIS_WIDTH = 0.02


def local_basis(points: Tensor, direction: Tensor) -> Tensor:
    """`(n, 3, 3)` rows e1, e2, e3 at `(n, 3)` points, measured from the centroid.

    Eq. 35 has no limit on the axis through the centroid. Within `AXIS_WIDTH` of it, e2 and e3
    shrink to zero: the only continuous choice that turns with the body.

    >>> local_basis(torch.tensor([[0.0, 0, 2]]), torch.tensor([5.0, 0, 0]))[0].int().tolist()
    [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    """
    first = (direction / direction.norm()).expand_as(points)
    second = torch.linalg.cross(points, first)
    second = second / second.norm(dim=1, keepdim=True).clamp_min(AXIS_WIDTH)
    return torch.stack([first, second, torch.linalg.cross(first, second)], 1)

"""The latent grid. It is regular, so a point's neighbours are offsets from its cell, not a search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


def over_block(per_axis: Tensor | Sequence[Tensor], combine: str = "add") -> Tensor:
    """Add or multiply `(3, w, n)` values of the three axes into `(w**3, n)` values of a block."""
    operation = getattr(torch, combine)
    x, y, z = per_axis
    return operation(operation(x[:, None], y)[:, :, None], z).flatten(0, 2)


@dataclass(frozen=True)
class Grid:
    """`resolution` cubed nodes at the centres of cells that fill a cube round the origin."""

    resolution: int
    extent: float = 1.0  # half the cube's width

    @property
    def spacing(self) -> float:
        """The distance between neighbouring nodes."""
        return 2 * self.extent / self.resolution

    def nodes(self, like: Tensor) -> Tensor:
        """`(K**3, 3)` coordinates, z running fastest, with the type and device of `like`."""
        line = (
            torch.arange(self.resolution, dtype=like.dtype, device=like.device) + 0.5
        ) * self.spacing - self.extent
        return torch.cartesian_prod(line, line, line)

    def neighbours(self, points: Tensor, radius: float) -> tuple[Tensor, Tensor]:
        """The block of nodes that covers the ball round each of `(n, 3)` or `(cases, n, 3)` points.

        Returns, in a row for each point, node numbers and closeness `1 - (distance / radius)**2`, which is
        zero outside the ball and beyond the grid. Each case's nodes are numbered after the last one's.
        """
        reach, size = radius / self.spacing, self.resolution
        cells = ((points.flatten(0, -2).T + self.extent) / self.spacing - 0.5)[:, None]
        steps = torch.arange(math.ceil(2 * reach), device=points.device)[:, None]
        lines = (cells - reach).ceil() + steps
        inside = lines.clamp(0, size - 1)
        squares = ((lines - cells) / reach).square() + (inside != lines)
        x, y, z = inside.int()
        if points.ndim > 2:
            x = x + size * (torch.arange(x.shape[1], device=x.device, dtype=x.dtype) // points.shape[1])
        numbers = over_block((x * size**2, y * size, z))
        return numbers.T.contiguous(), (1 - over_block(squares)).relu().T.contiguous()

"""Spread values from points onto a regular lattice, and read them back. Both are trilinear."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from ..network.fno import along_axes
from ..network.grid import over_block


@dataclass(frozen=True)
class Lattice:
    """Nodes `spacing` apart, with their middle at `centre`. A field on it is `(i, j, k, c)`."""

    shape: tuple[int, int, int]
    spacing: float
    centre: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @classmethod
    def around(cls, points: Tensor, spacing: float, margin: int) -> "Lattice":
        """The whole multiples of `spacing` that cover `(n, 3)` points and `margin` more each way."""
        low = [math.floor(value / spacing) - margin for value in points.amin(0).tolist()]
        high = [math.ceil(value / spacing) + margin for value in points.amax(0).tolist()]
        i, j, k = (b - a + 1 for a, b in zip(low, high, strict=True))
        x, y, z = ((a + b) / 2 * spacing for a, b in zip(low, high, strict=True))
        return cls((i, j, k), spacing, (x, y, z))

    @property
    def size(self) -> int:
        """How many nodes there are."""
        return math.prod(self.shape)

    def places(self, numbers: Tensor) -> Tensor:
        """The `(n, 3)` coordinates of nodes."""
        _, shift, _ = _constants(self, numbers.device, torch.float32)
        return ((torch.stack(torch.unravel_index(numbers, self.shape)) - shift) * self.spacing).T

    def corners(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The `(n, 8)` nodes round `(3, n)` points and their weights. Points outside are clamped."""
        last_cell, shift, steps = _constants(self, points.device, points.dtype)
        cells = points.contiguous() / self.spacing + shift
        low = torch.minimum(cells.floor(), last_cell).clamp_min_(0)
        part = (cells - low).clamp_(0, 1)
        (_, j, k), (x, y, z) = self.shape, low.int()
        first = z.add(y, alpha=k).add_(x, alpha=j * k)
        return first[:, None] + steps, over_block(torch.stack([1 - part, part], 1), "mul").T.contiguous()

    def spread(self, points: Tensor, values: Tensor) -> Tensor:
        """The field that shares out `(n, c)` values at `(3, n)` points among the nodes."""
        nodes, weights = self.corners(points)
        return gathered(nodes, weights, values, self.size).unflatten(0, self.shape)

    def read(self, field: Tensor, points: Tensor) -> Tensor:
        """`(c, n)` values of a field at `(3, n)` points."""
        nodes, weights = self.corners(points)
        return embedding_bag(
            nodes, field.flatten(0, 2), mode="sum", per_sample_weights=weights
        ).T.contiguous()


def gathered(nodes: Tensor, weights: Tensor, values: Tensor, count: int) -> Tensor:
    """`(count, c)` sums of `(n, c)` values, each shared among `(n, 8)` nodes by their weights."""
    order, sizes = nodes.flatten().argsort(), torch.bincount(nodes.flatten(), minlength=count)
    shares = weights.flatten().index_select(0, order)
    return embedding_bag(
        order >> 3, values.contiguous(), sizes.cumsum(0) - sizes, mode="sum", per_sample_weights=shares
    )


@lru_cache(64)  # each copy to a GPU would make it wait
def _constants(lattice: Lattice, device: torch.device, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor]:
    """The `(3, 1)` last cell and cell of the origin, and the `(8,)` steps to a cell's corners."""
    (_, j, k), last = lattice.shape, torch.tensor(lattice.shape)[:, None] - 1.0
    shift = last / 2 - torch.tensor(lattice.centre, dtype=dtype)[:, None] / lattice.spacing
    ends = ((0, min(size - 1, 1)) for size in lattice.shape)  # a thin plate fills one layer
    steps = torch.tensor([(a * j + b) * k + c for a, b, c in product(*ends)], dtype=torch.int32)
    return (last - 1).to(device, dtype), shift.to(device, dtype), steps.to(device)


def blur(field: Tensor, width: float) -> Tensor:
    """Smooth an `(i, j, k, c)` field with a Gaussian `width` nodes wide, cut off at three widths."""

    def matrix(size: int) -> Tensor:
        line = torch.arange(size, dtype=field.dtype, device=field.device)
        distance = (line[:, None] - line) / width
        return torch.exp(-distance.square() / 2) * (distance.abs() <= 3) / (width * math.sqrt(2 * math.pi))

    x, y, z = map(matrix, field.shape[:3])
    return along_axes(x, y, z, field)

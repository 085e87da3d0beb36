"""Spread values from points onto a regular lattice, and read them back. Both are trilinear."""

import math
from dataclasses import dataclass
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

    def corners(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The `(n, 8)` nodes round `(3, n)` points and their weights. Points outside are clamped."""
        last = points.new_tensor(self.shape)[:, None] - 1
        cells = points / self.spacing + (last / 2 - points.new_tensor(self.centre)[:, None] / self.spacing)
        low = torch.minimum(cells.floor(), last - 1).clamp_min_(0)
        part = (cells - low).clamp_(0, 1)
        _, j, k = self.shape
        first = low.int()
        first = (first[0] * j + first[1]) * k + first[2]
        ends = ((0, min(size - 1, 1)) for size in self.shape)  # a thin plate fills one layer
        steps = first.new_tensor([(a * j + b) * k + c for a, b, c in product(*ends)])
        return first[:, None] + steps, over_block(torch.stack([1 - part, part], 1), "mul").T.contiguous()

    def spread(self, points: Tensor, values: Tensor) -> Tensor:
        """The field that shares out `(n, c)` values at `(3, n)` points among the nodes."""
        nodes, weights = self.corners(points)
        field = values.new_zeros(math.prod(self.shape), values.shape[1])
        for node, weight in zip(nodes.T.long(), weights.T, strict=True):
            field.index_add_(0, node, values * weight[:, None])
        return field.unflatten(0, self.shape)

    def read(self, field: Tensor, points: Tensor) -> Tensor:
        """`(c, n)` values of a field at `(3, n)` points."""
        nodes, weights = self.corners(points)
        return embedding_bag(
            nodes, field.flatten(0, 2), mode="sum", per_sample_weights=weights
        ).T.contiguous()


def blur(field: Tensor, width: float) -> Tensor:
    """Smooth an `(i, j, k, c)` field with a Gaussian `width` nodes wide, cut off at three widths."""

    def matrix(size: int) -> Tensor:
        line = torch.arange(size).to(field)
        distance = (line[:, None] - line) / width
        return torch.exp(-distance.square() / 2) * (distance.abs() <= 3) / (width * math.sqrt(2 * math.pi))

    x, y, z = map(matrix, field.shape[:3])
    return along_axes(x, y, z, field)

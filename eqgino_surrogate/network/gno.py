"""EqGNO: kernel integrals between points and the grid (Eq. 4 and 5).

A kernel sees two distances, so it is a learned sum of products of a few fixed functions of each,
and no network runs per edge. The functions vanish at the ball's rim, which makes the output
continuous in the points. Coordinates are measured from the centroid, which is the grid's centre.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from .grid import Grid


class Kernel(nn.Module):
    """phi(d, rho) = sum over a and b of weight[a, b] (1 - d^2 / r^2)^(a + 2) cos(b pi rho / 2)."""

    def __init__(self, channels: int, terms: int) -> None:
        super().__init__()
        weight = 0.2 * torch.randn(terms, terms, channels)
        weight[0, 0] += 1
        self.weight = nn.Parameter(weight)

    def near(self, closeness: Tensor) -> list[Tensor]:
        """The functions of the distance between point and node, from `Grid.neighbours`."""
        powers = [closeness.square()]
        while len(powers) < len(self.weight):
            powers.append(powers[-1] * closeness)
        return powers

    def far(self, points: Tensor) -> Tensor:
        """`(n, terms)` functions of the distance of `(n, 3)` points from the centre."""
        orders = torch.arange(len(self.weight), device=points.device)
        return torch.cos(points.square().sum(1, keepdim=True).sqrt() * orders * (torch.pi / 2))


class EqGNOEncoder(nn.Module):
    """Eq. 4: v(x) = sum over points y within `radius` of phi(|x - y|, |x|) f(y) mu(y).

    >>> encode = EqGNOEncoder(channels=4, grid=Grid(8), radius=0.4)
    >>> encode(torch.rand(50, 3), torch.ones(50, 4), torch.full((50,), 0.02)).shape
    torch.Size([8, 8, 8, 4])
    """

    def __init__(self, channels: int, grid: Grid, radius: float, terms: int = 4) -> None:
        super().__init__()
        self.grid, self.radius = grid, radius
        self.kernel = Kernel(channels, terms)

    def forward(self, points: Tensor, features: Tensor, weights: Tensor) -> Tensor:
        """`(..., K, K, K, c)` from `(..., n, 3)` points, `(..., n, c)` features and `(..., n)` weights."""
        numbers, closeness = self.grid.neighbours(points, self.radius)
        cases, weights, nodes = points.shape[:-2], weights.flatten(), self.grid.nodes(points)
        point, slot = (closeness * weights[:, None]).nonzero(as_tuple=True)
        node = numbers[point, slot].long()
        near = torch.stack(self.kernel.near(closeness[point, slot]), 1) * weights[point, None]
        far = self.kernel.far(nodes)[node % len(nodes)]
        kernel = (near[:, :, None] * far[:, None]).flatten(1) @ self.kernel.weight.flatten(0, 1)
        terms = kernel.to(points.dtype) * features.flatten(0, -2).index_select(0, point)
        field = terms.new_zeros(cases.numel() * len(nodes), terms.shape[1]).index_add_(0, node, terms)
        return field.view(*cases, *[self.grid.resolution] * 3, -1)


class EqGNODecoder(nn.Module):
    """Eq. 5: u(y) = sum over nodes x within `radius` of phi(|y - x|, |y|) v(x) mu.

    The quadrature weight mu makes the kernel's first function sum to one round every point.
    A constant weight would print the grid on the result.

    >>> decode = EqGNODecoder(channels=4, grid=Grid(8), radius=0.4)
    >>> decode(torch.ones(8, 8, 8, 4), torch.rand(50, 3)).shape
    torch.Size([50, 4])
    """

    def __init__(self, channels: int, grid: Grid, radius: float, terms: int = 4) -> None:
        super().__init__()
        self.grid, self.radius = grid, radius
        self.kernel = Kernel(channels, terms)

    def forward(self, latent: Tensor, points: Tensor) -> Tensor:
        """`(..., n, c)` values of a `(..., K, K, K, c)` field at `(..., n, 3)` points."""
        numbers, closeness = self.grid.neighbours(points, self.radius)
        near, table = self.kernel.near(closeness), latent.flatten(0, -2).to(points.dtype)
        far = self.kernel.far(points.flatten(0, -2)) / near[0].sum(1, keepdim=True).clamp_min(1e-12)
        total = points.new_zeros(())
        for function, weight in zip(near, self.kernel.weight, strict=True):
            gathered = embedding_bag(numbers, table, mode="sum", per_sample_weights=function)
            total = total + gathered * (far @ weight)
        return total.unflatten(0, points.shape[:-1])

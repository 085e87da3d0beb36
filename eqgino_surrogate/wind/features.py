"""What the network sees of a body in the wind.

Every feature is a scalar that keeps its value when the body rolls about the wind or is mirrored.
So a symmetric body gets a symmetric field, and the signs of the frame's axes do not matter.
Vectors here are `(3, n)`, in the frame.
"""

import math

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..geometry.lattice import Lattice, blur
from ..learning.sample import Queries, Sheet
from ..network import Config, local_basis
from . import first_guess
from .first_guess import OSEEN, POTENTIAL

SHAPE_SCALES = (0.025, 0.06, 0.15)
SHADOW_LENGTHS = (0.25, 1.5)


def dot(a: Tensor, b: Tensor) -> Tensor:
    """The scalar products of `(..., 3, n)` vectors."""
    return (a * b).sum(-2)


class WindFeatures:
    """Solves and smooths once per body, then describes any points on it."""

    def __init__(
        self, config: Config, sheet: Sheet, direction: Tensor, reynolds: float, axes: Tensor
    ) -> None:
        self.config, self.direction, self.reynolds, self.axes = config, direction, reynolds, axes
        points, normals = sheet.points.T.contiguous(), sheet.normals.T.contiguous()
        self.shapes = []
        if config.point_head:
            facing = direction @ normals
            densities = torch.stack([torch.ones_like(facing), facing, (-facing).relu().square()])
            values = torch.cat([densities, normals, (densities[:, None] * points).flatten(0, 1)])
            values = (values * sheet.areas).T.contiguous()
            for scale in SHAPE_SCALES:
                lattice = Lattice.around(sheet.points, scale, margin=1)
                self.shapes.append((lattice, blur(lattice.spread(points, values / scale**2), 0.8)))
        if config.first_guess:
            self.potential = first_guess.solve(POTENTIAL, points, normals, sheet.areas)
            self.oseen = first_guess.solve(OSEEN, points, normals, sheet.areas)
            self.shadows = _shadows(points, normals, sheet.areas)

    def __call__(self, points: Tensor, normals: Tensor) -> Queries:
        """Describe `(n, 3)` points with their normals."""
        p, n = points.T.contiguous(), normalize(normals).T.contiguous()
        wind = self.direction[:, None]
        facing = dot(wind, n)[None]
        features = [facing, torch.full_like(facing, math.log10(self.reynolds))]
        vectors = [wind.expand_as(p)]
        stream = wind - facing * n
        if self.config.frame:
            outward = p - dot(wind, p) * wind
            features += [torch.stack([p[0], dot(outward, outward), dot(outward, n)])]
            vectors += [outward]
        if self.config.first_guess:
            stream, flows, velocities = self._flows(p, n)
            features += flows
            vectors += velocities
        axes = torch.stack([wind.expand_as(n), n, stream])
        for lattice, field in self.shapes:
            scalars, tendencies = _shape(lattice.read(field, p), p, lattice.spacing)
            features += [scalars, dot(tendencies[:, None], axes).flatten(0, 1)]
            vectors += [tendencies[0]]

        if self.config.frame:
            stacked = torch.stack(vectors)
            shear = (stacked - dot(stacked, n)[:, None] * n).permute(2, 0, 1)
        else:
            shear = local_basis(points, self.direction)
        friction = 0.15 * self.reynolds**-0.2  # the trend of a turbulent flat plate
        bases = {
            "pressure": p.new_ones(len(points), 1, 1, 1),
            "wall_shear_stress": (shear @ (friction * self.axes))[:, :, None],
        }
        return Queries(points, torch.cat(features).T, bases)

    def _flows(self, p: Tensor, n: Tensor) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """The direction of the stream over the surface, the flows' features, and their velocities."""
        lattice = POTENTIAL.lattice
        outside = p + 0.07 * n
        near = lattice.read(self.potential, outside)
        sliding = near[:3] - dot(near[:3], n) * n
        stream = sliding / (dot(sliding, sliding) + 0.02).sqrt()
        # The speed upstream and downstream tells how hard the boundary layer is being slowed.
        probes = torch.stack(
            [
                near,
                lattice.read(self.potential, outside - 0.15 * stream),
                lattice.read(self.potential, outside + 0.15 * stream),
                OSEEN.lattice.read(self.oseen, p + 0.08 * n),
                OSEEN.lattice.read(self.oseen, p + 0.25 * n),
            ]
        )
        u = probes[:, :3]
        shadows = OSEEN.lattice.read(self.shadows, p + 0.05 * n)
        features = [u[:, 0], dot(u, n), dot(u, stream), dot(u, u), probes[:, 3], shadows]
        return stream, features, [u[0], u[3], u[4]]


def _shape(sums: Tensor, points: Tensor, scale: float) -> tuple[Tensor, Tensor]:
    """From smoothed sums over the surface near each point: scalars, and `(4, 3, n)` vectors.

    The vectors are the mean normal, and the mean offsets to all, to sloping and to windward area.
    """
    area = sums[0] + 1e-3
    means = sums / area
    offsets = (means[6:].unflatten(0, (3, 3)) - means[:3, None] * points) / scale
    normal = means[3:6]
    scalars = torch.stack([area.log(), means[2], dot(normal, normal)])
    return scalars, torch.cat([normal[None], offsets])


def _shadows(points: Tensor, normals: Tensor, areas: Tensor) -> Tensor:
    """The field of the frontal area that lies upstream and downstream, fading with distance."""
    lattice = OSEEN.lattice
    frontal = lattice.spread(points, (normals[0].abs() * areas / lattice.spacing**2)[:, None])
    line = torch.arange(lattice.shape[0]).to(points) * lattice.spacing
    gaps = line[:, None] - line
    fades = [
        torch.exp(-gaps.abs() / length) * (side * gaps > 0) for length in SHADOW_LENGTHS for side in (1, -1)
    ]
    return torch.einsum("cai,ijk->ajkc", torch.stack(fades), frontal[..., 0]).contiguous()

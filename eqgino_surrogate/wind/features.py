"""What the network sees of a body in the wind.

Every feature is a scalar that keeps its value when the body rolls about the wind or is mirrored, with its ground.
So a symmetric body gets a symmetric field, and the signs of the frame's axes do not matter.
Vectors here are `(3, n)`, in the frame.
"""

import math

import torch
from torch import Tensor

from ..geometry.lattice import Lattice, blur
from ..learning.sample import Queries, Sheet
from ..network import Config, local_basis
from ..threads import together
from . import first_guess
from .first_guess import OSEEN, POTENTIAL
from .ground import Ground

SHAPE_SCALES = (0.025, 0.06, 0.15)
SHADOW_LENGTHS = (0.25, 1.5)
GROUND_REACHES = (0.08, 0.4)
LOOK_BACK = (0.05, 0.14)  # upstream, on the first two shape scales
STAND_OFF = 0.06  # from the surface to where the latent grid is met, so that a thin wall has two sides


def dot(a: Tensor, b: Tensor) -> Tensor:
    """The scalar products of `(..., 3, n)` vectors."""
    return (a * b).sum(-2)


class WindFeatures:
    """Solves and smooths once per body, then describes any points on it."""

    def __init__(
        self,
        config: Config,
        sheet: Sheet,
        direction: Tensor,
        reynolds: float,
        axes: Tensor,
        ground: Ground | None,
    ) -> None:
        self.config, self.direction, self.reynolds, self.axes = config, direction, reynolds, axes
        points, normals = sheet.points.T.contiguous(), sheet.normals.T.contiguous()
        self.ground = ground if config.ground else None
        floor, body = self.ground.level if self.ground else -math.inf, (points, normals, sheet.areas)
        self.shapes, flows = together(
            lambda: _smoothed(direction, *body) if config.point_head else [],
            lambda: [
                first_guess.solve(flow, *body, floor) for flow in (POTENTIAL, OSEEN) if config.first_guess
            ],
        )
        self.edges = [
            (lattice, field[..., (0, 3, 4, 5)].contiguous())
            for lattice, field in self.shapes[:2]
            if config.ground
        ]
        if flows:
            (self.potential, self.oseen), self.shadows = flows, _shadows(*body)

    def __call__(self, points: Tensor, normals: Tensor) -> Queries:
        """Describe `(n, 3)` points with their normals."""
        p, n = points.T.contiguous(), normals.T.contiguous()
        n = n / dot(n, n).sqrt().clamp_min(1e-12)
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
        aired = torch.ones_like(facing[0])
        if self.config.ground:
            # Flow parts from an edge, which shows upstream as normals that turn or disagree.
            for (lattice, field), distance in zip(self.edges, LOOK_BACK, strict=False):
                sums = lattice.read(field, p - distance * stream)
                normal = sums[1:] / (sums[0] + 0.05)
                features += [sums[:1], dot(normal, normal)[None], dot(normal, axes)]
            nearness, aired = self._over_ground(p, n)
            up = torch.eye(3, device=p.device)[:, 2:]
            features += [nearness, nearness[:2] * n[2], nearness[1:2] * stream[2], aired[None]]
            vectors += [nearness[1] * up]
            points = (p + STAND_OFF * n).T

        if self.config.frame:
            stacked = torch.stack(vectors) * aired
            shear = torch.addcmul(stacked, dot(stacked, n)[:, None], n, value=-1)
        else:
            shear = local_basis(points, self.direction).permute(1, 2, 0)
        friction = 0.15 * self.reynolds**-0.2  # the trend of a turbulent flat plate
        bases = {
            "pressure": aired[:, None, None, None],
            "wall_shear_stress": (friction * self.axes.T @ shear).permute(2, 0, 1)[:, :, None],
        }
        return Queries(points, torch.cat(features).T, bases)

    def _over_ground(self, p: Tensor, n: Tensor) -> tuple[Tensor, Tensor]:
        """`(4, n)` how near each point is to the ground, and how near the body is; and `(n,)` what is aired."""
        if self.ground is None:
            return p.new_zeros(2 * len(GROUND_REACHES), p.shape[1]), torch.ones_like(p[0])
        heights = (p[2] - self.ground.level).relu(), torch.full_like(p[2], self.ground.gap)
        nearness = [(height / -reach).exp() for height in heights for reach in GROUND_REACHES]
        return torch.stack(nearness), self.ground.aired(p[2], n[2])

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


def _smoothed(
    direction: Tensor, points: Tensor, normals: Tensor, areas: Tensor
) -> list[tuple[Lattice, Tensor]]:
    """At each scale, the fields of sums over the nearby surface that `_shape` reads."""
    facing = direction @ normals
    densities = torch.stack([torch.ones_like(facing), facing, (-facing).relu().square()])
    values = (
        torch.cat([densities, normals, (densities[:, None] * points).flatten(0, 1)]) * areas
    ).T.contiguous()
    lattices = [Lattice.around(points.T, scale, margin=1) for scale in SHAPE_SCALES]
    return [(lattice, blur(lattice.spread(points, values / lattice.spacing**2), 0.8)) for lattice in lattices]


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
    line = torch.arange(lattice.shape[0], device=points.device) * lattice.spacing
    gaps = line[:, None] - line
    fades = [
        torch.exp(-gaps.abs() / length) * (side * gaps > 0) for length in SHADOW_LENGTHS for side in (1, -1)
    ]
    return torch.einsum("cai,ijk->ajkc", torch.stack(fades), frontal[..., 0]).contiguous()

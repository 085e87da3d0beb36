"""What the network sees of a loaded part, and the bases that its outputs multiply.

Every basis element is linear in the load, and no feature depends on it, so loads superpose exactly.
A feature is a scalar, or a product of two responses summed over the six unit loads; neither changes
when the part turns. Points run along the last axis of every array here.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from ..geometry.lattice import Lattice, blur
from ..learning.sample import Queries, Sheet
from ..network import Config, local_basis
from ..network.grid import over_block
from .elasticity import COLUMNS, ROWS, lame
from .first_guess import SPLINES, VoxelSolution
from .voxels import GRAINS

SHAPE_SCALES = (0.0213, 0.06, 0.16)
DEPTH = 0.35  # in cells: where the first guess is read a second time, under the surface
SYMMETRIC = [[0, 3, 5], [3, 1, 4], [5, 4, 2]]


@dataclass(frozen=True)
class Setting:
    """A part's surface, supports and load in the frame."""

    skin: Sheet
    fixed: Sheet
    loaded: Sheet
    poissons_ratio: float
    axes: NDArray  # (3, 3) the frame's axes
    cases: NDArray  # (6, L) the loads to answer for, as mixes of the unit loads along the user's axes


class Surroundings:
    """Smoothed sums over the surface, the supports and the load near any point, in the user's axes."""

    def __init__(self, setting: Setting, scales: tuple[float, ...]) -> None:
        axes = torch.as_tensor(setting.axes).to(setting.skin.points)

        def densities(sheet: Sheet, curvature: bool) -> Tensor:
            n = sheet.normals @ axes
            more = [sheet.points @ axes, n[:, ROWS] * n[:, COLUMNS]] if curvature else []
            return torch.cat([torch.ones_like(n[:, :1]), n, *more], 1) * sheet.areas[:, None]

        sheets = setting.skin, setting.fixed, setting.loaded
        values = [densities(sheet, sheet is setting.skin) for sheet in sheets]
        self.axes, self.fields = axes, []
        for scale in scales:
            lattice = Lattice.around(setting.skin.points, scale, margin=1)
            sums = [lattice.spread(s.points.T, v / scale**2) for s, v in zip(sheets, values, strict=True)]
            self.fields.append((lattice, blur(torch.cat(sums, 3), 0.7)))

    def __call__(self, points: Tensor, normals: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Scalars, and for each scale the `(3, 3, n)` spread of the normals along the surface."""
        scalars, bends = [], []
        for lattice, field in self.fields:
            sums = lattice.read(field, points)
            area = sums[0] + 0.05
            means = sums / area
            normal, bend = means[1:4], means[7:13][SYMMETRIC, :]
            offset = (means[4:7] - means[0] * (self.axes.T @ points)) / lattice.spacing
            bends.append(_along_surface(bend, normals))
            pairs = (normal, normal), (offset, offset), (normal, offset)
            scalars += [area.log(), means[13], means[17], _trace(bends[-1]), bends[-1].square().sum((0, 1))]
            scalars += [(a * b).sum(0) for a, b in pairs]
            scalars += [(vector * normals).sum(0) for vector in (normal, offset, means[14:17], means[18:21])]
        return scalars, bends


class GuessedFeatures:
    """Describes points by the first guess, which the bases scale, turn and mix."""

    def __init__(self, setting: Setting, guess: VoxelSolution, coarse: Sheet) -> None:
        voxels = self.voxels = guess.voxels
        self.poissons_ratio, like = setting.poissons_ratio, setting.skin.points
        self.surroundings = Surroundings(setting, SHAPE_SCALES)
        turn = np.kron(np.eye(2), setting.axes)
        coefficients = np.einsum("nil,ij,lm->njm", guess.coefficients, setting.axes, turn, optimize=True)
        # Stress is a small difference of displacements, which single precision would lose.
        self.coefficients = torch.as_tensor(coefficients, device=like.device).flatten(1)
        self.nodes, self.cells, self.nearest = (
            torch.as_tensor(array, device=like.device)
            for array in (guess.nodes, voxels.cells, voxels.nearest)
        )
        self.axes = torch.as_tensor(setting.axes, device=like.device)
        self.cases = torch.as_tensor(setting.cases).to(like)
        middle = voxels.origin + voxels.spacing * np.array(voxels.filled.shape) / 2
        self.lattice = Lattice(voxels.filled.shape, voxels.spacing, tuple(middle))
        filled = torch.as_tensor(voxels.filled).to(like)[..., None]
        self.filled = torch.cat([filled, blur(filled, 1.0)], 3)

        # The grid is too stiff where it works hardest or fits worst. Each matrix here is the work of
        # such places as a share of all the work; it carries their error to the rest of the part.
        points, normals = coarse.points.T, normalize(coarse.normals).T
        _, stress = self._respond(points)
        normals = self.axes.T.to(like) @ normals
        near, _ = self.surroundings(points, normals)
        traction = (stress * normals[:, None]).sum(1)
        weights = coarse.areas * voxels.spacing
        free = (1 - near[1] - near[2]).clamp_min(0)
        works = [turn.T @ guess.support_work @ turn]
        for response, weight in (
            (traction, free),
            (stress, 1),
            (stress, near[13]),
            (stress, near[14]),
            (stress, near[3]),
        ):
            rows = (response * (weights * weight).clamp_min(0).sqrt()).movedim(-2, 0).flatten(1).double()
            works.append((rows @ rows.T).cpu().numpy())
        compliance = turn.T @ guess.compliance @ turn
        shares = np.linalg.solve(compliance + 1e-9 * np.trace(compliance) * np.eye(6), np.array(works))
        sizes = np.trace(shares, axis1=1, axis2=2) / 6
        self.mixes = torch.as_tensor(shares / (0.3 + sizes[:, None, None])).to(like)
        overall = np.einsum("kii->k", np.array(works)) / np.trace(compliance)
        area = setting.skin.areas.sum().item()
        self.scales = float(np.trace(compliance)), math.sqrt(np.trace(works[2]) / (area * voxels.spacing))
        thickness = voxels.filled.sum() * voxels.spacing**2 / area
        numbers = [voxels.spacing, thickness, *(sizes + 1e-3), *(overall + 1e-3)]
        self.numbers = like.new_tensor([setting.poissons_ratio, *np.log(numbers)])

    def __call__(self, points: Tensor, normals: Tensor) -> Queries:
        """Describe `(n, 3)` points with their normals, which are zero inside the part."""
        p, local = points.T.contiguous(), normalize(normals).T.contiguous()
        n, spacing = self.axes.T.to(p) @ local, self.voxels.spacing
        scalars, (tight, wide, _) = self.surroundings(p, n)
        moved, stress = self._respond(p)
        moved_below, below = self._respond(p - DEPTH * spacing * local)

        normal = n[:, None]
        traction = (stress * normal).sum(1)
        pressure = (traction * normal).sum(0)
        flat = _along_surface(stress, n)
        plane = torch.eye(3).to(p)[..., None] - normal * n
        bent = [_symmetric((bend[:, :, None, None] * flat).sum(1)) for bend in (tight, wide)]
        stresses = [
            flat,
            _symmetric(2 * normal[:, None] * (traction - pressure * normal)),
            (normal * n)[:, :, None] * pressure,
            plane[:, :, None] * pressure,
            plane[:, :, None] * _trace(flat) / 2,
            below - stress,
            _along_surface(below - stress, n),
            *(3 * tensor for tensor in bent),
            3 * plane[:, :, None] * _trace(bent[0]),
        ]
        stress_basis = torch.stack([tensor[ROWS, COLUMNS] for tensor in stresses])
        movements = [moved, moved_below - moved, spacing * traction, spacing * pressure * normal]
        moved_basis = torch.cat([torch.stack(movements), torch.einsum("iln,klm->kimn", moved, self.mixes)])

        features = [torch.stack([*scalars, (n * n).sum(0)]), self.lattice.read(self.filled, p)]
        features += [self.numbers[:, None].expand(-1, len(points))]
        weights = p.new_tensor([1, 1, 1, 2, 2, 2])[:, None, None]
        for basis, weight, scale in zip(
            (moved_basis, stress_basis), (weights[0], weights), self.scales, strict=True
        ):
            squares = (basis * basis * weight).sum((1, 2))
            whole = (squares[0] if basis is moved_basis else stress.square().sum((0, 1, 2))) + (
                0.02 * scale
            ) ** 2
            overlaps = (basis[1:] * (basis[0] * weight)).sum((1, 2)) / whole
            features += [
                (whole[None] / scale**2).log(),
                (squares[1:] / whole + 1e-4).sqrt().asinh(),
                overlaps.asinh(),
            ]
        bases = {"displacement": moved_basis, "stress": stress_basis}
        starts = {"displacement": moved, "stress": stress[ROWS, COLUMNS]}
        if self.cases.shape[1] == 1:
            bases, starts = (
                {name: self.cases.T @ value for name, value in d.items()} for d in (bases, starts)
            )
        return Queries(
            points,
            torch.cat(features).T,
            {name: basis.permute(3, 0, 2, 1) for name, basis in bases.items()},
            {name: start.permute(2, 1, 0) for name, start in starts.items()},
        )

    def _respond(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The first guess's `(3, 6, n)` displacement and `(3, 3, 6, n)` stress, in the user's axes."""
        voxels, like = self.voxels, self.coefficients
        places = (points.double() - like.new_tensor(voxels.origin)[:, None]) / voxels.spacing
        last = like.new_tensor(self.nearest.shape)[:, None] - 1
        pieces = self.nearest[tuple(torch.minimum(places * GRAINS, last).clamp_min(0).long())]
        t, splines, nodes = places - self.cells[pieces].T, like.new_tensor(SPLINES), self.nodes[pieces]
        values = splines @ torch.stack([torch.ones_like(t), t, t * t], 1)
        slopes = splines[:, 1:] @ torch.stack([torch.ones_like(t), 2 * t], 1) / voxels.spacing
        lines = [
            torch.stack([(slopes if i == axis else values)[i] for i in range(3)]) for axis in (3, 0, 1, 2)
        ]
        weights = torch.stack([over_block(line, "mul").T for line in lines])
        sums = embedding_bag(nodes.repeat(4, 1), like, mode="sum", per_sample_weights=weights.flatten(0, 1))
        sums = sums.view(4, -1, 3, 6).float().permute(0, 2, 3, 1).contiguous()
        gradient = (self.axes.T.float() @ sums[1:].flatten(1)).view_as(sums[1:])
        first, shear = lame(self.poissons_ratio)
        identity = torch.eye(3).to(gradient)[..., None, None]
        return sums[0], 2 * shear * _symmetric(gradient) + first * identity * _trace(gradient)


class PlainFeatures:
    """With no first guess: the paper's description of one load, in its local basis (Eq. 33 to 36)."""

    def __init__(self, config: Config, setting: Setting) -> None:
        self.config, self.setting, like = config, setting, setting.skin.points
        self.surroundings = Surroundings(setting, SHAPE_SCALES[: 3 if config.point_head else 1])
        self.axes = torch.as_tensor(setting.axes).to(like)
        self.force, self.moment = torch.as_tensor(setting.cases).to(like).view(2, 3) @ self.axes.T
        self.centres = [
            sheet.areas @ sheet.points / sheet.areas.sum() for sheet in (setting.fixed, setting.loaded)
        ]
        skin = setting.skin
        self.volume = (skin.areas @ (skin.points * skin.normals).sum(1) / 3).item()

    def __call__(self, points: Tensor, normals: Tensor) -> Queries:
        """Describe `(n, 3)` points with their normals."""
        normals = normalize(normals)
        scalars, _ = self.surroundings(points.T, (normals @ self.axes).T)
        basis = local_basis(points, self.force if self.force.any() else self.moment)
        arms = [points - centre for centre in self.centres]
        vectors = torch.stack([normals, *arms, self.moment.expand_as(points)], 2)
        numbers = points.new_tensor([self.setting.poissons_ratio, self.force.norm(), math.log(self.volume)])
        features = [
            torch.stack(scalars if self.config.point_head else scalars[1:3], 1),
            (basis @ vectors).flatten(1),
            vectors[..., 1:3].norm(dim=1),
            numbers.expand(len(points), -1),
        ]
        basis = basis @ self.axes
        pairs = basis[:, ROWS, :, None] * basis[:, COLUMNS, None]
        bases = {  # a beam's trends with its cross-section
            "displacement": 10 * basis / self.volume**1.5,
            "stress": 3 * (pairs + pairs.mT)[..., ROWS, COLUMNS] / self.volume**1.2,
        }
        return Queries(points, torch.cat(features, 1), {name: b[:, :, None] for name, b in bases.items()})


def _trace(tensor: Tensor) -> Tensor:
    return tensor[0, 0] + tensor[1, 1] + tensor[2, 2]


def _symmetric(tensor: Tensor) -> Tensor:
    return (tensor + tensor.transpose(0, 1)) / 2


def _along_surface(tensor: Tensor, normals: Tensor) -> Tensor:
    """P T P of a symmetric `(3, 3, ..., n)` tensor, where P drops the part along `(3, n)` normals."""
    n = normals.view(3, *[1] * (tensor.ndim - 3), -1)
    across = (tensor * n).sum(1)
    outer = n[:, None] * (across - (across * n).sum(0) * n / 2)
    return tensor - outer - outer.transpose(0, 1)

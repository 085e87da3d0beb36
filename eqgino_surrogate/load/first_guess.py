"""A coarse solution on voxels, which the network corrects: the finite cell method.

Displacement is a quadratic B-spline on a regular grid, so that a wall thinner than a cell can still
bend. Each cell's stiffness is integrated over the part of it that is filled. Supports are stiff
springs. Lengths are in radii of the part, and Young's modulus is 1.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.polynomial.polynomial import polyder, polyvander
from numpy.typing import NDArray
from scipy.linalg import solveh_banded
from scipy.optimize import brentq
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from ..geometry.quadrature import Patches
from ..geometry.surface import groups
from .elasticity import lame, unit_loads
from .voxels import POWERS, Voxels, voxelise

CELLS = 1200
SUPPORT_STIFFNESS = 12.0  # times that of a cell
VOID_STIFFNESS = 1e-7  # keeps the matrix definite where a cell is all but empty
SPLINES = np.array([[0.5, -1, 0.5], [0.5, 1, -1], [0, 0, 0.5]])  # over a cell, in rising powers
BLOCK = np.array(list(product(range(3), repeat=3)))  # the nodes that reach into a cell


@dataclass(frozen=True)
class VoxelSolution:
    """The response to the six unit loads."""

    voxels: Voxels
    nodes: NDArray  # (m, 27) each piece's rows of `coefficients`
    coefficients: NDArray  # (n, 3 components, 6 loads)
    compliance: NDArray  # (6, 6) the work of each load on the displacement of each
    support_work: NDArray  # (6, 6) the part of that which goes into the supports' springs


def solve(
    points: NDArray, triangles: NDArray, skin: Patches, fixed: Patches, loaded: Patches, poissons_ratio: float
) -> VoxelSolution:
    """Solve for a closed surface, which `skin` covers, held and loaded on these patches."""
    area, volume = skin.areas.sum(), np.einsum("ni,ni,n->", skin.points, skin.normals, skin.areas) / 3
    spacing = brentq(lambda h: max(volume, 0) + 0.8 * area * h - CELLS * h**3, 1e-4, 10, xtol=1e-14)
    voxels = voxelise(points, triangles, spacing, fixed.points)
    nodes = _number(voxels)
    whole = np.einsum("a,b,c->abc", *[1 / np.arange(1, POWERS + 1)] * 3).ravel()
    stiffness = (voxels.moments + VOID_STIFFNESS * whole) @ (spacing * _stiffness_of_powers(poissons_ratio))

    def interpolation(patches: Patches) -> csr_array:
        pieces, within = voxels.locate(patches.points)
        weights = np.einsum("na,nb,nc->nabc", *polyvander(within.T, 2) @ SPLINES.T).ravel()
        rows = np.arange(0, len(weights) + 1, 27)
        return csr_array((weights, nodes[pieces].ravel(), rows), (len(pieces), nodes.max() + 1))

    held = interpolation(fixed)
    springs = ((held.T * (fixed.areas * SUPPORT_STIFFNESS / spacing)) @ held).tocoo()
    forces = interpolation(loaded).T @ unit_loads(loaded.points, loaded.areas).swapaxes(1, 2).reshape(-1, 18)
    band = _band(nodes, stiffness, springs)
    solution = solveh_banded(band, forces.reshape(-1, 6), overwrite_ab=True, lower=True, check_finite=False)
    support_work = solution.T @ (springs @ solution.reshape(-1, 18)).reshape(-1, 6)
    compliance = forces.reshape(-1, 6).T @ solution
    return VoxelSolution(voxels, nodes, solution.reshape(-1, 3, 6), compliance, support_work)


@cache
def _gradient_products() -> NDArray:
    """`(125, 27, 3, 27, 3)` the powers in the product of two nodes' derivatives."""
    line = np.stack([SPLINES, np.pad(polyder(SPLINES, axis=1), ((0, 0), (0, 1)))])
    pairs = np.array([[np.convolve(a, b) for b in line.reshape(6, 3)] for a in line.reshape(6, 3)])
    x, y, z = (
        pairs[np.ix_(rows, rows)] for rows in (BLOCK[:, None] + 3 * np.eye(3, dtype=int)).reshape(-1, 3).T
    )
    return np.einsum("pqa,pqb,pqc->abcpq", x, y, z).reshape(-1, 27, 3, 27, 3)


def _stiffness_of_powers(poissons_ratio: float) -> NDArray:
    """The lower triangle of a cell's 81 x 81 stiffness, for each of the 125 moments."""
    first, shear = lame(poissons_ratio)
    products = _gradient_products()
    stiffness = first * products + shear * products.swapaxes(2, 4)
    stiffness += shear * np.einsum("maibi->mab", products)[:, :, None, :, None] * np.eye(3)[:, None]
    return stiffness.reshape(-1, 81, 81)[:, *np.tril_indices(81)]


def _number(voxels: Voxels) -> NDArray:
    """`(m, 27)` each piece's nodes, shared where pieces touch and numbered for the narrowest band."""
    slots = np.arange(27 * len(voxels.cells)).reshape(-1, 3, 3, 3)
    same = [
        (slots[lower].take((1, 2), axis + 1).ravel(), slots[upper].take((0, 1), axis + 1).ravel())
        for axis, (lower, upper) in enumerate(voxels.contacts)
    ]
    links = groups(slots.size, *np.hstack(same)).reshape(-1, 27)
    places = np.zeros((links.max() + 1, 3), int)
    places[links] = voxels.cells[:, None] + BLOCK
    touches = csr_array((np.ones(links.size), links.ravel(), np.arange(0, links.size + 1, 27)))
    orders = [np.lexsort(np.roll(places.T, axis, 0)) for axis in range(3)]
    orders.append(reverse_cuthill_mckee((touches.T @ touches).tocsr(), symmetric_mode=True))
    return min((np.argsort(order)[links] for order in orders), key=lambda nodes: np.ptp(nodes, axis=1).max())


def _band(cell_nodes: NDArray, stiffness: NDArray, springs: coo_array) -> NDArray:
    """The whole matrix in LAPACK's lower band storage."""
    freedoms = (3 * cell_nodes[:, :, None] + np.arange(3)).reshape(-1, 81)
    width, count = np.ptp(freedoms, axis=1).max(), freedoms.max() + 1
    a, b = (freedoms.take(side, axis=1) for side in np.tril_indices(81))
    band = np.bincount(
        (np.minimum(a, b) * width + np.maximum(a, b)).ravel(), stiffness.ravel(), count * (width + 1)
    )
    band = band.reshape(count, -1).T
    lower = springs.row >= springs.col
    row, column = springs.row[lower], springs.col[lower]
    for axis in range(3):
        band[3 * (row - column), 3 * column + axis] += springs.data[lower]
    return band

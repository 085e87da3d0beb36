"""Cut a solid into pieces, each the connected material within one cell of a regular grid.

Two walls that share a cell are two pieces. So a slot narrower than a cell stays open.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyvander
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse import csc_array

from ..geometry.quadrature import enumerate_items
from ..geometry.rays import crossings
from ..geometry.surface import groups

GRAINS = 5  # along a cell's side: the finer grid that tells what touches what
RAYS_PER_SIDE = 9.4
POWERS = 5


@dataclass(frozen=True)
class Voxels:
    """Cell `c` is the cube from `origin + c * spacing`."""

    origin: NDArray  # (3,)
    spacing: float
    cells: NDArray  # (m, 3) each piece's cell
    moments: NDArray  # (m, 125) integrals of x^a y^b z^c over each piece, its cell taken as a unit cube
    contacts: list[NDArray]  # for each axis, (2, k) pieces that touch: the lower, then the upper
    nearest: NDArray  # the piece nearest to each grain

    def locate(self, points: NDArray) -> tuple[NDArray, NDArray]:
        """For `(n, 3)` points, their pieces and their places in those pieces' cells."""
        places = (points - self.origin) / self.spacing
        grains = (places * GRAINS).astype(int).clip(0, np.subtract(self.nearest.shape, 1))
        pieces = self.nearest[tuple(grains.T)]
        return pieces, places - self.cells[pieces]

    @property
    def filled(self) -> NDArray:
        """`(i, j, k)` the share of each cell that is material."""
        filled = np.zeros([size // GRAINS for size in self.nearest.shape])
        np.add.at(filled, tuple(self.cells.T), self.moments[:, 0])
        return filled


def voxelise(points: NDArray, triangles: NDArray, spacing: float, anchors: NDArray) -> Voxels:
    """The pieces of a closed surface. Specks that no anchor holds, which sampling can leave, are dropped."""
    entries, exits = crossings(points, triangles, spacing / RAYS_PER_SIDE)
    origin = spacing * (np.floor(entries.min(0) / spacing + 0.5) - 0.5)
    entries, exits = (entries - origin) / spacing, (exits - origin[0]) / spacing
    shape = np.r_[exits.max(), entries[:, 1:].max(0)].astype(int) + 1

    # Cut each ray's run through the material where it passes from cell to cell.
    run, step = enumerate_items((exits.astype(int) - entries[:, 0].astype(int) + 1).clip(0))
    cells = entries[run].astype(int) + np.outer(step, (1, 0, 0))
    start, y, z = (entries[run] - cells).clip(0).T
    end = (exits[run] - cells[:, 0]).clip(start, 1 - 1e-12)
    used, cell = np.unique(np.ravel_multi_index(tuple(cells.T), shape), return_inverse=True)
    first, last, j, k = (GRAINS * np.array([start, end, y, z])).astype(int)
    owner, along = enumerate_items(last - first + 1)
    grains = np.zeros((len(used), GRAINS, GRAINS, GRAINS), bool)
    grains[cell[owner], first[owner] + along, j[owner], k[owner]] = True
    within_cell = np.pad(ndimage.generate_binary_structure(3, 1)[None], ((1, 1), (0, 0), (0, 0), (0, 0)))
    labels, count = ndimage.label(grains, within_cell)
    piece = labels[cell, first, j, k] - 1

    lengthwise = (polyvander(end, POWERS) - polyvander(start, POWERS))[:, 1:] / np.arange(1, POWERS + 1)
    across = (polyvander(y, POWERS - 1)[:, :, None] * polyvander(z, POWERS - 1)[:, None]).reshape(len(y), -1)
    rows = (piece[:, None] * POWERS + np.arange(POWERS)).ravel()
    gather = csc_array(
        (lengthwise.ravel(), rows, np.arange(0, len(rows) + 1, POWERS)), (count * POWERS, len(y))
    )
    moments = (gather @ across).reshape(count, -1) / RAYS_PER_SIDE**2
    piece_cells = np.zeros((count, 3), int)
    piece_cells[piece] = cells

    grid = np.full(shape * GRAINS, -1, np.int32)
    x, y, z = np.unravel_index(used, shape)
    grid.reshape(shape[0], GRAINS, shape[1], GRAINS, shape[2], GRAINS)[x, :, y, :, z] = labels - 1
    contacts = [_contacts(grid.swapaxes(0, axis)) for axis in range(3)]
    voxels = Voxels(origin, spacing, piece_cells, moments, contacts, _nearest(grid))

    bodies = groups(count, *np.hstack(contacts))
    sizeable = np.bincount(bodies, moments[:, 0]) > 0.1
    kept = np.isin(bodies, bodies[voxels.locate(anchors)[0]]) & sizeable[bodies]
    if kept.all():
        return voxels
    numbers = np.r_[np.where(kept, np.cumsum(kept) - 1, -1), -1].astype(np.int32)
    contacts = [numbers[pairs[:, kept[pairs[0]]]] for pairs in contacts]
    return Voxels(origin, spacing, piece_cells[kept], moments[kept], contacts, _nearest(numbers[grid]))


def _contacts(grid: NDArray) -> NDArray:
    lower, upper = grid[GRAINS - 1 : -1 : GRAINS], grid[GRAINS::GRAINS]
    both = (lower >= 0) & (upper >= 0)
    return np.array(np.divmod(np.unique(lower[both].astype(int) << 32 | upper[both]), 1 << 32))


def _nearest(grid: NDArray) -> NDArray:
    return grid[
        tuple(
            ndimage.distance_transform_cdt(grid < 0, "taxicab", return_distances=False, return_indices=True)
        )
    ]

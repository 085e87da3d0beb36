"""Walls that face each other closely, which a model's grids would take for one."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from .frame import Frame
from .quadrature import Patches
from .refine import detailed
from .surface import Surface, lengths
from .transfer import Locator

NARROW = 0.0217  # in radii of the part: about 1% of its size
DEEP = 0.4  # in radii: the way round from one wall of a slit to the other
PROBES = 12


def facing_pairs(patches: Patches) -> NDArray:
    """`(2, k)` flat patches, about `NARROW` wide, that face each other across less than that."""
    flat = np.flatnonzero(lengths(patches.normals) > 0.995)
    points, normals = patches.points[flat], patches.normals[flat]
    a, b = pairs = KDTree(points + normals * NARROW / 2).query_pairs(1.2 * NARROW, output_type="ndarray").T
    gaps = np.einsum("ni,ni->n", points[b] - points[a], normals[a])
    opposed = np.einsum("ni,ni->n", normals[a], normals[b]) < -0.99
    return flat[pairs[:, opposed & (gaps > 1e-4) & (gaps < NARROW)]]


def gap_share(patches: Patches, pairs: NDArray) -> float:
    """The share of the area that lies in narrow gaps."""
    return float(patches.areas[np.unique(pairs)].sum() / patches.areas.sum())


def has_deep_slit(surface: Surface, patches: Patches, pairs: NDArray, frame: Frame) -> bool:
    """Whether some walls that nearly touch are far apart over the surface, unlike those of a groove."""
    rows, fine = pairs[:, :: pairs.shape[1] // PROBES + 1].ravel(), detailed(surface)
    triangles, weights = Locator(fine)(
        frame.to_world(patches.points[rows]), patches.normals[rows] @ frame.axes
    )
    starts, ends = fine.triangles[triangles, weights.argmax(1)].reshape(2, -1)
    tails, heads = fine.triangles[:, (1, 2, 0)].T.ravel(), fine.triangles[:, (2, 0, 1)].T.ravel()
    sides = csr_array((fine.side_lengths.ravel(), (tails, heads)), (len(fine.points),) * 2)
    ways = dijkstra(sides, indices=starts, limit=DEEP * frame.radius)
    return bool(np.isinf(ways[np.arange(len(ends)), ends]).any())

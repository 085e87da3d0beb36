"""Walls that face each other closely, which a model's grids would take for one."""

import numpy as np
from scipy.spatial import KDTree

from .quadrature import Patches
from .surface import lengths

NARROW = 0.0217  # in radii of the part: about 1% of its size


def gap_share(patches: Patches) -> float:
    """The share of the area, in patches about `NARROW` wide, where flat walls stand less than that apart."""
    flat = np.flatnonzero(lengths(patches.normals) > 0.995)
    points, normals = patches.points[flat], patches.normals[flat]
    a, b = KDTree(points + normals * NARROW / 2).query_pairs(1.2 * NARROW, output_type="ndarray").T
    gaps = np.einsum("ni,ni->n", points[b] - points[a], normals[a])
    facing = (np.einsum("ni,ni->n", normals[a], normals[b]) < -0.99) & (gaps > 1e-4) & (gaps < NARROW)
    return float(patches.areas[flat[np.union1d(a[facing], b[facing])]].sum() / patches.areas.sum())

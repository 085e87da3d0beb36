"""Make triangles into shells: joined along their edges and wound one way."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..threads import filled, in_blocks
from .surface import Surface, groups, lengths


def edges(triangles: NDArray) -> tuple[NDArray, NDArray]:
    """A key for each of the `3 m` sides, equal where sides coincide; and which of them run upwards."""
    tails, heads = triangles.ravel(), triangles.take((1, 2, 0), 1).ravel()
    return (np.minimum(tails, heads).astype(np.int64) << 32) | np.maximum(tails, heads), tails < heads


def is_closed(triangles: NDArray) -> bool:
    """Whether every edge is run along equally often in both directions."""
    keys, upwards = edges(triangles)
    return np.array_equal(np.sort(keys[upwards]), np.sort(keys[~upwards]))


def is_tidy(triangles: NDArray) -> bool:
    """Whether every edge is run along exactly once in each direction."""

    def directed(rows: slice) -> NDArray:
        keys, upwards = edges(triangles[rows])
        return (keys << 1 | upwards).reshape(-1, 3)

    keys = filled(np.empty(triangles.shape, np.int64), directed).ravel()
    keys.sort()
    return len(keys) % 2 == 0 and all(
        in_blocks(lambda rows: (keys[::2][rows] ^ keys[1::2][rows] == 1).all(), len(keys) // 2)
    )


def rim(triangles: NDArray) -> tuple[NDArray, NDArray]:
    """The tail and head points of the sides that belong to one triangle only."""
    _, first, counts = np.unique(edges(triangles)[0], return_index=True, return_counts=True)
    lone = first[counts == 1]
    return triangles.ravel()[lone], triangles[:, (1, 2, 0)].ravel()[lone]


def weld(points: NDArray, triangles: NDArray, tolerance: float) -> NDArray:
    """For each point, the one that stands for it once rim points that coincide are joined."""
    stand_in = np.arange(len(points))
    loose = np.unique(np.concatenate(rim(triangles)))
    if len(loose):
        pairs = KDTree(points[loose]).query_pairs(tolerance, output_type="ndarray")
        label = groups(len(loose), *pairs.T)
        stand_in[loose] = loose[np.unique(label, return_index=True)[1]][label]
    return stand_in


def distinct(triangles: NDArray) -> NDArray:
    """The numbers of the triangles that have three different corners and repeat no earlier one."""
    corners = np.sort(triangles, axis=1)
    order = np.lexsort(corners.T)
    corners = corners[order]
    repeats = np.r_[False, (corners[1:] == corners[:-1]).all(1)]
    return np.sort(order[~repeats & (np.diff(corners, axis=1) > 0).all(1)])


def neighbours(triangles: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The pairs of triangles that alone share an edge, and whether their windings clash."""
    keys, upwards = edges(triangles)
    order = np.argsort(keys, kind="stable")
    _, first, counts = np.unique(keys[order], return_index=True, return_counts=True)
    a, b = order[first[counts == 2]], order[first[counts == 2] + 1]
    return a // 3, b // 3, upwards[a] == upwards[b]


def rewind(triangles: NDArray) -> NDArray:
    """Flip triangles until neighbours agree.

    Each triangle is two nodes of a graph, as it is and flipped. Links join the states that agree.
    """
    (a, b, clash), count = neighbours(triangles), len(triangles)
    label = groups(2 * count, np.r_[a, a + count], np.r_[b + count * clash, b + count * ~clash])
    return flipped(triangles, label[:count] > label[count:])


def sheets(triangles: NDArray) -> NDArray:
    """Number the pieces that the surface falls into when it is cut wherever three or more triangles meet."""
    return groups(len(triangles), *neighbours(triangles)[:2])


def are_closed(triangles: NDArray, pieces: NDArray) -> bool:
    """Whether each piece is closed by itself."""
    apart = np.unique(pieces[:, None].astype(np.int64) << 32 | triangles, return_inverse=True)[1]
    return is_closed(apart)


def outermost(points: NDArray, triangles: NDArray) -> NDArray:
    """Which triangles can be seen from outside their body, and so are no inner wall.

    Round each edge, the sides of triangles that look into the same wedge are joined. That makes a shell
    for each room, and one for the outside, which alone has a volume above zero.
    """
    (keys, upwards), count = edges(triangles), len(triangles)
    start, axis = points[keys >> 32], points[keys & 0xFFFFFFFF] - points[keys >> 32]
    spokes = np.cross(axis, points[triangles[:, (2, 0, 1)].ravel()] - start)
    _, first, edge, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    zero = spokes[first[edge]]
    angles = np.arctan2((np.cross(zero, spokes) * axis).sum(1), (zero * spokes).sum(1) * lengths(axis))
    order, ends = np.lexsort((angles, edge)), np.cumsum(sizes)
    following = np.arange(1, len(order) + 1)
    following[ends - 1] = ends - sizes
    a, b = (rows[sizes[edge[order]] > 1] for rows in (order, order[following]))
    rooms = groups(2 * count, a // 3 + count * ~upwards[a], b // 3 + count * upwards[b])
    volumes = Surface(points, triangles).volumes
    return (np.bincount(rooms, np.r_[volumes, -volumes]) > 0)[rooms].reshape(2, -1).any(0)


def flipped(triangles: NDArray, which: NDArray) -> NDArray:
    """The triangles, with the winding of some reversed."""
    return np.where(which[:, None], triangles[:, (0, 2, 1)], triangles) if which.any() else triangles


def hole_area(points: NDArray, triangles: NDArray) -> float:
    """About how much area it would take to cover the holes: a fan from the middle of each rim."""
    tails, heads = rim(triangles)
    if len(tails) == 0:
        return 0.0
    loop = np.unique(groups(len(points), tails, heads)[tails], return_inverse=True)[1]
    middles = np.stack([np.bincount(loop, part) / np.bincount(loop) for part in points[tails].T], 1)[loop]
    return float(lengths(np.cross(points[tails] - middles, points[heads] - middles)).sum() / 2)

"""The faces and holes of a part: what an engineer points at."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .surface import Surface, groups, lengths
from .topology import neighbours

CREASE = np.cos(np.radians(38))  # a hole of ten sides is smooth; a chamfer of 45 degrees is not
SQUARE = 0.2  # the most that a normal of a hole's wall leans along its axis
FACE_ARRAY = "face_id"


@dataclass(frozen=True)
class Bore:
    """A cylinder that is hollow."""

    centre: NDArray
    axis: NDArray
    radius: float
    length: float
    closure: float  # the share of a full turn that its wall covers


class FaceMap:
    """Numbers a skin's faces from 1: as the CAD file does, or else its smooth patches, largest first."""

    def __init__(self, skin: Surface, cad_faces: NDArray | None) -> None:
        self.skin, self.cad_faces = skin, cad_faces

    @cached_property
    def smooth_pairs(self) -> NDArray:
        """`(2, k)` triangles that meet with no crease."""
        pairs = np.array(neighbours(self.skin.triangles)[:2])
        return pairs[:, np.einsum("ni,ni->n", *self.skin.normals[pairs]) > CREASE]

    @cached_property
    def patches(self) -> NDArray:
        """`(m,)` the number of each triangle's smooth patch."""
        labels = groups(len(self.skin.triangles), *self.smooth_pairs)
        shares = np.bincount(labels, self.skin.areas) / self.skin.areas.sum()
        # Rounded, so that equal faces keep the file's order in any pose.
        return np.argsort(np.argsort(-shares.round(5), kind="stable"))[labels] + 1

    @property
    def numbers(self) -> NDArray:
        """`(m,)` the number of each triangle's face."""
        return self.patches if self.cad_faces is None else self.cad_faces

    def hole_at(self, triangle: int) -> NDArray | None:
        """`(m,)` which triangles line the hole that this one lines, even if its mouth is rounded."""
        skin, count = self.skin, len(self.skin.triangles)
        a, b = self.smooth_pairs
        steps = csr_array((np.ones(2 * len(a), bool), (np.r_[a, b], np.r_[b, a])), (count, count))
        near = np.arange(count) == triangle
        for rings in (1, 1, 2, 4, 8):
            for _ in range(rings):
                near = near | (steps @ near)
            wall = near
            for _ in range(3):
                upright = np.abs(skin.normals @ _axis(skin, np.flatnonzero(wall))) < SQUARE
                labels = groups(count, *self.smooth_pairs[:, upright[a] & upright[b]])
                wall = labels == labels[triangle]
            if (found := bore(skin, np.flatnonzero(wall))) and found.closure > 0.8:
                return wall
        return None

    def patch_at(self, triangle: int) -> NDArray:
        """`(m,)` the hole, or else the smooth patch, that a triangle belongs to."""
        hole = self.hole_at(triangle)
        return self.patches == self.patches[triangle] if hole is None else hole

    def table(self) -> list[dict[str, Any]]:
        """A row for each face. The faces that make up one hole share a row."""
        skin, rows, seen = self.skin, [], set()
        order = np.argsort(self.numbers, kind="stable")
        numbers, starts = np.unique(self.numbers[order], return_index=True)
        for number, triangles in zip(numbers.tolist(), np.split(order, starts[1:]), strict=True):
            if number in seen or not skin.areas[triangles].any():
                continue
            found, together = bore(skin, triangles), [number]
            if found and 0.2 < found.closure <= 0.8 and self.cad_faces is not None:
                wall = self.hole_at(triangles[len(triangles) // 2])
                if wall is not None:
                    shares = np.bincount(self.numbers, wall) / np.bincount(self.numbers).clip(1)
                    together = sorted({number, *np.flatnonzero(shares > 0.5).tolist()})
                    triangles = np.flatnonzero(np.isin(self.numbers, together))
                    found = bore(skin, triangles)
            seen.update(together)
            areas = skin.areas[triangles]
            normal = areas @ skin.normals[triangles] / areas.sum()
            row = {"faces": together, "kind": "curved", "area": areas.sum()}
            row["centre"] = areas @ skin.centroids[triangles] / areas.sum()
            if found and found.closure > 0.8:
                row |= {"kind": "hole", "centre": found.centre, "direction": found.axis}
                row |= {"diameter": 2 * found.radius, "length": found.length}
            elif np.linalg.norm(normal) > 0.9995:
                row |= {"kind": "flat", "direction": normal}
            rows.append({name: np.asarray(value).tolist() for name, value in row.items()})
        return rows


def bore(skin: Surface, triangles: NDArray) -> Bore | None:
    """The hollow cylinder that these triangles lie on, if there is one."""
    areas, normals = skin.areas[triangles], skin.normals[triangles]
    if len(triangles) < 6 or np.linalg.norm(areas @ normals) > 0.99 * areas.sum():
        return None
    axis, middle = _axis(skin, triangles), areas @ skin.centroids[triangles] / areas.sum()
    offsets = skin.points[np.unique(skin.triangles[triangles])] - middle
    along = offsets @ axis
    flat = offsets - along[:, None] * axis
    # |p|^2 = 2 p.c + r^2 - |c|^2 is linear in the centre c.
    scale = lengths(flat).max()
    fit = np.linalg.lstsq(np.c_[2 * flat, np.full(len(flat), scale)], (flat**2).sum(1), rcond=1e-6)[0][:3]
    radii = lengths(flat - fit)
    inwards = np.einsum("ni,ni,n->", middle + fit - skin.centroids[triangles], normals, areas) > 0
    if not inwards or radii.std() > 0.04 * radii.mean() or areas @ (normals @ axis) ** 2 > 0.01 * areas.sum():
        return None
    gaps = np.diff(angles := np.sort(_angles(flat - fit, axis)), append=angles[0] + 2 * np.pi)
    centre = middle + fit + axis * (along.min() + along.max()) / 2
    return Bore(centre, axis, float(radii.mean()), float(np.ptp(along)), 1 - gaps.max() / (2 * np.pi))


def _axis(skin: Surface, triangles: NDArray) -> NDArray:
    """The direction that the triangles' normals point along least."""
    axis = np.linalg.eigh(skin.area_vectors[triangles].T @ skin.normals[triangles])[1][:, 0]
    return axis * np.sign(axis[np.abs(axis).argmax()])


def _angles(offsets: NDArray, axis: NDArray) -> NDArray:
    return np.arctan2(offsets @ np.cross(axis, offsets[0]), offsets @ offsets[0])

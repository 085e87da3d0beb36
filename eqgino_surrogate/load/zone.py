"""A region, found on a part."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from ..errors import InputError
from ..geometry.faces import FACE_ARRAY, FaceMap
from ..geometry.part import Part
from ..geometry.quadrature import Patches, split
from ..geometry.refine import detailed
from ..geometry.surface import Surface
from ..geometry.transfer import Locator
from ..recent import Recent
from .regions import Faces, Patch, Piece, Volume, as_text

PATCH_SIZE = 0.0207  # in radii of the part
LEAST_PATCHES = 150
SLACK = 1e-5  # of the radius: a face that lies on a region's boundary is in it
MAX_OVERLAP = 0.02
_zones: Recent["Zone"] = Recent(4)
_pairs: Recent[tuple["Zone", "Zone"]] = Recent(2)


@dataclass(frozen=True, eq=False)
class Zone:
    """Whole triangles of a part's skin, and whatever else of it lies within some volumes."""

    part: Part
    whole: NDArray  # (m,) bool
    volumes: tuple[Volume, ...]

    @cached_property
    def patches(self) -> Patches:
        """Small patches that cover it. A small zone gets smaller ones."""
        # Where bodies were joined, their buried and doubled faces must not count.
        joined = self.part.is_joined(self.part.solid)
        skin = self.part.solid if joined else self.part.skin
        size, near = PATCH_SIZE * skin.radius, np.arange(len(skin.triangles))
        if not self.volumes and not joined:
            near = np.flatnonzero(self.whole)
        elif not joined:
            close = skin.over_blocks(lambda block: self._within(block.centroids, block.side_lengths.max()))
            near = np.flatnonzero(self.whole | np.concatenate([found for _, found in close]))
        for _ in range(3):
            patches, owners = split(Surface(skin.points, skin.triangles[near]), size)
            if joined:
                inside = self.covers(patches.points, patches.normals)
            else:
                inside = self.whole[near[owners]] | self._within(patches.points)
            if inside.sum() >= LEAST_PATCHES:
                break
            near = np.unique(near[owners[inside | self._within(patches.points, size)]])
            size /= 3
        return Patches(patches.points[inside], patches.normals[inside], patches.areas[inside])

    @cached_property
    def centre(self) -> NDArray:
        """`(3,)` the centroid of its area."""
        return self.patches.areas @ self.patches.points / self.patches.areas.sum()

    @cached_property
    def points(self) -> NDArray:
        """`(n,)` which of the user's points lie in it."""
        skin = self.part.skin
        inside = self._within(skin.points) & (skin.point_areas > 0)
        inside[skin.triangles[self.whole]] = True
        return inside[self.part.stand_in]

    @cached_property
    def lifted(self) -> pv.PolyData:
        """Its triangles, moved just off the part so that they can be drawn over it."""
        skin = self.part.skin
        if self.volumes:  # their edges cut across large triangles
            skin = detailed(skin)
        used, triangles = np.unique(skin.triangles[self.triangles_of(skin)], return_inverse=True)
        patch = Surface(skin.points[used], triangles.reshape(-1, 3))
        lift = 0.003 * skin.radius * patch.point_normals if len(used) else 0
        return Surface(patch.points + lift, patch.triangles).mesh()

    def triangles_of(self, surface: Surface) -> NDArray:
        """Which triangles of any tessellation of the part lie in it."""
        if surface is self.part.skin:
            inside = surface.over_blocks(lambda block: self._within(block.centroids))
            return self.whole | np.concatenate([found for _, found in inside])
        return self.covers(surface.centroids, surface.normals)

    def covers(self, points: NDArray, normals: NDArray) -> NDArray:
        """Which of `(n, 3)` points on any tessellation of the part, with these normals, lie in it."""
        inside, skin = self._within(points), self.part.skin
        if self.whole.any():
            corners, reach = skin.points[skin.triangles[self.whole]], 0.02 * skin.radius
            near = ((points > corners.min((0, 1)) - reach) & (points < corners.max((0, 1)) + reach)).all(1)
            if near.any():
                inside[near] |= self.whole[self.part.locate(points[near], normals[near])[0]]
        return inside

    def _within(self, points: NDArray, slack: float = 0.0) -> NDArray:
        inside = np.zeros(len(points), bool)
        for volume in self.volumes:
            inside |= volume.contains(points, slack + SLACK * self.part.skin.radius)
        return inside


def face_map(mesh: pv.DataSet, part: Part) -> FaceMap:
    """The faces of a part that was made from this data set."""
    cad = np.asarray(mesh.cell_data[FACE_ARRAY], int)[part.cells] if FACE_ARRAY in mesh.cell_data else None
    return FaceMap(part.skin, cad)


def find_zone(mesh: pv.DataSet, part: Part, region: Sequence[Piece], role: str) -> Zone:
    """The union of a region's pieces, each of which must hold some surface."""
    faces, whole, volumes = face_map(mesh, part), np.zeros(len(part.cells), bool), []
    for piece in region:
        if isinstance(piece, Volume):
            volumes.append(piece)
            found = Zone(part, np.zeros_like(whole), (piece,)).patches.areas.any()
        else:
            triangles = _triangles(mesh, part, faces, piece)
            whole |= triangles
            found = part.skin.areas[triangles].any()
        if not found:
            spans = ", ".join(f"{low:.4g} to {high:.4g}" for low, high in np.reshape(mesh.bounds, (3, 2)))
            hint = "Mark every corner of a face" if isinstance(piece, str) else f"The part spans {spans}"
            raise InputError(f"The {role} region {as_text(piece)} holds none of the surface. {hint}.")
    return Zone(part, whole, tuple(volumes))


def marked(mesh: pv.DataSet, name: str) -> tuple[NDArray, bool]:
    """Where the array of this name, in any letter case, is not zero; and whether it is on points."""
    arrays = [(key, data) for data in (mesh.point_data, mesh.cell_data) for key in data]
    exact = [pair for pair in arrays if pair[0] == name]
    found = exact[:1] or [pair for pair in arrays if pair[0].lower() == name.strip().lower()]
    if len(found) != 1:
        raise InputError(
            f"The part has no array {name!r}; it has {', '.join(key for key, _ in arrays) or 'none'}. "
            "A region can also be faces:3,7 (see eqgino faces), patch:X,Y,Z, or a box, sphere or cylinder."
        )
    key, data = found[0]
    values = np.asarray(data[key])
    if values.ndim > 1 or values.dtype.kind not in "biuf":
        raise InputError(
            f"The array {key} cannot mark a region: it must hold one number for each point or cell."
        )
    return np.nan_to_num(values) != 0, data.association == pv.FieldAssociation.POINT


def _triangles(mesh: pv.DataSet, part: Part, faces: FaceMap, piece: str | Patch | Faces) -> NDArray:
    skin = part.skin
    if isinstance(piece, Faces):
        if unknown := sorted(set(piece.numbers) - set(np.unique(faces.numbers).tolist())):
            raise InputError(f"{part.name} has no face {unknown[0]}. List its faces with: eqgino faces FILE")
        return np.isin(faces.numbers, piece.numbers)
    if isinstance(piece, Patch):
        point = np.array([piece.point])
        if part.locate.tree.query(point)[0][0] > 0.5 * skin.radius:
            return np.zeros(len(skin.triangles), bool)
        return faces.patch_at(part.locate(point, np.zeros((1, 3)))[0][0])
    mask, on_points = marked(mesh, piece)
    if not on_points:
        return mask[part.cells]
    return (np.bincount(part.stand_in, mask, len(mask)) > 0)[skin.triangles].all(1)


def zone_of(mesh: pv.DataSet, part: Part, region: Any, role: str) -> Zone:
    """`find_zone`, of which the last few are kept."""
    arrays = [np.packbits(marked(mesh, piece)[0]) for piece in region if isinstance(piece, str)]
    arrays += [mesh.cell_data[FACE_ARRAY]] if FACE_ARRAY in mesh.cell_data else []
    key = part, region, *(np.asarray(array).tobytes() for array in arrays)
    return _zones.get(key, lambda: find_zone(mesh, part, region, role))


def zones(mesh: pv.DataSet, part: Part, fixed: Any, loaded: Any) -> tuple[Zone, Zone]:
    """Where a part is held and where it is loaded, checked against each other."""
    pair = zone_of(mesh, part, fixed, "fixed"), zone_of(mesh, part, loaded, "loaded")
    return _pairs.get(pair, lambda: _checked(*pair))


def _checked(fixed: Zone, loaded: Zone) -> tuple[Zone, Zone]:
    part, patches = fixed.part, loaded.patches
    if any(zone.patches.areas.sum() <= 0.2 * part.skin.areas[zone.whole].sum() for zone in (fixed, loaded)):
        raise InputError("A region lies buried where two bodies meet. Choose one on the outside.")
    shared = fixed.covers(patches.points, patches.normals)
    if (share := patches.areas[shared].sum() / patches.areas.sum()) > MAX_OVERLAP:
        raise InputError(
            f"{share:.0%} of the loaded region is also fixed, where a load goes straight into the support. "
            "Choose regions that do not overlap."
        )
    solid = part.solid
    if solid.shells.max() > 0:
        held = solid.shells[Locator(solid)(fixed.patches.points, fixed.patches.normals)[0]]
        loose = np.setdiff1d(np.flatnonzero(np.bincount(solid.shells, solid.volumes) > 0), held)
        if len(loose):
            place = ", ".join(f"{value:.4g}" for value in solid.centroids[solid.shells == loose[0]].mean(0))
            raise InputError(
                f"Nothing holds {len(loose)} separate piece(s) of {part.name}, the first near ({place}). "
                "Fix each piece, join it to the rest, or remove it."
            )
    return fixed, loaded

"""Look at a part and point at its faces, before any prediction."""

from typing import Any

import numpy as np
import pyvista as pv
from numpy.typing import ArrayLike

from .formats.read import Geometry
from .geometry.refine import detailed
from .load.regions import Faces, Patch, Region, as_text, pieces
from .load.zone import face_map, zone_of
from .physics import part_of


def faces(geometry: Geometry) -> list[dict[str, Any]]:
    """A part's holes, then its other faces from the largest down. Each row's `region` names it in a `Load`.

    >>> import eqgino_surrogate as eq
    >>> eq.faces(eq.example("bracket"))[0]["kind"]
    'hole'
    """
    rows = face_map(*part_of(geometry)).table()
    rows.sort(key=lambda row: (row["kind"] != "hole", -float(f"{row['area']:.3g}")))
    return [{"region": as_text(Faces(row["faces"]))} | row for row in rows]


def region_at(geometry: Geometry, point: ArrayLike) -> str:
    """The region that a click at a point means: the hole there, or else the CAD face or the smooth patch."""
    mesh, part = part_of(geometry)
    found, triangle = face_map(mesh, part), part.locate(np.array([point], float), np.zeros((1, 3)))[0][0]
    if found.cad_faces is not None and found.hole_at(triangle) is None:
        return as_text(Faces(found.cad_faces[triangle]))
    return as_text(Patch(tuple(part.skin.centroids[triangle])))


def surface_of(geometry: Geometry, region: Region | None = None) -> pv.PolyData:
    """The tidy surface that results are drawn on, or a region lifted just off it."""
    mesh, part = part_of(geometry)
    return (
        detailed(part.outside).mesh()
        if region is None
        else zone_of(mesh, part, pieces(region, "given"), "given").lifted
    )

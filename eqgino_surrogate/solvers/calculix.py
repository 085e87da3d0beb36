"""Linear statics with gmsh's quadratic tetrahedra and CalculiX.

The deck is dimensionless: the part's radius and Young's modulus are both 1.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from ..errors import InputError, SolverError
from ..formats.frd import read_frd
from ..geometry.frame import Frame
from ..geometry.mesher import run_mesher
from ..geometry.quadrature import unit
from ..geometry.refine import refined
from ..geometry.surface import Surface
from ..geometry.transfer import Locator
from .programs import require, run

FIDELITIES = {"standard": 1200, "fine": 4800, "finest": 19200}  # triangles on a part with no tight curves
TETRAHEDRON_FACES = [(0, 2, 1, 6, 5, 4), (0, 1, 3, 4, 8, 7), (1, 2, 3, 5, 9, 8), (2, 0, 3, 6, 7, 9)]
DECK = """*MATERIAL,NAME=M
*ELASTIC
1,{poissons_ratio:.10f}
*SOLID SECTION,ELSET=PART,MATERIAL=M
*BOUNDARY
HELD,1,3
*STEP
*STATIC
*NODE FILE
U
*EL FILE
S,NOE
*CLOAD"""


def fill(surface: Surface, cad: Path | None, fidelity: str) -> tuple[NDArray, NDArray]:
    """`(n, 3)` nodes and `(m, 10)` tetrahedra. They follow the CAD file where that can be meshed."""
    require("ccx")
    frame, area = Frame(surface.centre, surface.radius, np.eye(3)), surface.areas.sum()
    size = np.sqrt(area / FIDELITIES[fidelity] / 0.433)
    # Mmg reads curves into long triangles, so they are cut first.
    fine, _ = refined(surface, size)
    used, triangles = np.unique(fine.triangles, return_inverse=True)
    local = {"points": np.ascontiguousarray(frame.to_local(fine.points[used])), "triangles": triangles}
    attempts: list[dict[str, Any]] = [{"job": "cad_volume", "path": str(cad), "size": size}] if cad else []
    for share in (1, 0.8, 0.6):  # thin walls that are drawn too coarsely cut through each other
        attempts.append({"job": "surface_volume", "size": share * size / frame.radius, **local})
    patience = 20 + (FIDELITIES[fidelity] + len(triangles)) / 300
    for attempt in attempts:
        try:
            arrays = run_mesher(
                failure="The part could not be filled with tetrahedra", time_limit=patience, **attempt
            )
        except InputError as error:
            failure = str(error)
            continue
        points, cells = arrays["points"], arrays["cells"]
        if "points" in attempt:
            points = _curved(frame.to_world(points), cells, surface)
        if abs(_jacobians(points, cells)[:, 4:].mean(1).sum() / 6 / surface.volume - 1) < 0.03:
            return points, cells
        failure = "The tetrahedra do not fill the part. Check that its surface does not cut through itself."
    raise SolverError(failure)


def _curved(points: NDArray, cells: NDArray, surface: Surface) -> NDArray:
    """Move the outer nodes onto the surface, but for those that would crush a tetrahedron."""
    faces = outer_faces(cells)
    normals = np.zeros_like(points)
    np.add.at(normals, faces, Surface(points, faces[:, :3]).normals[:, None])
    outer, moved = np.unique(faces[:, 3:]), points.copy()
    triangles, weights = Locator(surface)(points[outer], unit(normals[outer]))
    moved[outer] = np.einsum("nc,nci->ni", weights, surface.points[surface.triangles[triangles]])
    straight = _jacobians(points, cells)
    while (crushed := (_jacobians(moved, cells) < 0.2 * straight).any(1)).any():
        moved[cells[crushed]] = points[cells[crushed]]
    return moved


def _jacobians(points: NDArray, cells: NDArray) -> NDArray:
    """`(m, 8)` determinants at each tetrahedron's corners, then at its Gauss points."""
    places = np.vstack([np.eye(4), 0.1381966 + 0.4472136 * np.eye(4)])[:, :, None]
    slopes = np.vstack([-np.ones(3), np.eye(3)])
    a, b = np.array([(0, 1), (1, 2), (2, 0), (0, 3), (1, 3), (2, 3)]).T
    shapes = np.hstack([(4 * places - 1) * slopes, 4 * (places[:, a] * slopes[b] + places[:, b] * slopes[a])])
    x, y, z = np.einsum("qni,mnj->imqj", shapes, points[cells], optimize=True)
    return np.einsum("mqj,mqj->mq", np.cross(x, y), z)


def outer_faces(cells: NDArray) -> NDArray:
    """`(k, 6)` corners, then middles of sides, of the faces that belong to one tetrahedron only."""
    faces = cells[:, TETRAHEDRON_FACES].reshape(-1, 6)
    middles = np.sort(faces[:, 3:], axis=1)  # two sides name a face
    _, first, counts = np.unique(middles[:, 0] << 32 | middles[:, 1], return_index=True, return_counts=True)
    return faces[first[counts == 1]]


def solve_statics(
    points: NDArray, cells: NDArray, held: NDArray, forces: NDArray, poissons_ratio: float
) -> pv.UnstructuredGrid:
    """The mesh with `displacement` and `stress`, given `(n,)` held nodes and `(n, 3)` forces."""
    with tempfile.TemporaryDirectory(prefix="eqgino-") as scratch:
        node, axis = forces.nonzero()
        with Path(scratch, "part.inp").open("w") as deck:
            for header, columns, form in (
                ("*NODE", (np.arange(len(points)) + 1, points), "%d,%.12e,%.12e,%.12e"),
                ("*ELEMENT,TYPE=C3D10,ELSET=PART", (np.arange(len(cells)) + 1, cells + 1), "%d"),
                ("*NSET,NSET=HELD", (np.flatnonzero(held) + 1,), "%d"),
                (
                    DECK.format(poissons_ratio=poissons_ratio),
                    (node + 1, axis + 1, forces[node, axis]),
                    "%d,%d,%.12e",
                ),
            ):
                np.savetxt(deck, np.column_stack(columns), form, ",", header=header, comments="")
            deck.write("*END STEP\n")
        log = run("ccx", "part", folder=Path(scratch))
        if "*ERROR" in log:
            raise SolverError(f"CalculiX failed: {' '.join(log[log.index('*ERROR') :][:200].split())}")
        solved = read_frd(Path(scratch, "part.frd"))
    if "stress" not in solved.point_data or not np.isfinite(solved.point_data["stress"]).all():
        raise SolverError("CalculiX gave no stresses. It may have run out of memory.")
    solved.points = points  # the file keeps six digits
    return solved

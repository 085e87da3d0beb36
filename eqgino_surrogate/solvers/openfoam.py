"""Steady RANS round a body, in a free stream or over a ground, with OpenFOAM.

The case in `wind_tunnel/` is dimensionless: the body's diameter and the wind, along +x, are both 1.
"""

import re
import shutil
import tempfile
from dataclasses import dataclass, replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pyvista as pv
from numpy.typing import ArrayLike, NDArray

from ..errors import SolverError
from ..geometry.surface import Surface
from .programs import run

TUNNEL = np.array([(-2.2, -2.2, -2.2), (4.0, 2.2, 2.2)])
TURBULENCE_INTENSITY = 0.01
EDDY_VISCOSITY_RATIO = 10
MAX_DRIFT = 0.05
ROUNDS = (0, 1, 1.5, 2, 3)  # where the solver stops to see if the force has settled
CELLS_PER_WALL_FACE = 27
GAP_CELLS = 2.5  # across the gap under a body, below which they are halved


@dataclass(frozen=True)
class Mesh:
    """How finely a flow is solved."""

    wall_faces: int  # on the body, before edges and tight curves are refined
    wall_level: int  # halvings from the tunnel's cells to the wall's
    iterations: int  # at least; up to three times as many while the force drifts
    edge_levels: int = 2


FIDELITIES = {"standard": Mesh(800, 3, 70), "fine": Mesh(3200, 4, 160), "finest": Mesh(12800, 5, 320)}


def solve_flow(body: pv.PolyData, reynolds: float, mesh: Mesh, floor: float = -np.inf) -> pv.PolyData:
    """Solve the flow round triangles that lie in the ball of diameter 1 about the origin, above z = `floor`.

    Returns the solver's own wall, with the point arrays `pressure` and `wall_shear_stress` as
    shares of the dynamic pressure, and the field data `cells`, `iterations` and `drift`.
    """
    with tempfile.TemporaryDirectory(prefix="eqgino-") as scratch:
        case = Path(scratch)
        shutil.copytree(
            Path(__file__).with_name("wind_tunnel"), case, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
        (case / "constant/triSurface").mkdir()
        body.save(case / "constant/triSurface/body.stl")
        parameters = _make_mesh(case, body, reynolds, mesh, floor)
        run("renumberMesh", "-overwrite", folder=case)  # neighbours side by side: a quarter quicker
        run("potentialFoam", folder=case)
        for start, end in pairwise(round(share * mesh.iterations) for share in ROUNDS):
            settled = start or int(0.6 * end)
            _write(case, parameters | {"lastIteration": end, "averageFrom": settled})
            run("simpleFoam", folder=case)
            forces = np.loadtxt(case / f"postProcessing/forces/{start}/force.dat")[settled - end :, 1:4]
            if (change := drift(forces, body.area)) <= MAX_DRIFT:
                wall = _read_wall(case, end)
                wall.field_data["drift"] = [change]
                return wall
    raise SolverError(
        f"The flow did not converge: its force still drifts by {change:.0%} after {end} iterations. "
        "Try another fidelity."
    )


def drift(forces: NDArray, area: float) -> float:
    """The relative change of the mean force between the halves of an `(iterations, 3)` history."""
    early, late = (half.mean(0) for half in np.array_split(forces, 2))
    least = 0.01 * area  # a streamlined body has almost no force to compare with
    return float(np.linalg.norm(late - early) / np.maximum(np.linalg.norm(late), least))


def _make_mesh(
    case: Path, body: pv.PolyData, reynolds: float, mesh: Mesh, floor: float
) -> dict[str, ArrayLike]:
    """Mesh the tunnel. A smooth body spends no cells on edges, so it gets them all over instead."""
    budget = CELLS_PER_WALL_FACE * mesh.wall_faces
    for _ in range(2):
        parameters = _parameters(body, reynolds, mesh, floor)
        _write(case, parameters)
        run("blockMesh", folder=case)
        log = run("snappyHexMesh", "-overwrite", folder=case)
        cells = int(re.findall(r"cells:(\d+)", log)[-1])
        if cells > 0.65 * budget:
            break
        mesh = replace(mesh, wall_faces=mesh.wall_faces * budget // cells)
    return parameters


def _parameters(body: pv.PolyData, reynolds: float, mesh: Mesh, floor: float) -> dict[str, ArrayLike]:
    cell = np.sqrt(body.area / mesh.wall_faces) * 2**mesh.wall_level
    cells = np.ceil(np.ptp(TUNNEL, axis=0) / cell).astype(int)
    # The odd offset keeps the faces of the cells off a body's planes of symmetry.
    low, high = TUNNEL.mean(0) + np.outer((-0.5, 0.5), cells * cell) + 0.0137 * cell
    if floor > low[2]:
        cells[2] = np.ceil((high[2] - floor) / cell)
        low[2], high[2] = floor, floor + cells[2] * cell
    bounds = np.reshape(body.bounds, (3, 2))
    k = 1.5 * TURBULENCE_INTENSITY**2
    return {
        "tunnelCorners": [corner[::-1] for corner in product(*np.c_[low, high][::-1])],
        "tunnelCells": cells,
        "wakeMin": bounds[:, 0] - 0.08,
        "wakeMax": bounds[:, 1] + (0.5, 0.08, 0.08),
        "wakeLevel": mesh.wall_level - 1,
        **_underbody(body, floor, GAP_CELLS * cell / 2**mesh.wall_level, mesh.wall_level + 1),
        "wallLevel": mesh.wall_level,
        "edgeLevel": mesh.wall_level + mesh.edge_levels,
        "averageFrom": 0,
        "lastIteration": mesh.iterations,
        "roundLength": mesh.iterations // 2,
        "viscosity": 1 / reynolds,
        "inletK": k,
        "inletOmega": k * reynolds / EDDY_VISCOSITY_RATIO,
    }


def _underbody(body: pv.PolyData, floor: float, narrow: float, level: int) -> dict[str, ArrayLike]:
    """The box in which cells are halved, where much of the body lies less than `narrow` above the floor."""
    surface = Surface(np.asarray(body.points, float), body.regular_faces)
    heights = surface.centroids[:, 2] - floor
    close = (surface.normals[:, 2] < -0.7) & (heights > 0) & (heights < narrow)
    if surface.areas @ close < 0.03 * body.area:
        return {"gapMin": (0, 0, 0), "gapMax": (1, 1, 1), "gapLevel": 0}
    corners = surface.points[surface.triangles[close].ravel()]
    top = floor + np.average(heights[close], weights=surface.areas[close]) + narrow / GAP_CELLS / 2
    return {"gapMin": (*corners.min(0)[:2], floor), "gapMax": (*corners.max(0)[:2], top), "gapLevel": level}


def _write(case: Path, parameters: dict[str, ArrayLike]) -> None:
    def text(value: NDArray) -> str:
        return f"({' '.join(map(text, value))})" if value.ndim else str(value)

    lines = (f"{name} {text(np.asarray(value))};\n" for name, value in parameters.items())
    (case / "parameters").write_text("".join(lines))


def _read_wall(case: Path, iteration: int) -> pv.PolyData:
    (case / "case.foam").touch()
    reader = pv.OpenFOAMReader(case / "case.foam")
    reader.set_active_time_value(iteration)
    blocks = reader.read()
    if "body" not in blocks["boundary"].keys():  # noqa: SIM118 - `in` on a MultiBlock compares blocks
        raise SolverError("The body is too thin for the solver's mesh to find. Try a finer fidelity.")
    patch = blocks["boundary"]["body"]
    wall = pv.PolyData(patch.points, patch.faces)
    wall.point_data["pressure"] = 2 * patch.point_data["pMean"]
    # OpenFOAM gives the wall's pull on the fluid.
    wall.point_data["wall_shear_stress"] = -2 * patch.point_data["wallShearStressMean"]
    wall.field_data["cells"] = [blocks["internalMesh"].n_cells]
    wall.field_data["iterations"] = [iteration]
    low, high = np.percentile(wall.point_data["pressure"], (0.5, 99.5))
    if not -10 < low <= high < 1.3:  # no steady flow exceeds the stagnation pressure, which is 1
        raise SolverError(
            f"The flow did not converge: its pressure coefficient runs from {low:.3g} to {high:.3g}."
        )
    return wall

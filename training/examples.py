"""Rebuild the bundled example parts.

python -m training.examples
"""

import gmsh
import numpy as np
import pyvista as pv
from manifold3d import Manifold
from mmgpy import MmgMeshS

from eqgino_surrogate import examples
from eqgino_surrogate.geometry.refine import refined
from eqgino_surrogate.geometry.surface import Surface
from eqgino_surrogate.shapes.primitives import rod, rounded_hull, to_mesh, union

FOLDER = examples.FOLDER


def van() -> None:
    """A delivery van in metres, nose towards -x, with z up."""

    def hull(*sections: tuple[float, float, float]) -> Manifold:
        return rounded_hull([(x, side * y, z) for x, y, z in sections for side in (-1, 1)], 0.14)

    low = hull(
        (-2.35, 0.66, 0.48),
        (-2.3, 0.62, 0.85),
        (-1.6, 0.82, 1.1),
        (-1.7, 0.84, 0.45),
        (2.3, 0.84, 0.5),
        (2.3, 0.84, 1.1),
    )
    cab = hull((-1.6, 0.8, 1.05), (-0.75, 0.7, 1.9), (0, 0.73, 2.0), (2.22, 0.72, 1.96), (2.3, 0.83, 1.05))
    wheels = [
        rod(0.28, 0.37).rotate((90, 0, 0)).translate((x, y, 0.37))
        for x in (-1.5, 1.45)
        for y in (-0.87, 0.87)
    ]
    mesh = to_mesh(union(low, cab, *wheels).simplify(1e-3))
    fine, _ = refined(Surface(np.asarray(mesh.points), mesh.regular_faces), 0.12)
    even = MmgMeshS(fine.points, fine.triangles.astype(np.int32))
    even.remesh(hmax=0.11, hmin=0.05, hausd=0.004, ar=38, verbose=-1)
    mesh = pv.PolyData.from_regular_faces(even.get_vertices().astype(np.float32), even.get_triangles())
    mesh.field_data["length_unit"] = ["m"]
    mesh.save(FOLDER / "van.vtp")


def bracket() -> None:
    """An eye on a bolted foot, with a rib, in millimetres."""
    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    occ = gmsh.model.occ
    foot = occ.extrude([(2, occ.addRectangle(-50, -35, 0, 100, 70, roundedRadius=11))], 0, 0, 9)[1]
    ear = [(3, occ.addBox(-20, -6, 9, 40, 12, 41)), (3, occ.addCylinder(0, -6, 50, 0, 12, 0, 20))]
    rib = [(3, occ.addWedge(0, 0, 0, 26, 24, 8))]
    occ.rotate(rib, 0, 0, 0, 1, 1, 1, 2 * np.pi / 3)
    occ.translate(rib, -4, 6, 9)
    solid = occ.fuse([foot], ear + rib)[0]
    holes = [occ.addCylinder(x, y, -1, 0, 0, 11, 4.5) for x in (-38, 38) for y in (-23, 23)]
    occ.cut(solid, [(3, tag) for tag in (*holes, occ.addCylinder(0, -7, 50, 0, 14, 0, 10))])
    occ.synchronize()
    gmsh.write(str(FOLDER / "bracket.step"))
    gmsh.finalize()


if __name__ == "__main__":
    van()
    bracket()

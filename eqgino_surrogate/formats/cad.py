"""STEP and IGES, through gmsh's OpenCASCADE."""

from pathlib import Path

import pyvista as pv

from ..geometry.mesher import run_mesher


def read_cad(path: Path) -> pv.PolyData:
    """Triangles in millimetres, with the number of each one's CAD face in `face_id`."""
    arrays = run_mesher("cad_surface", f"{path} could not be read as CAD", path=str(path.absolute()))
    mesh = pv.PolyData.from_regular_faces(arrays["points"], arrays["triangles"])
    mesh.cell_data.set_array(arrays["faces"], "face_id")
    return mesh

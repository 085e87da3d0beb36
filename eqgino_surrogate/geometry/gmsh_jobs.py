"""What gmsh does for us. `mesher.py` runs this file as a script, so it imports none of the package."""

import sys
from pathlib import Path

import gmsh
import numpy as np
from numpy.typing import NDArray

TRIANGLE = 2


def cad_surface(path: NDArray) -> dict[str, NDArray]:
    """Triangulate a CAD file finely enough to show fields on."""
    gmsh.model.occ.importShapes(str(path), highestDimOnly=False)  # in millimetres, whatever the file's unit
    gmsh.model.occ.synchronize()
    if not gmsh.model.getEntities(2):
        raise ValueError("it holds no faces")
    if not gmsh.model.getEntities(3):
        gmsh.model.occ.healShapes(tolerance=1e-5 * _diagonal(), fixSmallEdges=False, fixSmallFaces=False)
        gmsh.model.occ.synchronize()
    faces = [tag for _, tag in gmsh.model.getEntities(2)]
    area = sum(gmsh.model.occ.getMass(2, tag) for tag in faces)
    size = np.sqrt(area / 4000)
    _set(MeshSizeMax=size, MeshSizeMin=size / 6, MeshSizeFromCurvature=20, MeshSizeExtendFromBoundary=0)
    gmsh.model.mesh.generate(2)
    corners = [gmsh.model.mesh.getElementsByType(TRIANGLE, tag)[1] for tag in faces]
    counts = [len(tags) // 3 for tags in corners]
    if 0 in counts:
        raise ValueError(f"its face {counts.index(0) + 1} cannot be triangulated; repair it in CAD")
    points, triangles = _numbered(np.concatenate(corners).reshape(-1, 3))
    return {"points": points, "triangles": triangles, "faces": np.repeat(np.arange(len(faces)) + 1, counts)}


def _diagonal() -> float:
    return float(np.linalg.norm(np.diff(np.reshape(gmsh.model.getBoundingBox(-1, -1), (2, 3)), axis=0)))


def _set(**options: float) -> None:
    for name, value in options.items():
        gmsh.option.setNumber(f"Mesh.{name}", value)


def _numbered(elements: NDArray) -> tuple[NDArray, NDArray]:
    """The points that the elements use, and the elements with those numbered from zero."""
    tags, coordinates, _ = gmsh.model.mesh.getNodes()
    used, cells = np.unique(elements, return_inverse=True)
    order = np.argsort(tags)
    return coordinates.reshape(-1, 3)[order[np.searchsorted(tags, used, sorter=order)]], cells


if __name__ == "__main__":
    job, folder = sys.argv[1:]
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Terminal", 0)
    try:
        arrays = {"cad_surface": cad_surface}[job](**np.load(Path(folder, "in.npz")))
    except Exception as error:  # gmsh raises the bare class
        sys.exit(str(error))
    np.savez(Path(folder, "out.npz"), allow_pickle=False, **arrays)

"""What gmsh does for us. `mesher.py` runs this file as a script, so it imports none of the package."""

import sys
from pathlib import Path

import gmsh
import numpy as np
from numpy.typing import NDArray

TRIANGLE, TETRAHEDRON10 = 2, 11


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


def cad_volume(path: NDArray, size: NDArray) -> dict[str, NDArray]:
    """Fill a CAD file's solids, joined where they touch, with tetrahedra that follow its curves."""
    gmsh.model.occ.importShapes(str(path))
    solids = gmsh.model.occ.getEntities(3)
    if len(solids) > 1:
        gmsh.model.occ.fuse(solids[:1], solids[1:])
    gmsh.model.occ.synchronize()
    _set(MeshSizeFromCurvature=10, HighOrderOptimize=1)
    return _tetrahedra(float(size))


def surface_volume(points: NDArray, triangles: NDArray, size: NDArray) -> dict[str, NDArray]:
    """Fill closed triangles with tetrahedra, on new triangles of about this size."""
    from mmgpy import MmgMeshS  # gmsh's own remeshing fails on many closed surfaces

    surface, side = MmgMeshS(points, triangles.astype(np.int32)), float(size)
    surface.remesh(hmax=side, hmin=side / 3.5, hausd=side / 16, hgrad=1.6, ar=38, verbose=-1)
    points, triangles = surface.get_vertices(), surface.get_triangles()
    gmsh.model.addDiscreteEntity(2, 1)
    gmsh.model.mesh.addNodes(2, 1, np.arange(len(points)) + 1, points.ravel())
    gmsh.model.mesh.addElementsByType(1, TRIANGLE, np.arange(len(triangles)) + 1, triangles.ravel() + 1)
    gmsh.model.geo.addVolume([gmsh.model.geo.addSurfaceLoop([1])])
    gmsh.model.geo.synchronize()
    _set(SecondOrderLinear=1)
    return _tetrahedra(float(size))


def mesh_file(path: NDArray) -> dict[str, NDArray]:
    """The nodes, the elements by dimension and type, and the physical groups of a mesh file."""
    gmsh.merge(str(path))
    mesh = gmsh.model.mesh
    tags, points, _ = mesh.getNodes()
    arrays = {"tags": tags, "points": points.reshape(-1, 3)}
    for dimension in (2, 3):
        for kind, numbers, nodes in zip(*mesh.getElements(dimension), strict=True):
            arrays[f"elements {dimension} {kind}"] = np.c_[numbers, nodes.reshape(len(numbers), -1)]
    for dimension, group in gmsh.model.getPhysicalGroups():
        key = f"{dimension} {group}"
        arrays[f"name {key}"] = np.array(gmsh.model.getPhysicalName(dimension, group) or f"group_{group}")
        if dimension == gmsh.model.getDimension():
            entities = gmsh.model.getEntitiesForPhysicalGroup(dimension, group)
            arrays[f"members {key}"] = np.concatenate(
                [tags for e in entities for tags in mesh.getElements(dimension, e)[1]]
            )
        else:
            arrays[f"nodes {key}"] = mesh.getNodesForPhysicalGroup(dimension, group)[0]
    return arrays


def _tetrahedra(size: float) -> dict[str, NDArray]:
    _set(MeshSizeMax=size, MeshSizeMin=size / 3, MeshSizeExtendFromBoundary=0, ElementOrder=2)
    gmsh.model.mesh.generate(3)
    tags, corners = gmsh.model.mesh.getElementsByType(TETRAHEDRON10)
    if len(tags) == 0 or gmsh.model.mesh.getElementQualities(tags, "minDetJac").min() <= 0:
        raise ValueError("its tetrahedra are missing or turned inside out")
    points, cells = _numbered(corners.reshape(-1, 10))
    return {
        "points": points,
        "cells": cells[:, (0, 1, 2, 3, 4, 5, 6, 7, 9, 8)],
    }  # as VTK and CalculiX order them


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
    name, folder = sys.argv[1:]
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Terminal", 0)
    try:
        arrays = {job.__name__: job for job in (cad_surface, cad_volume, surface_volume, mesh_file)}[name](
            **np.load(Path(folder, "in.npz"))
        )
    except Exception as error:  # gmsh raises the bare class
        sys.exit(str(error))
    np.savez(Path(folder, "out.npz"), allow_pickle=False, **arrays)

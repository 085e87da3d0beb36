"""Each reader, beside PyVista's where that knows the type."""

import gzip
from pathlib import Path

import numpy as np
import pyvista as pv
import trimesh

import eqgino_surrogate as eq

from .shapes import lump
from .timing import repeats, seconds, show

MAX_TEXT_POINTS = 2_000_000  # above it, writing the file would take most of the benchmark's time
# The lines before the nodes, a node, the lines before the triangles, a triangle, and the end.
DECKS = {
    ".bdf": ("BEGIN BULK", "GRID,%d,,%.6f,%.6f,%.6f", "$", "CTRIA3,%d,1,%d,%d,%d", "ENDDATA"),
    ".inp": ("*NODE", "%d,%.6f,%.6f,%.6f", "*ELEMENT,TYPE=S3", "%d,%d,%d,%d", "**"),
    ".msh": (
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{n}",
        "%d %.6f %.6f %.6f",
        "$EndNodes\n$Elements\n{m}",
        "%d 2 2 0 1 %d %d %d",
        "$EndElements",
    ),
    ".frd": (  # it holds solids alone, so each triangle is a flat tetrahedron
        "    2C",
        " -1%10d%12.5E%12.5E%12.5E",
        " -3\n    3C",
        " -1%10d    3\n -2%10d%10d%10d         1",
        " -3\n 9999",
    ),
}


def readers(count: int, folder: Path) -> None:
    """From a file on disk to a data set."""
    part = lump(count, 0)
    binary, text = (
        (".stl", ".ply", ".vtp", ".vtu", ".vtk", ".vtkhdf", ".glb"),
        (".obj", ".3mf", ".stl.gz", *DECKS),
    )
    for suffix in binary + text * (count <= MAX_TEXT_POINTS):
        _write(part, path := folder / f"part{suffix}")
        peer = seconds(pv.read, [path] * repeats(count)) if suffix in (*binary[:-1], ".obj") else None
        show(f"Python: read {suffix}", seconds(eq.read, [path] * repeats(count)), peer, "PyVista")
        path.unlink()
    if count < 10_000:  # a CAD file has no count of points
        show("Python: read the example .step", seconds(eq.read, [eq.example("bracket")] * 3))


def _write(part: pv.PolyData, path: Path) -> None:
    if path.suffix in DECKS:
        start, node, middle, element, end = DECKS[path.suffix]
        with path.open("w") as file:
            for head, form, rows in ((start, node, part.points), (middle, element, part.regular_faces + 1)):
                file.write(head.format(n=part.n_points, m=part.n_cells) + "\n")
                file.write((form + "\n") * len(rows) % tuple(np.c_[1 : len(rows) + 1, rows].ravel().tolist()))
            file.write(end + "\n")
    elif path.suffix in (".glb", ".3mf"):
        trimesh.Trimesh(part.points, part.regular_faces, process=False).export(path)
    elif path.suffix == ".gz":
        part.save(path.with_suffix(""))
        path.write_bytes(gzip.compress(path.with_suffix("").read_bytes(), 1))
    else:
        (part.cast_to_unstructured_grid() if path.suffix == ".vtu" else part).save(path)

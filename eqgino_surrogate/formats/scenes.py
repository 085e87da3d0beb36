"""3MF and glTF, through trimesh."""

import zipfile
from pathlib import Path

import numpy as np
import pyvista as pv
import trimesh

from .deck import MAX_SETS, NOTES_ARRAY
from .limits import check_bytes, check_points


def read_scene(path: Path) -> tuple[pv.PolyData, str | None]:
    """Every body in its place, each named in a cell array, and the file's unit if it can be relied on."""
    kind = path.suffix.lower()[1:]
    try:
        if kind == "3mf":
            with zipfile.ZipFile(path) as archive:
                check_bytes(sum(entry.file_size for entry in archive.infolist()), path)
        scene = trimesh.load_scene(path, file_type=kind, process=False, skip_materials=True)
        placed = [(node, *scene.graph[node]) for node in scene.graph.nodes_geometry]
    except Exception as error:  # trimesh lets through whatever its parsers raise
        raise ValueError(str(error) or "it is damaged") from error
    bodies = [
        (name, matrix, body)
        for name, matrix, key in placed
        if isinstance(body := scene.geometry[key], trimesh.Trimesh)
    ]
    if not bodies:
        raise ValueError("it holds no triangles")
    sizes = [len(body.vertices) for *_, body in bodies]
    check_points(sum(sizes), path)
    points = np.vstack([trimesh.transform_points(body.vertices, matrix) for _, matrix, body in bodies])
    starts = np.cumsum([0, *sizes])
    mesh = pv.PolyData.from_regular_faces(
        points, np.vstack([b.faces + s for (*_, b), s in zip(bodies, starts, strict=False)])
    )
    owners = np.repeat(np.arange(len(bodies)), [len(body.faces) for *_, body in bodies])
    for number, (name, *_) in enumerate(bodies if 1 < len(bodies) <= MAX_SETS else ()):
        mesh.cell_data.set_array((owners == number).astype(np.uint8), str(name))
    if len(bodies) < len(placed):
        mesh.field_data[NOTES_ARRAY] = [
            f"left out {len(placed) - len(bodies)} objects made of lines or points"
        ]
    # glTF is meant to be in metres, but CAD exporters often write millimetres into it.
    return mesh, bodies[0][2].units if kind == "3mf" else None

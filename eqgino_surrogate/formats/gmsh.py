"""Gmsh's meshes, with their physical groups as sets."""

from pathlib import Path

import numpy as np
import pyvista as pv

from ..geometry.mesher import run_mesher
from .deck import SHELLS, SOLIDS, Deck

VTK_ORDER = {
    10: [*range(8), 9, 8],
    13: [*range(6), 8, 10, 6, 7, 9, 11, 12],
    15: [*range(7), 9, 7, 12, 14, 13, 8, 10, 11],
    20: [*range(9), 11, 13, 9, 16, 18, 19, 17, 10, 12, 14, 15],
}
WITHOUT_CENTRES = {(2, 9): 8, (3, 14): 13, (3, 18): 15, (3, 27): 20}


def read_gmsh(path: Path) -> pv.UnstructuredGrid:
    """Groups of solids are cell arrays. Groups of faces, lines and points are point arrays."""
    with path.open("rb") as file:
        if not file.read(64).lstrip().startswith(b"$MeshFormat"):  # gmsh would run anything else as a script
            raise ValueError("it is not a Gmsh mesh")
    arrays, deck = run_mesher("mesh_file", f"{path} cannot be read", path=str(path.absolute())), Deck()
    deck.nodes = dict(zip(arrays.pop("tags").tolist(), arrays.pop("points").tolist(), strict=True))
    solid = any(key.startswith("elements 3") for key in arrays)
    for key, rows in arrays.items():
        kind, dimension, name = key.split(" ", 2)
        if kind == "nodes":
            deck.node_sets[str(arrays[f"name {dimension} {name}"])] += rows.tolist()
        elif kind == "members":
            deck.element_sets[str(arrays[f"name {dimension} {name}"])] += rows.tolist()
        elif kind == "elements" and int(dimension) == 2 + solid:
            count = WITHOUT_CENTRES.get((2 + solid, rows.shape[1] - 1), rows.shape[1] - 1)
            if count not in (kinds := SOLIDS if solid else SHELLS):
                raise ValueError("its elements are of third or higher order")
            nodes = rows[:, 1:][:, np.array(VTK_ORDER.get(count, range(count)))].tolist()
            deck.elements |= {
                tag: (kinds[count], row) for tag, row in zip(rows[:, 0].tolist(), nodes, strict=True)
            }
    return deck.mesh(path)

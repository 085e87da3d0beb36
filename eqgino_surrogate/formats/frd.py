"""CalculiX's results file, in its default text form."""

import re
from pathlib import Path

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from ..errors import InputError

NAMES = {"DISP": "displacement", "STRESS": "stress"}  # the six stresses are already in VTK's order
SOLIDS = {  # the VTK type, and where its nodes stand in the file
    1: (pv.CellType.HEXAHEDRON, range(8)),
    2: (pv.CellType.WEDGE, range(6)),
    3: (pv.CellType.TETRA, range(4)),
    4: (pv.CellType.QUADRATIC_HEXAHEDRON, [*range(12), *range(16, 20), *range(12, 16)]),
    5: (pv.CellType.QUADRATIC_WEDGE, [*range(9), *range(12, 15), *range(9, 12)]),
    6: (pv.CellType.QUADRATIC_TETRA, range(10)),
}


def read_frd(path: Path) -> pv.UnstructuredGrid:
    """The solid elements with the nodal fields. Of several steps, they are `name_1`, `name_2` and so on."""
    text = path.read_bytes().replace(b"\r", b"")
    try:
        if not text.rstrip().endswith(b"9999"):
            raise ValueError("it is cut off")
        nodes, elements, *results = (block[block.find(b"\n -") :] for block in text.split(b"\n -3")[:-1])
        numbers, points = _table(nodes)
        rows = np.zeros(numbers.max() + 1, int)
        rows[numbers] = np.arange(len(numbers))
        cells: dict[int, list[bytes]] = {}
        for element in elements.split(b"\n -1")[1:]:
            head, *lines = element.split(b"\n -2")
            cells.setdefault(int(head[10:15]), []).extend(lines)
        if set(cells) - set(SOLIDS):
            raise ValueError("it holds shells or beams")
        blocks = {}
        for kind, lines in cells.items():
            cell_type, order = SOLIDS[kind]
            corners = np.frombuffer(b"".join(lines), "S10").astype(int).reshape(-1, len(order))
            blocks[cell_type] = rows[corners[:, list(order)]]
        mesh = pv.UnstructuredGrid(blocks, points)
        steps: dict[str, list[NDArray]] = {}
        for block in results:
            label = block[6:14].decode().strip()
            numbers, values = _table(block)
            field = np.full((len(points), values.shape[1]), np.nan)
            field[rows[numbers]] = values
            steps.setdefault(NAMES.get(label, label.lower()), []).append(field.squeeze())
        for name, fields in steps.items():
            for step, field in enumerate(fields, 1):
                mesh.point_data.set_array(field, f"{name}_{step}" if len(fields) > 1 else name)
    except (ValueError, IndexError) as error:
        raise InputError(f"{path} cannot be read as CalculiX results in text form: {error}.") from error
    return mesh


def _table(block: bytes) -> tuple[NDArray, NDArray]:
    """The node numbers and values of a block's lines, whose columns have fixed widths."""
    lines = re.findall(rb"\n -1(.*)", block)
    table = np.frombuffer(
        b"".join(lines), [("node", "S10"), ("values", "S12", ((len(lines[0]) - 10) // 12,))]
    )
    return table["node"].astype(int), table["values"].astype(float)

"""The files that VTK reads. It carries on past much damage, so that is looked for here."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyvista as pv
from vtkmodules.vtkCommonDataModel import vtkMergePoints

from .limits import check_nesting, check_points

SURFACE_TYPES = (".stl", ".obj", ".ply")
VTK_TYPES = (".vtk", ".vtp", ".vtu", ".vts", ".vtr", ".vti", ".vtm", ".vtkhdf", ".pvtp", ".pvtu")
MAX_BINS = 350
COUNTS = re.compile(rb'(?:element vertex |NumberOfPoints="|\nPOINTS )(\d{1,18})')
PLY_BYTES = {
    b"char": 1,
    b"uchar": 1,
    b"short": 2,
    b"ushort": 2,
    b"double": 8,
    b"int8": 1,
    b"uint8": 1,
    b"float64": 8,
}


@contextmanager
def vtk_complaints() -> Iterator[pv.VtkErrorCatcher]:
    """Collect VTK's errors and warnings, which it would print and then carry on from."""
    with pv.vtk_verbosity("off"), pv.VtkErrorCatcher(send_to_logging=False) as catcher:
        yield catcher


def read_vtk(path: Path) -> pv.DataObject:
    """Read a file, or raise a `ValueError` that says what is wrong with it."""
    suffix, size = path.suffix.lower(), path.stat().st_size
    with path.open("rb") as file:
        head = file.read(1 << 16)
        file.seek(max(size - 512, 0))
        tail = file.read()
    check_points(max(map(int, COUNTS.findall(head)), default=0), path)
    if suffix == ".vtm":
        depth = 0
        for closing in re.findall(rb"<(/?)Block\b[^>]*(?<!/)>", path.read_bytes()):
            check_nesting(depth := depth + (-1 if closing else 1), path)
    if suffix == ".stl":
        binary = size >= 84 and 0 <= size - 84 - 50 * int.from_bytes(head[80:84], "little") < 50
        if not binary and b"endsolid" not in tail.lower():
            raise ValueError("it is cut off, or is no STL")
    if suffix == ".ply":
        _check_ply(path, head)
    with vtk_complaints() as complaints:
        reader = pv.get_reader(path, force_ext=suffix)
        if suffix == ".stl":  # VTK joins corners in 50 bins a side, however many there are
            bins = min(max(round((size / 50) ** 0.5 / 10), 50), MAX_BINS)
            reader.reader.SetLocator(locator := vtkMergePoints())
            locator.SetDivisions(bins, bins, bins)
        mesh = reader.read()
    # An array with NaN in it has a stored range that VTK cannot read back, and does not need.
    if mesh is None or any("InformationKey" not in event.alert for event in complaints.events):
        raise ValueError("it is cut off or damaged")
    if suffix == ".vtk" and head.upper().split(b"\n")[2].strip() == b"ASCII":
        _check_last_array(path.read_bytes(), mesh)
    return mesh


def _check_last_array(text: bytes, mesh: pv.DataSet) -> None:
    """VTK makes up the values that a text file lacks."""
    *_, heading = re.finditer(rb"\n(?!nan|inf)[a-z_].*", text, re.IGNORECASE)
    sizes = {0, *(np.size(values) for data in (mesh.point_data, mesh.cell_data) for values in data.values())}
    is_palette = re.match(rb"\nLOOKUP_TABLE \S+ \d", heading[0], re.IGNORECASE)
    if len(sizes) > 1 and not is_palette and len(text[heading.end() :].split()) not in sizes:
        raise ValueError("it is cut off")


def _check_ply(path: Path, head: bytes) -> None:
    header, found, _ = head.partition(b"end_header")
    rows = least = 0
    for count, properties in re.findall(rb"element \S+ (\d+)((?:\s+(?:property|comment) .*)*)", header):
        rows += int(count)
        for kind, index in re.findall(rb"property (?:list (\S+) )?(\S+)", properties):
            least += int(count) * (PLY_BYTES.get(index, 4) * (3 if kind else 1) + bool(kind))
    if b"format ascii" in header:
        body = path.read_bytes()[len(header) :].rstrip()
        last = body[body.rfind(b"\n") :].split()
        whole = body.count(b"\n") >= rows and (
            b"list" not in header or not last[0].isdigit() or len(last) > int(last[0])
        )
    else:
        whole = path.stat().st_size - len(header) - len(found) > least
    if not found or not whole:
        raise ValueError("it is cut off")

"""The files that VTK reads. It carries on past much damage, so that is looked for here."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyvista as pv

from .limits import check_nesting, check_points

SURFACE_TYPES = (".stl", ".obj", ".ply")
VTK_TYPES = (".vtk", ".vtp", ".vtu", ".vts", ".vtr", ".vti", ".vtm", ".vtkhdf", ".pvtp", ".pvtu")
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
        mesh = pv.get_reader(path, force_ext=suffix).read()
    if complaints.events or mesh is None:
        raise ValueError("it is cut off or damaged")
    return mesh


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

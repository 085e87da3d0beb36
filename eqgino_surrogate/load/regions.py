"""Ways to say where a part is held or loaded. Lengths are in the part's own unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..values import Vector, positive, vector


@dataclass(frozen=True)
class Box:
    """The surface between two opposite corners. A box of no thickness picks a flat face."""

    corner: Vector
    opposite: Vector

    def __post_init__(self) -> None:
        _check_vectors(self, "corner", "opposite")

    def contains(self, points: NDArray, slack: float) -> NDArray:
        """Which of `(n, 3)` points lie inside, or within `slack` of it."""
        low, high = np.sort([self.corner, self.opposite], axis=0)
        return ((points >= low - slack) & (points <= high + slack)).all(1)


@dataclass(frozen=True)
class Sphere:
    """The surface within a ball."""

    centre: Vector
    radius: float

    def __post_init__(self) -> None:
        _check_vectors(self, "centre")
        object.__setattr__(self, "radius", positive(self.radius, "sphere's radius"))

    def contains(self, points: NDArray, slack: float) -> NDArray:
        """Which of `(n, 3)` points lie inside, or within `slack` of it."""
        return np.linalg.norm(points - self.centre, axis=1) <= self.radius + slack


@dataclass(frozen=True)
class Cylinder:
    """The surface within a cylinder between two points of its axis."""

    start: Vector
    end: Vector
    radius: float

    def __post_init__(self) -> None:
        _check_vectors(self, "start", "end")
        object.__setattr__(self, "radius", positive(self.radius, "cylinder's radius"))
        if self.start == self.end:
            raise InputError(f"The cylinder starts and ends at {self.start}. Give two different points.")

    def contains(self, points: NDArray, slack: float) -> NDArray:
        """Which of `(n, 3)` points lie inside, or within `slack` of it."""
        axis, offsets = np.subtract(self.end, self.start), points - self.start
        length = np.linalg.norm(axis)
        along = offsets @ axis / length
        across = np.linalg.norm(np.cross(offsets, axis / length), axis=1)
        return (along >= -slack) & (along <= length + slack) & (across <= self.radius + slack)


@dataclass(frozen=True)
class Patch:
    """The smooth piece of surface nearest to a point: a face, or the whole wall of a hole."""

    point: Vector

    def __post_init__(self) -> None:
        _check_vectors(self, "point")


@dataclass(frozen=True)
class Faces:
    """Faces by the numbers that `eqgino faces` lists: a CAD file's own, or a mesh's smooth patches."""

    numbers: tuple[int, ...]

    def __init__(self, *numbers: Any) -> None:
        flat = np.ravel(numbers)
        if len(flat) == 0 or flat.dtype.kind not in "iuf" or not np.isfinite(flat).all() or (flat % 1).any():
            raise InputError(f"Faces need whole numbers, such as faces:3,7, not {numbers}.")
        object.__setattr__(self, "numbers", tuple(map(int, flat)))


Volume = Box | Sphere | Cylinder
Piece = str | Volume | Patch | Faces  # text is the name of a point or cell array
Region = Piece | Sequence[Piece]

_FORMS = {
    "box": "box:X1,Y1,Z1,X2,Y2,Z2",
    "sphere": "sphere:X,Y,Z,RADIUS",
    "cylinder": "cylinder:X1,Y1,Z1,X2,Y2,Z2,RADIUS",
    "patch": "patch:X,Y,Z",
    "faces": "faces:3,7",
}


def pieces(region: Region, what: str) -> tuple[Piece, ...]:
    """The pieces whose union a region is, with text such as `sphere:0,0,0,5` read.

    >>> pieces(["bolts", "Faces: 3, 7"], "support")
    ('bolts', Faces(numbers=(3, 7)))
    """
    listed: list = list(region) if isinstance(region, list | tuple) else [region]
    if not listed or not all(isinstance(piece, Piece) for piece in listed):
        raise InputError(f"The {what} region must be an array's name or one of {', '.join(_FORMS.values())}.")
    return tuple(_parse(piece) if isinstance(piece, str) else piece for piece in listed)


def as_text(piece: Piece) -> str:
    """The text that `pieces` reads back as the same piece."""
    if isinstance(piece, str):
        return piece
    numbers = np.hstack(list(vars(piece).values())).tolist()
    return f"{type(piece).__name__.lower()}:{','.join(repr(number).removesuffix('.0') for number in numbers)}"


def _parse(text: str) -> Piece:
    kind, colon, rest = text.partition(":")
    kind = kind.strip().lower()
    kind = {"face": "faces", "point": "patch"}.get(kind, kind)
    if not colon or kind not in _FORMS:
        return text
    try:
        n: Any = [float(word) for word in rest.replace(",", " ").replace(";", " ").split()]
    except ValueError:
        n = []
    match kind, len(n):
        case "box", 6:
            return Box(n[:3], n[3:])
        case "sphere", 4:
            return Sphere(n[:3], n[3])
        case "cylinder", 7:
            return Cylinder(n[:3], n[3:6], n[6])
        case "patch", 3:
            return Patch(n)
        case "faces", count if count:
            return Faces(n)
    raise InputError(f"Cannot read the region {text!r}. Write {_FORMS[kind]}, with a point for decimals.")


def _check_vectors(piece: object, *names: str) -> None:
    for name in names:
        object.__setattr__(
            piece, name, vector(getattr(piece, name), f"{type(piece).__name__.lower()}'s {name}")
        )

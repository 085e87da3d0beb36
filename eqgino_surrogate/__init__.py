"""Instant pressure, shear, displacement and stress on a part, from any direction.

>>> import eqgino_surrogate as eq
>>> result = eq.predict(eq.example("van"), eq.Wind((30, 5, 0)))
>>> result.summary["force"][0] > 0
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, OutOfRangeError, SolverError

if TYPE_CHECKING:
    from .examples import example
    from .generation import generate
    from .geometry.read import read
    from .learning.train import train
    from .load.condition import Load, Material
    from .load.regions import Box, Cylinder, Faces, Patch, Sphere
    from .prediction import predict
    from .result import Result
    from .solution import solve
    from .wind.condition import Wind

__all__ = [
    "Box",
    "Cylinder",
    "Faces",
    "InputError",
    "Load",
    "Material",
    "OutOfRangeError",
    "Patch",
    "Result",
    "SolverError",
    "Sphere",
    "Wind",
    "example",
    "generate",
    "predict",
    "read",
    "solve",
    "train",
]

# Names load on first use, so that `--help` is quick and the network imports without VTK.
_HOMES = {
    **dict.fromkeys(["Load", "Material"], "load.condition"),
    **dict.fromkeys(["Box", "Cylinder", "Faces", "Patch", "Sphere"], "load.regions"),
    "Result": "result",
    "Wind": "wind.condition",
    "example": "examples",
    "generate": "generation",
    "predict": "prediction",
    "read": "geometry.read",
    "solve": "solution",
    "train": "learning.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__

"""Checks on the numbers and units that users give."""

import math
from collections.abc import Sequence
from typing import Any

from .errors import InputError

Vector = tuple[float, float, float]
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "um": 1e-6, "in": 0.0254, "ft": 0.3048}
_SPELLED = {"meter": "m", "centimeter": "cm", "millimeter": "mm", "micron": "um", "inch": "in", "inche": "in"}
_SPELLED |= {"foot": "ft", "feet": "ft", "µm": "um", "micrometer": "um"}


def length_unit(name: str) -> str:
    """The key in `METRES` of a unit as people write it.

    >>> length_unit("Millimetres")
    'mm'
    """
    word = str(name).strip().lower().removesuffix("s").replace("metre", "meter")
    word = _SPELLED.get(word, word)
    if word not in METRES:
        raise InputError(f"{name!r} is not a length unit. Use one of {', '.join(METRES)}.")
    return word


def vector(value: Any, what: str) -> Vector:
    """Three finite numbers, from a sequence or from text such as `6,0,19`."""
    parts = value
    if isinstance(value, str):
        parts = value.strip(" ()[]").replace(",", " ").replace(";", " ").split()
    try:
        x, y, z = map(float, parts)
    except (TypeError, ValueError):
        raise InputError(f"The {what} must be three numbers such as 30,5,0.5, not {value!r}.") from None
    if not math.isfinite(math.hypot(x, y, z)):
        raise InputError(f"The {what} must be finite, not {(x, y, z)}.")
    return x, y, z


def number(value: Any, what: str) -> float:
    """A finite number."""
    try:
        parsed = float(value)
    except (TypeError, ValueError):
        parsed = math.nan
    if not math.isfinite(parsed):
        raise InputError(f"The {what} must be a finite number, not {value!r}.")
    return parsed


def positive(value: Any, what: str) -> float:
    """A finite number above zero."""
    if (parsed := number(value, what)) <= 0:
        raise InputError(f"The {what} must be above zero, not {value!r}.")
    return parsed


def figure(value: float) -> str:
    """Three significant digits, written out in full up to a billion.

    >>> figure(12345.6), figure(0.012345)
    ('12,300', '0.0123')
    """
    return f"{float(f'{value:.3g}'):,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"


def size_of(bounds: Sequence[float]) -> str:
    """The sides of VTK's bounds.

    >>> size_of((0, 2, -1, 0.5, 0, 1200))
    '2 x 1.5 x 1200'
    """
    return " x ".join(f"{high - low:.4g}" for low, high in zip(bounds[::2], bounds[1::2], strict=True))


def named_numbers(text: str) -> dict[str, float]:
    """Numbers by name, from text.

    >>> named_numbers("slant = 25; length=1.2")
    {'slant': 25.0, 'length': 1.2}
    """
    pairs = [pair.partition("=") for pair in text.split(";") if pair.strip()]
    return {name.strip(): number(value, f"value in {name.strip()}=VALUE") for name, _, value in pairs}

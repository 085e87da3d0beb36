"""Limits on what is opened. They lie far above real use, so that a refusal is quick and cheap."""

from pathlib import Path

from ..errors import InputError

MAX_BYTES = 8 << 30
MAX_POINTS = 50_000_000
MAX_NESTING = 32  # of blocks, included files or sets


def check_bytes(count: int, name: str | Path) -> None:
    """Refuse a file, packed or not, of this size if it is too large."""
    if count > MAX_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BYTES >> 30} GiB. Export its surface alone."
        )


def check_points(count: int, name: str | Path) -> None:
    """Refuse a mesh of this many points if it is too large."""
    if count > MAX_POINTS:
        raise InputError(
            f"{name} has {count:,} points; the limit is {MAX_POINTS:,}. Export a coarser surface."
        )


def check_nesting(depth: int, name: str | Path) -> None:
    """Refuse what is nested too deeply, or in a circle."""
    if depth > MAX_NESTING:
        raise InputError(f"{name} is nested more than {MAX_NESTING} deep, or includes itself.")

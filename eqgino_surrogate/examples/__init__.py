"""Parts that come with the package."""

from pathlib import Path

from ..errors import InputError

FOLDER = Path(__file__).parent


def example(name: str) -> Path:
    """The path of a bundled part. Each carries its length unit.

    >>> example("van").name
    'van.vtp'
    """
    parts = {path.stem: path for path in FOLDER.iterdir() if path.suffix in (".vtp", ".step")}
    if name.lower() not in parts:
        raise InputError(f"There is no example {name!r}. Use one of {', '.join(sorted(parts))}.")
    return parts[name.lower()]

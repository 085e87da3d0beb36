"""Write files whole or not at all."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError

PathLike = str | os.PathLike[str]
RESULT_TYPES = (".vtp", ".vtu", ".vtk")
PICTURE_TYPES = (".png", ".jpg", ".jpeg")


def existing(path: PathLike) -> Path:
    """The path of a file that exists and holds something."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"{path} is a folder, not a file." if path.is_dir() else f"{path} does not exist.")
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty. Export or copy it again.")
    return path


def writable(path: PathLike, suffixes: Collection[str]) -> Path:
    """A path of one of these types in a folder that exists. Check it before long work."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: end its name with {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    return path


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A scratch path, which replaces `path` if the block ends without an error."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        scratch = Path(folder, "new" + path.suffix.lower())
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)

"""Check paths, and write files whole or not at all."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError

PathLike = str | os.PathLike[str]
RESULT_TYPES = (".vtp", ".vtu", ".vtk")
MAX_TEXT_BYTES = 16 << 20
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


def read_text(path: Path) -> str:
    """A small file that someone typed or saved from a spreadsheet."""
    if existing(path).stat().st_size > MAX_TEXT_BYTES:
        raise InputError(
            f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 20} MiB for tables and settings."
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(
            f"{path} is not UTF-8 text. Save it again as UTF-8 (in a spreadsheet, as CSV UTF-8)."
        )
    return text

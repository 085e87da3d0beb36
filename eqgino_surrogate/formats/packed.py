"""Compressed files."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..errors import InputError
from .limits import check_bytes

STREAMS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
PACKED_TYPES = (*STREAMS, ".zip")


def unpack(path: Path, folder: Path, types: Collection[str]) -> Path:
    """Unpack the one part that a file holds into `folder`."""
    try:
        with ExitStack() as stack:
            if path.suffix.lower() in STREAMS:
                name, source = path.stem, stack.enter_context(STREAMS[path.suffix.lower()](path))
            else:
                archive = stack.enter_context(zipfile.ZipFile(path))
                parts = [
                    n
                    for n in archive.namelist()
                    if Path(n).suffix.lower() in types and not Path(n).name.startswith(".")
                ]
                if len(parts) != 1:
                    raise InputError(f"{path} holds {len(parts)} parts. Unpack it, and give one of them.")
                check_bytes(archive.getinfo(parts[0]).file_size, path)
                name, source = parts[0], stack.enter_context(archive.open(parts[0]))
            if Path(name).suffix.lower() not in types:
                raise InputError(
                    f"The name {path.name} does not say what it holds. Name it like part.stl{path.suffix}."
                )
            target = folder / f"part{Path(name).suffix}"
            with target.open("wb") as file:
                while chunk := source.read(1 << 22):
                    check_bytes(file.tell() + len(chunk), path)
                    file.write(chunk)
    except (EOFError, OSError, RuntimeError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path} cannot be unpacked: {error}.") from error
    return target

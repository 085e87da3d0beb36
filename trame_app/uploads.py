"""Files that the page sends, a piece at a time. Their names never become paths."""

import shutil
import tempfile
from pathlib import Path, PurePosixPath

import eqgino_surrogate as eq

MAX_BYTES = 1 << 30
MODEL_TYPE, CASE_TYPE = ".safetensors", ".json"


class Uploads:
    """A private folder that lasts as long as the session."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="eqgino-app-"))
        self.name, self.path, self.left = "", self.folder, 0

    def begin(self, name: str, size: int) -> None:
        """Check a file's type and size before any of it is sent."""
        self.name = PurePosixPath(str(name).replace("\\", "/")).name[-200:]
        known = (*eq.FILE_TYPES, *eq.PACKED_TYPES, MODEL_TYPE, CASE_TYPE)
        endings = [ending for ending in PurePosixPath(self.name.lower()).suffixes[-2:] if ending in known]
        self.left = 0
        if not self.name.lower().endswith(known):
            raise eq.InputError(
                f"{self.name} is not a known type of file. Use STEP, IGES, STL, OBJ, PLY, VTK or a solver's mesh."
            )
        if not 0 < size <= MAX_BYTES:
            raise eq.InputError(
                f"{self.name} is {'empty' if size <= 0 else f'larger than the limit of {MAX_BYTES >> 30} GiB'}."
            )
        self.path, self.left = Path(tempfile.mkdtemp(dir=self.folder), "upload" + "".join(endings)), size

    def add(self, piece: bytes) -> bool:
        """Store the next piece; true if it was the last."""
        if not 0 < len(piece) <= self.left:
            raise eq.InputError(f"{self.name} is larger than was announced.")
        with self.path.open("ab") as file:
            file.write(piece)
        self.left -= len(piece)
        return not self.left

    def keep(self, paths: list[Path]) -> None:
        """Remove the uploads that are no longer in use."""
        for folder in self.folder.glob("tmp*"):
            if not any(path.parent == folder for path in paths) and not (
                self.left and self.path.parent == folder
            ):
                shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        """Remove them all."""
        shutil.rmtree(self.folder, ignore_errors=True)

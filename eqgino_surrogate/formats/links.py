"""Files that name other files. One that a stranger sent must not pull in what lies elsewhere on the machine."""

import re
from pathlib import Path
from xml.etree import ElementTree

from ..errors import InputError

STEP_LINKS = re.compile(
    rb"\b(?:DOCUMENT_FILE|DCMFL|APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT|APEIA)\b", re.IGNORECASE
)


def linked(folder: Path, name: str, root: Path) -> Path:
    """The file of this name as seen from `folder`, which must lie in `root` or below."""
    target = (folder / name.replace("\\", "/")).resolve()
    if not target.is_relative_to(root.resolve()) or not target.is_file():
        raise InputError(f"The file refers to {name}, which is not in its folder. Put the two side by side.")
    return target


def check_links(path: Path) -> None:
    """Refuse a file whose reader would follow a link out of its folder."""
    suffix = path.suffix.lower()
    if suffix in (".vtm", ".pvtu", ".pvtp"):
        for _, element in ElementTree.iterparse(path, ("start",)):
            for name in filter(None, map(element.get, ("file", "Source"))):
                linked(path.parent, name, path.parent)
    elif suffix in (".step", ".stp") and STEP_LINKS.search(path.read_bytes()):
        raise InputError(f"{path} refers to other files. Export the assembly as one STEP file.")
    elif suffix == ".vtkhdf":
        import h5py

        with h5py.File(path) as file:

            def leads_out(name: str, link: object) -> bool | None:
                if isinstance(link, h5py.HardLink):
                    return (
                        bool(getattr(file[name], "external", 0) or getattr(file[name], "is_virtual", 0))
                        or None
                    )
                return isinstance(link, h5py.ExternalLink) or None

            if file.visititems_links(leads_out):
                raise InputError(f"{path} keeps its data in other files. Save it as one file.")

"""Find the cases in a folder."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import InputError
from ..files import PathLike, existing
from .published import LAYOUTS, Run
from .results import RESULT_TYPES, is_foam_case
from .settings import Settings, read_settings
from .table import plain, read_table

MAX_DEPTH = 4


@dataclass(frozen=True)
class Folder:
    """Cases, and how to read them."""

    path: Path
    layout: str
    settings: Settings
    runs: list[Run]


def scan(folder: PathLike, units: str | None = None, config: PathLike | None = None) -> Folder:
    """List the cases, with each one's row of the table. None is opened."""
    path = Path(folder).expanduser()
    if not path.is_dir():
        raise InputError(f"{path} is not a folder.")
    published = ((name, *find(path)) for name, find in LAYOUTS.items())
    layout, defaults, runs = next((found for found in published if found[2]), ("result files", {}, []))
    settings = read_settings(path, defaults, existing(config) if config else None)
    if units is not None:
        settings = settings.model_copy(update={"units": units})
    if not runs:
        runs = [Run(file.relative_to(path).as_posix(), (file,)) for file in _results(path)]
    if not runs:
        raise InputError(
            f"{path} holds no results: no OpenFOAM cases, and no {', '.join(RESULT_TYPES)} files."
        )
    tables = [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() in (".csv", ".tsv") and file.name[0] not in ".~"
    ]
    named = [file for file in tables if file.stem.lower() == "conditions"]
    if not defaults and not named and len(tables) > 1:
        raise InputError(f"{path} holds several tables. Name the one with the conditions conditions.csv.")
    table = next(iter(named or ([] if defaults else tables)), None)
    return Folder(path, layout, settings, _with_rows(runs, table) if table else runs)


def _results(folder: Path, depth: int = 0) -> list[Path]:
    entries = [entry for entry in sorted(folder.iterdir()) if not entry.name.startswith(".")]
    # A file in pieces keeps them in a folder of its own name, or beside it under its name.
    owners = tuple(entry.stem for entry in entries if entry.suffix.lower() in (".vtm", ".pvtu", ".pvtp"))
    found = []
    for entry in entries:
        if entry.is_dir() and not is_foam_case(entry):
            skip = entry.name in owners or entry.suffix == ".training" or depth >= MAX_DEPTH
            found += [] if skip else _results(entry, depth + 1)
        elif entry.is_dir() or entry.suffix.lower() in RESULT_TYPES:
            piece = entry.stem not in owners and entry.stem.rpartition("_")[0] in owners
            found += [] if piece else [entry]
    return found


def _with_rows(runs: list[Run], table: Path) -> list[Run]:
    """A case for each row, which names a file by its path or name, with or without the ending, or by its folder."""
    known: dict[str, dict[str, Run]] = {}
    for run in runs:
        name = Path(plain(run.name).lower())
        for key in (
            name.as_posix(),
            name.with_suffix("").as_posix(),
            name.name,
            name.stem,
            name.parent.as_posix(),
        ):
            known.setdefault(key, {})[run.name] = run
    listed: dict[str, Run] = {}
    for row in read_table(table):
        matches = list(known.get(str(row["case"]).lower().replace("\\", "/"), {}).values())
        if len(matches) != 1:
            raise InputError(
                f"In {table}, the case {row['case']} matches {len(matches)} results. It must name one."
            )
        label = f"{matches[0].name}/{row['load']}" if "load" in row else matches[0].name
        if label in listed:
            raise InputError(
                f"{table} has two rows for {label}. Tell a file's load cases apart in a column `load`."
            )
        listed[label] = replace(matches[0], name=label, row=matches[0].row | row)
    used = {run.files for run in listed.values()}
    return sorted(
        [*listed.values(), *(run for run in runs if run.files not in used)], key=lambda run: run.name
    )

"""Many predictions in one go: directions, designs, or both."""

import csv
import hashlib
import io
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scipy.spatial.transform import Rotation

from .case_file import Case
from .errors import InputError
from .files import PathLike, atomic
from .formats.packed import PACKED_TYPES
from .formats.read import FILE_TYPES
from .load.condition import Load
from .progress import progress_bar
from .values import number, vector
from .wind.condition import Wind
from .wording import row_of

TABLE = "results.csv"
MAX_ANGLES = 10_000


def turned(condition: Wind | Load, degrees: float, axis: Sequence[float] | str | None = None) -> Wind | Load:
    """The wind, or the force and moment, turned about an axis: by default the wind's up, or z.

    >>> round(turned(Wind((10, 0, 0)), 90).velocity[1])
    10
    """
    axis = vector((getattr(condition, "up", None) or (0, 0, 1)) if axis is None else axis, "axis")
    if not any(axis):
        raise InputError("The axis is zero. Give a direction such as 0,0,1.")
    turn = Rotation.from_rotvec([degrees * part / math.hypot(*axis) for part in axis], degrees=True)
    names = ("velocity",) if isinstance(condition, Wind) else ("force", "moment")
    return replace(condition, **{name: tuple(turn.apply(getattr(condition, name))) for name in names})  # type: ignore[arg-type]


def angles_of(text: str) -> list[float]:
    """Degrees from a list, or from `FIRST:LAST:STEP`.

    >>> angles_of("0:30:15"), angles_of("-5, 5")
    ([0.0, 15.0, 30.0], [-5.0, 5.0])
    """
    if ":" not in text:
        return [number(word, "angle") for word in text.replace(",", " ").replace(";", " ").split() or [text]]
    first, last, step, *rest = (number(word, "angle") for word in [*text.split(":"), "0"])
    if len(rest) != 1 or not step or not 0 <= (last - first) / step < MAX_ANGLES:
        raise InputError(
            f"Cannot read the angles {text!r}. Write FIRST:LAST:STEP, for at most {MAX_ANGLES:,} of them."
        )
    return [first + step * count for count in range(int((last - first) / step + 1e-9) + 1)]


def designs_in(paths: Iterable[PathLike], output: Path) -> list[Path]:
    """The files named, and the parts in the folders named."""
    files: list[Path] = []
    for path in (Path(path).expanduser() for path in paths):
        if path.resolve() == output.resolve() or (
            path.is_file() and path.resolve().parent == output.resolve() and "@" in path.name
        ):
            raise InputError(f"{output} holds the designs. Give the results a folder of their own.")
        listed = (
            [file for file in sorted(path.iterdir()) if not file.name.startswith(".")]
            if path.is_dir()
            else []
        )
        files += (
            [file for file in listed if file.suffix.lower() in (*FILE_TYPES, *PACKED_TYPES)]
            if path.is_dir()
            else [path]
        )
    names = [file.name.lower() for file in files]
    if not files or len(set(names)) < len(names):
        raise InputError("Give one design or more, and no two with the same file name.")
    return files


def sweep(
    designs: PathLike | Sequence[PathLike],
    condition: Wind | Load,
    output: PathLike,
    angles: Sequence[float] | str = (0,),
    axis: Sequence[float] | str | None = None,
    pictures: bool = True,
    device: str | None = None,
    fields: bool = True,
    **settings: Any,
) -> list[dict[str, Any]]:
    """Predict each design, a file or a folder of them, with the condition turned by each angle.

    `output` gets a .vtp file and a picture for each, and `results.csv`, whose rows are returned. A bad
    design gets a row with its error. A rerun redoes only what is missing or has changed.
    Without `fields` only the table is made, by `summarise`.
    `settings` are `units`, `model`, `parameters` and `extrapolate`, as for `predict`.
    """
    from .formats.read import read
    from .learning.model import model_path
    from .prediction import predict, summarise

    output = Path(output).expanduser()
    files = designs_in(designs if isinstance(designs, list | tuple) else [designs], output)  # type: ignore[list-item]
    turns = {
        angle: turned(condition, angle, axis)
        for angle in (angles_of(angles) if isinstance(angles, str) else angles)
    }
    model = model_path(settings.get("model") or ("airflow" if isinstance(condition, Wind) else "stress"))
    output.mkdir(parents=True, exist_ok=True)
    rows, endings = [], (".json", ".vtp", ".png")[: 2 + pictures if fields else 1]
    with progress_bar("Predicting", len(files) * len(turns)) as advance:
        for file in files:
            part = None
            for angle, asked in turns.items():
                name = f"{file.name}@{angle:.10g}"
                paths = [output / f"{name}{suffix}" for suffix in endings]
                row: dict[str, Any] = {"design": file.name, "angle [deg]": float(angle), "error": ""}
                try:
                    stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in (file, model)]
                    key = hashlib.sha256(repr((Case(asked, **settings), stamps)).encode()).hexdigest()
                    if (summary := _finished(paths, key)) is None:
                        for path in (output / f"{name}{suffix}" for suffix in (".json", ".vtp", ".png")):
                            path.unlink(missing_ok=True)  # they answer another question
                        part = read(file) if part is None else part
                        answer = (predict if fields else summarise)(part, asked, device=device, **settings)
                        summary = _store(answer, paths, key)
                    row |= row_of(summary)
                except (InputError, FileNotFoundError) as error:
                    row["error"] = str(error).replace("The mesh", file.name)
                rows.append(row)
                advance(f"{name} {row['error']}")
    with atomic(output / TABLE) as scratch:
        scratch.write_text(csv_text(rows), encoding="utf-8-sig", newline="")
    return rows


def csv_text(rows: Sequence[dict[str, Any]]) -> str:
    """A table in which no text can be taken for a spreadsheet's formula."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    for row in rows:
        risky = {
            name
            for name, value in row.items()
            if isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@")
        }
        writer.writerow({name: f"'{value}" if name in risky else value for name, value in row.items()})
    return text.getvalue()


def _finished(paths: list[Path], key: str) -> dict[str, Any] | None:
    try:
        record = json.loads(paths[0].read_bytes())
        return record["summary"] if record["key"] == key and all(path.exists() for path in paths) else None
    except (OSError, ValueError, KeyError):
        return None


def _store(answer: Any, paths: list[Path], key: str) -> dict[str, Any]:
    record, *files = paths
    for path in files:
        (answer.save if path.suffix == ".vtp" else answer.screenshot)(path)
    summary = answer.summary if files else answer
    with atomic(record) as scratch:  # last, so that it vouches for the rest
        scratch.write_text(json.dumps({"key": key, "summary": summary}, indent=2), encoding="utf-8")
    return summary

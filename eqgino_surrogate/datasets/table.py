"""The table of conditions, as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from pathlib import Path

from ..errors import InputError
from ..files import read_text

KEYS = ("case", "file", "name", "run", "file_name", "filename")
UNITS = {"wind": "m/s", "speed": "m/s", "density": "kg/m3", "kinematic_viscosity": "m2/s", "force": "n"}
UNITS |= {"moment": "nm", "youngs_modulus": "pa", "clearance": "m", "ground": "m"}
TEXT = ("case", "design", "family", "split", "load", "fixed", "loaded", "material")
DIGITS = re.compile(r"[+-]?[\d.,]*\d[\d.,]*(e[+-]?\d+)?", re.IGNORECASE)
EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,500 is one and a half, or fifteen hundred


def plain(text: str) -> str:
    """With no-break spaces, full-width digits, superscripts and the minus sign in their usual forms."""
    return unicodedata.normalize("NFKC", text).replace("\u2212", "-")


def column_name(title: str) -> str:
    """A title in lower case with underscores, less any unit in brackets.

    >>> column_name(" Wind X [m/s]"), column_name("Young's modulus")
    ('wind_x', 'youngs_modulus')
    """
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"[\[(].*|['\u2019]", "", title.lower())))


def read_table(path: Path) -> list[dict[str, str | float]]:
    """The rows under the header, which is the first line with a column `case`. Empty cells are left out."""
    text = plain(read_text(path))
    for separator in ",;\t|":
        try:
            lines = [
                [cell.strip() for cell in line]
                for line in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            ]
        except csv.Error as error:
            raise InputError(f"{path} is not a table: {error}.") from None
        lines = [line for line in lines if any(line) and not line[0].startswith("#")]
        heads = [
            row
            for row, line in enumerate(lines)
            if sum(map(bool, line)) > 1 and set(map(column_name, line)) & set(KEYS)
        ]
        if heads:
            break
    else:
        raise InputError(
            f"{path} has no header with a column `case` that names each file, beside the conditions."
        )
    titles, names = lines[heads[0]], _names(lines[heads[0]], path)
    rows = []
    for line in (line for line in lines[heads[0] + 1 :] if line != titles):
        if any(cell for name, cell in zip([*names, *[""] * len(line)], line, strict=False) if not name):
            raise InputError(
                f"In {path}, the row {line[0]!r} has more cells than the header. Are decimal commas splitting it?"
            )
        rows.append({name: cell for name, cell in zip(names, line, strict=False) if cell})
        if "case" not in rows[-1]:
            raise InputError(f"In {path}, the row {separator.join(line)!r} names no case.")
        vectors = {name[:-1] for name in rows[-1] if name.endswith(("_x", "_y", "_z"))}
        if gaps := [name for name in names if name[:-1] in vectors and name not in rows[-1]]:
            raise InputError(
                f"In {path}, {gaps[0]} is empty for {rows[-1]['case']}. Write 0 if that is meant."
            )
    numeric = [
        cell for row in rows for name, cell in row.items() if name not in TEXT and DIGITS.fullmatch(cell)
    ]
    marks = {mark for cell in numeric if not EITHER.fullmatch(cell) for mark in ".," if mark in cell}
    marks = marks or ({","} if separator == ";" and any("," in cell for cell in numeric) else {"."})

    def value(name: str, cell: str) -> str | float:
        if name in TEXT or not DIGITS.fullmatch(cell):
            return cell
        used = re.findall("[.,]", cell)
        if len(used) > 1 or (EITHER.fullmatch(cell) and set(used) != marks):
            raise InputError(
                f"In {path}, {cell} in the column {name} is ambiguous. Write it with no thousands separator."
            )
        return float(cell.replace(",", "."))

    return [{name: value(name, cell) for name, cell in row.items()} for row in rows]


def _names(titles: list[str], path: Path) -> list[str]:
    names = list(map(column_name, titles))
    names[names.index(next(key for key in KEYS if key in names))] = "case"
    for name, title in zip(names, titles, strict=True):
        if name and names.count(name) > 1:
            raise InputError(f"{path} has two columns named {name}.")
        unit = re.sub(r"[\s^*.\u00b7\])]", "", "".join(re.findall(r"[\[(](.*)", title.lower())))
        expected = UNITS.get(re.sub("_[xyz]$", "", name))
        if expected and unit not in ("", expected):
            raise InputError(f"In {path}, the column {title!r} must be in SI units, with no prefix.")
    return names

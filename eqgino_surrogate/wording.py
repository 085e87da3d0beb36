"""How every interface words a result."""

from typing import Any

from .values import figure

TITLES = {"von_mises": "Von Mises stress", "stress": "Stress magnitude"}
MEGAPASCALS = ("stress", "von_mises")
UNITS = {"N": ("force", "drag", "lift"), "N m": ("moment",), "Pa": ("pressure", "von_mises")}


def legend_of(field: str, summary: dict[str, Any]) -> tuple[str, float]:
    """A field's title with the unit that engineers read it in, and the factor that gives that unit."""
    units = summary["field_units"]
    measured = next(iter(units)) if field == "uncertainty" else field
    unit, factor = ("MPa", 1e-6) if measured in MEGAPASCALS else (units.get(measured), 1.0)
    title = TITLES.get(field, field.replace("_", " ").capitalize())
    return f"{title} ({unit})" if unit else title, factor


def unit_of_figure(name: str, summary: dict[str, Any]) -> str:
    """The unit of one of a summary's numbers."""
    if name.endswith(("centre", "_at", "displacement")):
        return summary["length_unit"]
    usual = next((unit for unit, endings in UNITS.items() if name.endswith(endings)), "")
    return {"projected_area": "m2", "reference_length": "m"}.get(name, usual)


def numbers_of(summary: dict[str, Any]) -> dict[str, list[float]]:
    """A summary's scalars and vectors."""
    listed = {name: value if isinstance(value, list) else [value] for name, value in summary.items()}
    return {name: values for name, values in listed.items() if values and isinstance(values[0], float)}


def row_of(summary: dict[str, Any]) -> dict[str, float | str]:
    """A summary as one row of a table, with units in the column names."""
    row: dict[str, float | str] = {}
    for name, values in numbers_of(summary).items():
        unit = f" [{unit}]" if (unit := unit_of_figure(name, summary)) else ""
        ends = [""] if len(values) == 1 else ["_x", "_y", "_z"]
        row |= {f"{name}{end}{unit}": value for end, value in zip(ends, values, strict=True)}
        if len(values) == 1 and name in summary.get("intervals", {}):
            row |= dict(
                zip((f"{name}_low{unit}", f"{name}_high{unit}"), summary["intervals"][name], strict=True)
            )
    return row | {
        "extrapolated": float(summary.get("extrapolated", 0)),
        "warnings": "; ".join(summary["warnings"]),
    }


def trust(summary: dict[str, Any]) -> str:
    """How far to trust a result: a line, and one more for each warning."""
    if solver := summary.get("solver"):
        line = f"Solved with {solver['name']} at {solver['fidelity']} fidelity."
    elif summary["extrapolated"]:
        line = "EXTRAPOLATED prediction: its error is unknown."
    else:
        main = next(iter(summary["field_units"])).replace("_", " ")
        line = f"Predicted. Expected error of the {main}: under {summary['expected_error']:.0%}, nine times in ten."
    return "\n".join([line, *(f"Warning: {warning}." for warning in summary["warnings"])])


def report(summary: dict[str, Any]) -> str:
    """A summary for the terminal."""
    lines = []
    for name, values in numbers_of(summary).items():
        text = f"{'  '.join(map(figure, values))} {unit_of_figure(name, summary)}"
        ends = (
            summary.get("intervals", {}).get(name)
            if len(values) == 1 and not summary.get("extrapolated")
            else None
        )
        if name != "expected_error":
            interval = f"({figure(ends[0])} to {figure(ends[1])})" if ends else ""
            lines.append(f"{name.replace('_', ' '):24}{text:20}{interval}".rstrip())
    return "\n".join([*lines, "", trust(summary), *(f"Repaired: {repair}." for repair in summary["repairs"])])

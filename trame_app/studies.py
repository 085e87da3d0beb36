"""How a sweep and a check with the solver are shown."""

from dataclasses import replace
from typing import Any

import numpy as np

import eqgino_surrogate as eq

from .scene import Panel

YAWS = range(-180, 180, 15)
PLOTTED = {"wind": ("drag [N]", "Drag (N)", 1), "load": ("max_von_mises [Pa]", "Peak stress (MPa)", 1e-6)}


def plot_of(rows: list[dict[str, Any]], physics: str) -> dict[str, Any]:
    """The plot of a sweep's rows so far. A refused direction has no point."""
    column, title, factor = PLOTTED[physics]
    found = {row["yaw [deg]"]: factor * row[column] for row in rows if column in row}
    top = max(found.values(), default=1)
    points = [
        {"yaw": yaw, "share": value / top, "text": eq.figure(value), "worst": value == top}
        for yaw, value in found.items()
    ]
    if refused := len(rows) - len(found):
        title = f"{refused} directions are out of range and left out. {title}"
    return {"title": title, "top": eq.figure(top), "points": points, "done": len(rows) / len(YAWS)}


def checked(panel: Panel, result: Any, surface: Any, summary: dict[str, Any]) -> list[Panel]:
    """The prediction, the solution, and their difference unless the prediction was refused."""
    solved = replace(panel, title="Solver", surface=surface, summary=summary, note="")
    panels = [replace(panel, title="Prediction"), solved]
    if not result:
        return panels
    difference = surface.copy(deep=False)
    difference.clear_point_data()
    for name in set(result.fields) & set(surface.point_data):
        difference.point_data[name] = result.surface[name] - surface[name]
    note = "Colours run from zero over the legend's span."
    if (main := next(iter(result.summary["field_units"]))) in difference.point_data:
        error = np.linalg.norm(difference[main]) / np.linalg.norm(surface[main])
        note = f"The {main} differs by {error:.0%}. {note}"
    return [*panels, replace(solved, title="Difference", surface=difference, difference=True, note=note)]

"""What the views share: the field, one colour range, one scale, the deformation and the probe."""

from typing import Any

import numpy as np

import eqgino_surrogate as eq

from . import inputs, scene
from .scene import Panel


def state_of(panels: list[Panel], result: Any, look: dict[str, Any]) -> dict[str, Any]:
    """The changes to the page's state that draw the panels. `result` is the first design's, if it has one."""
    changes: dict[str, Any] = {}
    if result:
        changes["fields"] = [
            {"value": name, "title": eq.legend_of(name, result.summary)[0]} for name in result.fields
        ]
        if look["field"] not in result.fields:
            changes |= {"field": result.shown, "locked": False}
    look = look | changes
    limits = scene.limits_of(panels, look["field"])
    try:
        turn = inputs.attitude(look)
        size = eq.number(look["speed" if look["physics"] == "wind" else "force"] or 0, "size")
        changes["vector"] = [float(f"{part:.4g}") for part in size * inputs.heading(look)]
        limits = [eq.number(end, "limit") for end in look["limits"]] if look["locked"] else limits
        clearance = eq.number(look["clearance"] or 0, "clearance") if inputs.over_ground(look) else None
    except eq.InputError:  # a box is half typed
        turn, clearance = np.eye(3), None
    changes |= {} if look["locked"] else {"limits": limits}

    radius = max(panel.design.mesh.length / 2 * eq.METRES[panel.design.unit] for panel in panels)
    summary = result.summary if result else {}
    drawn_deflection = look["warp"] / 400 * panels[0].design.mesh.length
    scale = float(f"{drawn_deflection / summary.get('max_displacement', np.inf):.2g}")
    worst = summary.get("worst_force_direction")
    changes |= {"scale": eq.figure(scale) if scale else "", "worst": worst and (turn @ worst).tolist()}
    for number, panel in enumerate(panels):
        view = scene.draw(panel, look, limits, turn, radius, scale)
        if clearance is not None:
            view["regions"].append(scene.ground(panel, clearance / radius))
        if (probe := look["probe"]) and panel.shape is panels[probe["view"] % len(panels)].shape:
            view["info"]["labels"] += _reading(panel, look["field"], probe["row"])
        changes |= {f"view{number}_{key}": value for key, value in view.items()}
    return changes | {"views": len(panels), "legend": scene.legend(panels, look, limits)}


def _reading(panel: Panel, field: str, row: int) -> list[dict[str, Any]]:
    values = panel.values(field)
    if values is None or panel.drawn is None or row >= len(values):
        return []
    return [{"at": panel.drawn[row].tolist(), "text": eq.figure(values[row]), "probe": True}]

"""From results to what the page draws: arrays as bytes, labels, a legend and cards."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyvista as pv
from matplotlib import colormaps
from numpy.typing import NDArray
from scipy.spatial import KDTree

import eqgino_surrogate as eq

from .inputs import Design

COLOUR_MAPS = ("turbo", "viridis", "coolwarm", "inferno", "gray")
PLAIN = 196, 204, 214
REGION_COLOURS = {"fixed": (71, 85, 105), "loaded": (217, 38, 227)}
GROUND = {"color": [0.83, 0.86, 0.9], "edgeColor": [0.68, 0.73, 0.78], "edgeVisibility": True}
GROUND |= {"lighting": False, "backfaceCulling": True}
MAX_TRIANGLES = 250_000
SEEDS = 450


class Shape:
    """A surface as it is drawn: thinned if it is huge, and with its creases sharp."""

    def __init__(self, surface: pv.PolyData) -> None:
        self.count = surface.n_points
        rows, triangles = eq.thinned(surface.points, surface.regular_faces, surface.area, MAX_TRIANGLES)
        self.thin = pv.PolyData.from_regular_faces(surface.points[rows], triangles)
        self.thin.point_data["row"] = rows
        self.mesh = self.thin.compute_normals(
            cell_normals=False, split_vertices=True, consistent_normals=False, feature_angle=35
        )
        self.rows, self.points = np.asarray(self.mesh["row"]), np.asarray(self.mesh.points, float)
        self.normals = np.asarray(self.mesh["Normals"])

    @cached_property
    def tree(self) -> KDTree:
        """Finds the nearest of `points`."""
        return KDTree(self.points, balanced_tree=False)

    @cached_property
    def seeds(self) -> NDArray:
        """Some points, spread evenly by area."""
        areas = np.cumsum(self.mesh.compute_cell_sizes(length=False, volume=False)["Area"])
        return self.mesh.regular_faces[
            np.searchsorted(areas, np.random.default_rng(0).random(SEEDS) * areas[-1]), 0
        ]

    def hit(self, points: NDArray, start: NDArray, end: NDArray) -> tuple[int, NDArray] | None:
        """The point nearest to where a ray first meets the drawn `points`, and that place on the unwarped part."""
        drawn = pv.PolyData(points, self.mesh.faces)
        places, cells = drawn.ray_trace(start, end)
        if not len(cells):
            return None
        first = np.linalg.norm(places - start, axis=1).argmin()
        corners = self.mesh.regular_faces[cells[first]]
        nearest = corners[np.linalg.norm(points[corners] - places[first], axis=1).argmin()]
        return int(nearest), self.points[corners].mean(0)


@dataclass
class Panel:
    """One view: a design with a result, a solver's fields, their difference, or nothing yet."""

    design: Design
    shape: Shape
    title: str
    surface: pv.PolyData | None = None
    summary: dict[str, Any] | None = None
    difference: bool = False
    note: str = ""
    drawn: NDArray | None = None  # its points in the view's axes

    def values(self, field: str) -> NDArray | None:
        """A field's size at each drawn point, in the legend's unit."""
        if self.surface is None or self.summary is None or field not in self.surface.point_data:
            return None
        values = np.asarray(self.surface.point_data[field])[self.shape.rows]
        values = np.linalg.norm(values, axis=1) if values.ndim > 1 else values
        return values * eq.legend_of(field, self.summary)[1]


def pack(values: NDArray, dtype: str = "<f4") -> bytes:
    """As the page's typed arrays want it."""
    return np.ascontiguousarray(values, dtype).tobytes()


def limits_of(panels: list[Panel], field: str) -> list[float]:
    """One colour range for all the panels. A peak on one edge must not wash out the rest."""
    found = [
        values for panel in panels if not panel.difference and (values := panel.values(field)) is not None
    ]
    ends = np.array(
        [np.percentile(values[:: len(values) // 20_000 + 1], (0.3, 99.9)) for values in found]
        or [np.arange(2.0)]
    )
    return [float(f"{value:.3g}") for value in (ends.min(), ends.max())]


def legend(panels: list[Panel], look: dict[str, Any], limits: list[float]) -> dict[str, Any] | None:
    """The legend's title, ticks from the top down, and colours from the bottom up."""
    summary = next((panel.summary for panel in panels if panel.values(look["field"]) is not None), None)
    if summary is None:
        return None
    stops = [f"rgb({r},{g},{b})" for r, g, b in _colours(np.linspace(0, 1, 17), look["colours"]).tolist()]
    ticks = [eq.figure(value) for value in np.linspace(limits[1], limits[0], 6)]
    return {"title": eq.legend_of(look["field"], summary)[0], "ticks": ticks, "stops": stops}


def draw(
    panel: Panel, look: dict[str, Any], limits: list[float], turn: NDArray, radius: float, scale: float
) -> dict[str, Any]:
    """The state of one view, by the ends of its keys. `radius` is one unit of the view, in metres."""
    shape, design, summary = panel.shape, panel.design, panel.summary or {}
    centre, matrix = np.array(design.mesh.center), turn.T * eq.METRES[design.unit] / radius
    points = shape.points
    if (
        scale
        and panel.surface is not None
        and not panel.difference
        and "displacement" in panel.surface.point_data
    ):
        points = points + scale * np.asarray(panel.surface["displacement"])[shape.rows]
    panel.drawn, normals = (points - centre) @ matrix, shape.normals @ turn.T

    colours, values = np.tile(PLAIN, (len(points), 1)), panel.values(look["field"])
    if values is not None:
        low, span = 0 if panel.difference else limits[0], (limits[1] - limits[0]) or 1
        colours = _colours(((np.abs(values) if panel.difference else values) - low) / span, look["colours"])
    peaks = _peaks(summary) if look["peaks"] and not panel.difference else {}
    rows = {text: shape.tree.query(summary[key])[1] for key, text in peaks.items()}
    labels = [
        {"at": panel.drawn[row].tolist(), "normal": normals[row].tolist(), "text": text}
        for text, row in rows.items()
    ]
    anchor, regions = np.zeros(3), []
    for role, colour in REGION_COLOURS.items():
        if look["physics"] == "load" and design.region(role):
            patch = eq.surface_of(design.mesh, design.region(role))
            place = patch.points
            if points is not shape.points:  # it moves with the deformed shape
                place = place + (points - shape.points)[shape.tree.query(place)[1]]
            place = (place - centre) @ matrix
            anchor = place.mean(0) if role == "loaded" else anchor
            paint = {
                "color": np.divide(colour, 255).tolist(),
                "ambient": 0.4,
                "opacity": 1 if values is None else 0.55,
            }
            regions.append({"points": pack(place), "polys": pack(patch.faces, "<u4"), "look": paint})
    lines = _shear(panel, look["shear"])
    return {
        "points": pack(panel.drawn),
        "normals": pack(normals),
        "polys": pack(shape.mesh.faces, "<u4"),
        "colours": pack(colours, "u1"),
        "regions": regions,
        "lines": lines
        and {"points": pack((lines.points - centre) @ matrix), "lines": pack(lines.lines, "<u4")},
        "info": {
            "title": panel.title,
            "note": panel.note,
            "labels": labels,
            "anchor": anchor.tolist(),
            "cards": [] if panel.difference else cards(summary),
            "trust": eq.trust(summary).splitlines() if summary and not panel.difference else [],
            "doubtful": bool(summary.get("warnings")),
        },
    }


def ground(panel: Panel, clearance: float) -> dict[str, Any]:
    """Tiles under a drawn panel, which can be seen through from below."""
    assert panel.drawn is not None
    middle = 0, 0, panel.drawn[:, 2].min() - clearance
    tiles = pv.Plane(center=middle, i_size=2.4, j_size=2.4, i_resolution=12, j_resolution=12)
    return {"points": pack(tiles.points), "polys": pack(tiles.faces, "<u4"), "look": GROUND}


def cards(summary: dict[str, Any]) -> list[dict[str, str]]:
    """The main figures, each with the range that nine in ten lie in."""
    shown = (
        ("drag", "Drag", 1, "N"),
        ("lift", "Lift", 1, "N"),
        ("side_force", "Side force", 1, "N"),
        ("drag_coefficient", "Drag coefficient", 1, ""),
        ("max_von_mises", "Peak stress", 1e-6, "MPa"),
        ("max_displacement", "Deflection", 1, summary.get("length_unit", "")),
        ("safety_factor", "Safety factor", 1, ""),
    )
    intervals = {} if summary.get("extrapolated") else summary.get("intervals", {})
    return [
        {
            "key": key,
            "title": title,
            "value": eq.figure(factor * summary[key]),
            "unit": unit,
            "range": " to ".join(eq.figure(factor * end) for end in intervals.get(key, ())),
        }
        for key, title, factor, unit in shown
        if key in summary
    ]


def _peaks(summary: dict[str, Any]) -> dict[str, str]:
    names = {
        "max_von_mises": "Peak stress",
        "max_displacement": "Most deflection",
        "max_pressure": "Highest pressure",
        "min_pressure": "Lowest pressure",
    }
    return {f"{key}_at": name for key, name in names.items() if f"{key}_at" in summary}


def _colours(shares: NDArray, name: str) -> NDArray:
    table = colormaps[name if name in COLOUR_MAPS else COLOUR_MAPS[0]](
        np.linspace(0.04, 0.98, 256), bytes=True
    )[:, :3]
    return table.take((255 * shares).clip(0, 255).astype(int), axis=0)


def _shear(panel: Panel, style: str) -> pv.PolyData | None:
    """Wall shear as arrows or as streamlines, a little off the surface."""
    if (
        style not in ("arrows", "lines")
        or panel.surface is None
        or panel.difference
        or "wall_shear_stress" not in panel.surface.point_data
    ):
        return None
    shape, size = panel.shape, panel.design.mesh.length
    shear = np.asarray(panel.surface["wall_shear_stress"])
    if style == "arrows":
        normals, along = shape.normals[shape.seeds], shear[shape.rows[shape.seeds]]
        along = along / np.percentile(np.linalg.norm(along, axis=1), 80)
        along *= 0.03 * size / np.linalg.norm(along, axis=1, keepdims=True).clip(1)
        tails = shape.points[shape.seeds] + 0.003 * size * normals
        tips, side = tails + along, 0.18 * np.cross(normals, along)
        points = np.stack([tails, tips, tips - 0.35 * along + side, tips, tips - 0.35 * along - side], 1)
        return pv.PolyData(
            points.reshape(-1, 3), lines=np.c_[np.full(SEEDS, 5), np.arange(5 * SEEDS).reshape(-1, 5)].ravel()
        )
    return eq.streamlines(shape.thin, shear[shape.thin["row"]], shape.points[shape.seeds])

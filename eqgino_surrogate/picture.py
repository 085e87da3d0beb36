"""Draw a result: the field on the part, a legend in units, the arrow and the main figures."""

from __future__ import annotations  # naming `pv.Plotter` would import all of the drawing code

from typing import Any

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from .errors import InputError
from .geometry.quadrature import unit
from .problem import Problem
from .wording import legend_of, trust

INK, ACCENT = "#1f2933", "#0b6e99"
MARK_COLOURS = {"fixed": "#8b95a5", "loaded": "#d926e3"}


def draw(
    surface: pv.PolyData, field: str, problem: Problem, summary: dict[str, Any], off_screen: bool | None
) -> pv.Plotter:
    """A plotter that is ready to show."""
    plotter = pv.Plotter(off_screen=off_screen, window_size=[1400, 900], lighting="light kit")
    if not plotter.render_window.SupportsOpenGL():  # drawing would crash the process
        raise InputError(
            "Pictures need OpenGL. On a server with no display, install libosmesa6 (or mesa-libOSMesa)."
        )
    plotter.set_background("#ffffff", top="#e4ebf2")

    # Drawn in the unit ball, so that no size or offset strains OpenGL's single precision.
    frame = problem.frame
    shown = pv.PolyData((surface.points - frame.centre) / frame.radius, surface.faces)
    legend, factor = legend_of(field, summary)
    values = factor * np.asarray(surface.point_data[field])
    shown.point_data[legend] = values = np.linalg.norm(values, axis=1) if values.ndim > 1 else values
    low, high = np.percentile(values, (0.3, 99.9))  # a peak on one edge must not wash out the rest
    bar: dict[str, Any] = {
        "vertical": True,
        "position_x": 0.87,
        "position_y": 0.2,
        "height": 0.55,
        "width": 0.06,
    }
    bar |= {"title": " ", "color": INK, "label_font_size": 20, "n_labels": 7}
    bar |= {"fmt": "%.0f" if 100 <= high - low < 1e6 else "%.3g"}
    plotter.add_mesh(
        shown,
        scalars=legend,
        cmap="turbo",
        clim=(low, high),
        smooth_shading=True,
        split_sharp_edges=True,
        ambient=0.3,
        diffuse=0.75,
        scalar_bar_args=bar,
    )
    title = plotter.add_text(legend, position=(0.985, 0.79), viewport=True, font_size=11, color=INK)
    title.prop.justification_horizontal = "right"

    for row, (name, colour) in enumerate(MARK_COLOURS.items()):
        if name in surface.cell_data and surface.cell_data[name].any():
            region = shown.extract_cells(surface.cell_data[name] > 0)
            outline = region.extract_feature_edges(feature_edges=False, manifold_edges=False)
            plotter.add_mesh(outline, color=colour, line_width=6, render_lines_as_tubes=True, lighting=False)
            place = (0.87, 0.12 - 0.04 * row)
            plotter.add_text(f"O  {name.title()}", position=place, viewport=True, font_size=11, color=colour)

    arrow = problem.arrow()
    drawn, seen = pointer(problem), [shown.points]
    drawn.points = (drawn.points - frame.centre) / frame.radius
    if problem.floor is not None:
        tiles = ground(problem)
        tiles.points = (tiles.points - frame.centre) / frame.radius
        plotter.add_mesh(
            tiles, color="#d5dde6", edge_color="#aab6c3", show_edges=True, lighting=False, culling="back"
        )
        seen += [0.8 * tiles.points] if problem.floor > -2 else []
    plotter.add_mesh(drawn, color=ACCENT, smooth_shading=True, ambient=0.3)
    plotter.add_text(arrow.label, position=(0.025, 0.925), viewport=True, font_size=16, color=ACCENT)
    plotter.add_text(
        problem.headline(summary), position=(0.025, 0.875), viewport=True, font_size=12, color=INK
    )
    colour = "#b42318" if summary["warnings"] else INK
    plotter.add_text(trust(summary), position=(0.025, 0.025), viewport=True, font_size=10, color=colour)
    _aim(plotter, np.vstack([*seen, drawn.points]), view_axes(problem))
    return plotter


def pointer(problem: Problem) -> pv.PolyData:
    """The arrow: upstream of a body in the wind, or from the middle of a loaded region."""
    arrow, frame = problem.arrow(), problem.frame
    tail = arrow.start
    if tail is None:
        tail = frame.centre + arrow.direction * frame.radius * (problem.even.points[:, 0].min() - 0.72)
    drawn = pv.Arrow(direction=arrow.direction, tip_radius=0.09, shaft_radius=0.032, scale=0.6)
    drawn.points = tail + frame.radius * drawn.points.astype(float)
    return drawn


def ground(problem: Problem) -> pv.PolyData:
    """Tiles on the ground under a body, facing up."""
    points, tiles = problem.even.points, pv.Plane(i_resolution=12, j_resolution=12)
    low, high = points.min(0) - 0.35, points.max(0) + 0.35
    corners = (low + high) / 2 + tiles.points * (high - low)
    corners[:, 2] = problem.floor
    return pv.PolyData(problem.frame.to_world(corners), tiles.faces)


def _upright(problem: Problem) -> NDArray:
    """The given up, or else the file's axis along which the part is flattest, with a leaning to z."""
    if problem.up is not None:
        return problem.up
    spread = np.diag(problem.surface.covariance) * (2, 1, 0.6)
    return np.eye(3)[(spread + 1e3 * spread.max() * (np.abs(problem.frame.axes[0]) > 0.9)).argmin()]


def view_axes(problem: Problem) -> NDArray:
    """`(3, 3)` right, up and towards the eye, which looks from upstream, aside and above."""
    direction, up = problem.arrow().direction, _upright(problem)
    level = direction - (direction @ up) * up
    if np.linalg.norm(level) < 0.1:
        level = np.roll(up, 1) - (np.roll(up, 1) @ up) * up
    level /= np.linalg.norm(level)
    eye = -0.75 * level + np.cross(level, up) + 0.55 * up
    right = np.cross(up, eye)
    return unit(np.array([right, np.cross(eye, right), eye]))


def _aim(plotter: pv.Plotter, points: NDArray, axes: NDArray) -> None:
    """Fill the space between the texts and the legend."""
    seen = points @ axes.T
    middle, size = (seen.min(0) + seen.max(0)) / 2, np.ptp(seen, axis=0)
    scale = max(size[0] / 2.3, size[1] / 1.45)
    focus = (middle + np.array([0.17, 0.04, 0]) * scale) @ axes
    plotter.enable_parallel_projection()
    plotter.camera_position = [focus + 8 * axes[2], focus, axes[1]]
    plotter.camera.parallel_scale = scale
    plotter.reset_camera_clipping_range()

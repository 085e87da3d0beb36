"""An evaluation as one HTML page, with its pictures inside it."""

import base64
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Template
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..files import atomic
from ..geometry.quadrature import unit
from ..geometry.refine import thinned
from ..geometry.surface import Surface, lengths
from ..picture import ACCENT, view_axes
from ..problem import Problem
from .evaluate import RANKED, Evaluation
from .published import Run

UNITS = {"drag": "N", "max_von_mises": "Pa", "max_displacement": "the files' unit"}
MAX_TRIANGLES = 30_000  # in a picture


def write_report(path: Path, evaluation: Evaluation, model: str, reopen: Callable[[Run], Any]) -> None:
    """Tables, parity plots, and the median and the worst case."""
    main = next(iter(evaluation.summary["errors"]))
    cases = sorted(evaluation.cases, key=lambda case: -case.errors[main])
    shown = {"Median": cases[len(cases) // 2], "Worst": cases[0]}
    pictures = [(title, case, _case_picture(main, *reopen(case.run)[1:])) for title, case in shown.items()]
    template = Template(Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True)
    page = template.render(
        model=Path(model).name,
        main=main,
        cases=cases,
        pictures=pictures,
        parity=_parity(evaluation, main),
        s=evaluation.summary,
    )
    with atomic(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _parity(evaluation: Evaluation, main: str) -> str:
    cases = evaluation.cases
    plots: dict[tuple[str, str], list] = {
        (f"Solved {name.replace('_', ' ')} ({UNITS[name]})", "Predicted"): [
            case.figures[name] for case in cases if name in case.figures
        ]
        for name in RANKED
        if name in cases[0].figures
    }
    plots[f"True error of the {main}", "Expected error (a bound)"] = [
        (case.expected_error, case.errors[main]) for case in cases
    ]
    figure = Figure((3.7 * len(plots), 3.5), layout="constrained")
    for axes, ((across, upwards), pairs) in zip(
        figure.subplots(1, len(plots), squeeze=False)[0], plots.items(), strict=True
    ):
        ours, truth = values = np.transpose(pairs)
        scale = "log" if values.min() > 0 and values.max() > 30 * values.min() else "linear"
        axes.locator_params(nbins=5)
        axes.plot(*[(values.min(), values.max())] * 2, color="#9aa5b1", linewidth=1)
        axes.scatter(truth, ours, 16, ACCENT, alpha=0.8, zorder=2)
        axes.set(xlabel=across, ylabel=upwards, xscale=scale, yscale=scale)
        axes.spines[["top", "right"]].set_visible(False)
    return _encoded(figure)


def _case_picture(field: str, problem: Problem, sides: list[dict[str, NDArray]]) -> str:
    """Drawn back to front without OpenGL, which a cluster's nodes often lack."""
    skin, view = problem.part.skin, view_axes(problem)
    ours, truth = (side[field].reshape(len(skin.points), -1) for side in sides)
    size = (lambda values: values[:, 0]) if ours.shape[1] == 1 else lengths
    panels = {"Solved": size(truth), "Predicted": size(ours), "Difference": lengths(ours - truth)}
    rows, triangles = thinned(skin.points, skin.triangles, skin.areas.sum(), MAX_TRIANGLES)
    skin, panels = (
        Surface(skin.points[rows], triangles),
        {title: values[rows] for title, values in panels.items()},
    )
    front = np.flatnonzero(skin.normals @ view[2] > 0)
    front = front[np.argsort(skin.centroids[front] @ view[2])]
    light = 0.62 + 0.38 * skin.normals[front] @ unit(view[2:] + 0.4 * view[1])[0]
    low, high = np.percentile(panels["Solved"], (0.3, 99.7))
    figure = Figure((12, 3.6), layout="constrained")
    for axes, (title, values) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        scale = ScalarMappable(
            Normalize(*((0, (high - low) / 2) if title == "Difference" else (low, high))), "turbo"
        )
        colours = scale.to_rgba(skin.on_triangles(values)[front])[:, :3] * light[:, None].clip(0, 1)
        corners = ((skin.points - skin.centre) @ view[:2].T)[skin.triangles[front]]
        axes.add_collection(PolyCollection(corners, color=colours, linewidth=0.3))
        axes.autoscale()
        axes.set(title=title, aspect="equal")
        axes.set_axis_off()
        figure.colorbar(scale, ax=axes, shrink=0.7)
    return _encoded(figure)


def _encoded(figure: Figure) -> str:
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=120)
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"

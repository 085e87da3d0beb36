"""Compare a model with solved cases."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr

from ..errors import InputError
from ..files import PathLike, writable
from ..geometry.surface import lengths
from ..learning.device import pick_device
from ..learning.model import load_model
from ..learning.sample import mark_of
from ..learning.task import NEARNESS
from ..prediction import respond
from ..problem import Problem
from ..progress import progress_bar
from .folder import Folder, scan
from .published import Run
from .solved import open_run

RANKED = ("drag", "max_displacement", "max_von_mises")


@dataclass(frozen=True)
class Comparison:
    """One case. Each pair holds the prediction, then the truth."""

    run: Run
    errors: dict[str, float]  # Eq. 14 over the file's points
    figures: dict[str, tuple[NDArray, NDArray]]
    expected_error: float
    refused: bool


@dataclass(frozen=True)
class Evaluation:
    """`summary` holds plain numbers, and `cases` each comparison."""

    summary: dict[str, Any]
    cases: list[Comparison]

    def __str__(self) -> str:
        summary = self.summary
        lines = [
            f"{summary['cases']} case(s); {summary['trained_on']} that the model was trained on are left out."
        ]
        lines += [
            "Relative L2 error (the paper's Eq. 15):",
            *(f"  {name:22}{value:.3f}" for name, value in summary["errors"].items()),
        ]
        lines += ["Median error of each figure, and how well it ranks the cases (Spearman; 1 is perfect):"]
        for name, value in summary["figure_errors"].items():
            rank = summary["ranking"].get(name)
            lines.append(f"  {name:22}{value:.1%}" + ("" if rank is None else f"   rank {rank:.3f}"))
        lines.append(
            f"The expected error held on {summary['bound_held']:.0%}. Predict would refuse {summary['refused']}."
        )
        return "\n".join(lines + [f"Left out: {fault}" for fault in summary["bad"].values()])


def evaluate(
    folder: PathLike,
    model: PathLike | None = None,
    units: str | None = None,
    *,
    report: PathLike | None = None,
    config: PathLike | None = None,
    every: bool = False,
    device: str | None = None,
) -> Evaluation:
    """Predict the cases in a folder that the model was not trained on, or `every` one; `report` gets an HTML page."""
    page, found = writable(report, [".html"]) if report else None, scan(folder, units, config)
    cases, bad, seen = [], {}, 0
    if model:  # a fault of the model is none of the cases'
        load_model(model, pick_device(device))
    with progress_bar("Evaluating", len(found.runs)) as advance:
        for run in found.runs:
            try:
                if compared := compare(run, found, model, device, every):
                    cases.append(compared[0])
                seen += compared is None
            except InputError as error:
                bad[run.name] = str(error)
            advance()
    if not cases:
        raise InputError(
            next(
                iter(bad.values()),
                "The model was trained on all these cases. Use --all to score them even so.",
            )
        )
    main, figures = (
        next(iter(cases[0].errors)),
        {name: [c.figures[name] for c in cases if name in c.figures] for name in cases[0].figures},
    )
    summary = {
        "cases": len(cases),
        "trained_on": seen,
        "errors": {
            name: float(np.mean([c.errors[name] for c in cases if name in c.errors]))
            for name in cases[0].errors
        },
        "figure_errors": {
            name: float(np.median([relative_gap(*pair) for pair in pairs])) for name, pairs in figures.items()
        },
        "ranking": {
            name: float(spearmanr(pairs)[0])
            for name, pairs in figures.items()
            if name in RANKED and len(pairs) > 2 and np.ptp(pairs, axis=0).all()
        },
        "bound_held": float(np.mean([case.errors[main] <= case.expected_error for case in cases])),
        "refused": sum(case.refused for case in cases),
        "worst_accepted": max((case.errors[main] for case in cases if not case.refused), default=None),
        "bad": bad,
    }
    evaluation = Evaluation(summary, cases)
    if page:
        from .report import write_report

        write_report(
            page,
            evaluation,
            str(model or "the bundled model"),
            lambda run: compare(run, found, model, device, True),
        )
    return evaluation


def compare(
    run: Run, found: Folder, model: PathLike | None, device: str | None, every: bool
) -> tuple[Comparison, Problem, list[dict[str, NDArray]]] | None:
    """A case's errors, its problem, and the predicted and the true arrays; None if the model has learned it."""
    own = load_model(model, pick_device(device)) if model else None
    solved = open_run(
        run, found.settings, not own or not own.card.task.upright or NEARNESS in own.card.ranges
    )
    problem = solved.problem
    card = (own or load_model(problem.bundled_model, pick_device(device))).card
    if not every and mark_of(run.name, problem.numbers) in card.training["marks"]:
        return None
    given = {name: value for name, value in solved.notes.items() if name in card.task.parameters}
    problem, response, judgement, doubts = respond(solved.mesh, problem, model, device, True, given)
    ours = problem.arrays(response.at_points, response.targets)
    truth = {name: values.squeeze() for name, values in solved.arrays.items()}
    truth |= problem.derived(truth)
    names = [name for name in ours if name in truth and name != "pressure_coefficient"]
    if not names:
        raise InputError(f"{run.name} has none of the model's fields.")
    sides = [
        {name: arrays[name] * problem.active.reshape(-1, *[1] * (arrays[name].ndim - 1)) for name in names}
        for arrays in (ours, truth)
    ]
    errors = {name: relative_gap(*(side[name] for side in sides)) for name in names}
    predicted, true = (_figures(problem, side) for side in sides)
    figures = {name: (predicted[name], true[name]) for name in true}
    return Comparison(run, errors, figures, judgement.error, bool(doubts)), problem, sides


def _figures(problem: Problem, arrays: dict[str, NDArray]) -> dict[str, NDArray]:
    """Both sides are integrated alike, on the file's own points."""
    found, skin = {}, problem.part.skin
    if "pressure" in arrays:
        force = (
            skin.point_areas @ arrays.get("wall_shear_stress", 0 * skin.points)
            - skin.on_triangles(arrays["pressure"]) @ skin.area_vectors
        )
        force = force * problem.metres**2
        found = {
            "force": force,
            "drag": force @ problem.arrow().direction,
            "min_pressure": arrays["pressure"].min(),
        }
    if "displacement" in arrays:
        found["max_displacement"] = lengths(arrays["displacement"]).max()
    return found | ({"max_von_mises": arrays["von_mises"].max()} if "von_mises" in arrays else {})


def relative_gap(ours: NDArray, truth: NDArray) -> float:
    """Eq. 14, of arrays."""
    return float(np.linalg.norm(ours - truth) / np.maximum(np.linalg.norm(truth), 1e-300))

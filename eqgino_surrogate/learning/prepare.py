"""From a solved problem to the arrays that training takes."""

import numpy as np
import torch
from numpy.typing import NDArray

from ..network import Config
from ..problem import Fields, Problem, tensor
from ..threads import one_blas_thread
from .sample import Sample
from .task import Task

POINTS_PER_CASE = 3072
PEAK_POINTS = 8  # for each field
INNER_SHARE = 0.15  # of the draw, in a volume mesh


@one_blas_thread
def prepare(
    problem: Problem,
    config: Config,
    task: Task,
    points: NDArray,
    normals: NDArray,
    weights: NDArray,
    fields: Fields,
) -> Sample:
    """The sample of a problem whose fields are known at `(n, 3)` points with these normals and weights."""
    cpu = torch.device("cpu")
    frame, describe, sheet = problem.inputs(config, task, cpu)
    queries = describe(tensor(frame.to_local(points), cpu), tensor(normals @ frame.axes.T, cpu))
    targets = {target.name: tensor(fields[target.name], cpu) for target in task.targets}
    patches = describe(sheet.points, sheet.normals)
    unit = problem.doubt_unit(fields[task.main], weights)
    extras = (
        tensor(np.asarray(array), cpu)
        for array in (normals, weights / weights.sum(), unit, problem.arrow().direction)
    )
    return Sample(patches.points, patches.features, sheet.areas, queries, targets, *extras)


def prepare_at_points(problem: Problem, config: Config, task: Task, fields: Fields) -> Sample:
    """The sample of fields known at the part's own points. A large part gives a draw by area, and its peaks."""
    part, rows = problem.part, np.flatnonzero(problem.active)
    areas = (part.skin.point_areas / np.bincount(part.stand_in, minlength=len(part.stand_in)).clip(1))[
        part.stand_in[rows]
    ]
    inner = areas == 0
    weights = areas + inner * (INNER_SHARE * areas.sum() / max(inner.sum(), 1))
    if len(rows) > POINTS_PER_CASE:
        marks = (np.arange(POINTS_PER_CASE) + 0.5) / POINTS_PER_CASE * weights.sum()
        order = np.random.default_rng(0).permutation(len(rows))
        counts = np.bincount(order[np.searchsorted(np.cumsum(weights[order]), marks)], minlength=len(rows))
        chosen = counts > 0
        for values in fields.values():
            chosen[np.argsort(-np.square(values[rows]).sum((1, 2)))[:PEAK_POINTS]] = True
        rows, weights = rows[chosen], counts[chosen].astype(float)
    picked = {name: values[rows] for name, values in fields.items()}
    return prepare(problem, config, task, part.skin.points[rows], part.normals[rows], weights, picked)

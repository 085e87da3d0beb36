"""From a solved problem to the arrays that training takes."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from ..errors import InputError
from ..network import Config
from ..problem import Fields, Problem, tensor
from .sample import Sample

POINTS_PER_CASE = 4096


@dataclass(frozen=True)
class Case:
    """A sample, and what a model's card needs to know of it."""

    sample: Sample
    kind: type[Problem]
    numbers: dict[str, float]
    family: str | None
    fidelity: str | None


def prepare(problem: Problem, config: Config, points: NDArray, normals: NDArray, fields: Fields) -> Sample:
    """The sample of a problem whose fields are known at `(n, 3)` points with these normals."""
    for name, values in fields.items():
        if not np.isfinite(values).all() or not values.any():
            raise InputError(f"{problem.part.name} has a {name} field that is NaN, infinite or all zero.")
    cpu = torch.device("cpu")
    frame, describe, sheet = problem.inputs(config, cpu)
    queries = describe(tensor(frame.to_local(points), cpu), tensor(normals @ frame.axes.T, cpu))
    targets = {name: tensor(values, cpu) for name, values in fields.items()}
    features = describe(sheet.points, sheet.normals).features.contiguous()
    return Sample(sheet.points, features, sheet.areas, queries.take(torch.arange(len(points))), targets)


def prepare_at_points(problem: Problem, config: Config, fields: Fields) -> Sample:
    """The sample of fields known at the part's own points, of which a large part gives a draw by area."""
    part, rows = problem.part, np.flatnonzero(problem.active)
    if len(rows) > POINTS_PER_CASE:
        areas = part.skin.point_areas[part.stand_in[rows]]
        areas = np.where(areas > 0, areas, 0.2 * areas.mean())  # points inside a solid
        rows = np.random.default_rng(0).choice(rows, POINTS_PER_CASE, replace=False, p=areas / areas.sum())
    chosen = {name: values[rows] for name, values in fields.items()}
    return prepare(problem, config, part.skin.points[rows], part.normals[rows], chosen)

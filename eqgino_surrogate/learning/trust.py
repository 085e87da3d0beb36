"""How far a model can be trusted: errors on cases that it has not seen, turned into bounds.

The network estimates its own error at each point. That estimate is tempered by how well it tracks
the true error, and then scaled until it holds for nine unseen cases in ten.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy.special import bdtr
from torch import Tensor

from ..network import EqGINO
from .sample import DOUBT, Case, Sample, relative_error, von_mises
from .task import Task

COVERAGE = CONFIDENCE = 0.9
LEAST_TO_TRACK = 10  # test cases, before the estimate is believed to tell cases apart
LEAST_TO_BOUND = 22  # test cases, before one of them is a bound with that coverage and confidence
SCATTER = 0.45  # of log(error / estimate), 1.28 times a typical 0.35: stands in where cases are too few
PEAKS = ("min_", "max_")
NOVELTY_MARGIN = 2.0  # times the strangest shape seen


def estimate(doubt: Tensor, main: Tensor, weights: Tensor) -> float:
    """The relative L2 error that `(n, ...)` doubts imply for the main field."""
    return math.sqrt(_mean_square(doubt, weights) / max(_mean_square(main, weights), 1e-60))


def figures(
    fields: dict[str, Tensor], normals: Tensor, areas: Tensor, direction: Tensor
) -> dict[str, tuple[Tensor, Tensor]]:
    """Forces and peaks of `(n, components)` fields, each with the size that its error is a share of."""
    found = {}
    if (pressure := fields.get("pressure")) is not None:
        force = areas @ (fields.get("wall_shear_stress", 0) - pressure * normals)
        found["force"] = force, areas @ pressure[:, 0].abs()
        found["drag"] = force @ direction, areas @ (pressure[:, 0] * (normals @ direction)).abs()
        found |= {
            f"{end.__name__}_pressure": (end(pressure), end(pressure).abs()) for end in (torch.min, torch.max)
        }
    for name in ("displacement", "von_mises"):
        if name in fields:
            peak = fields[name].norm(dim=1).max()
            found[f"max_{name}"] = peak, peak
    return found


@torch.inference_mode()
def score(network: EqGINO, task: Task, sample: Sample) -> dict[str, float]:
    """A case's errors: Eq. 14 by area for each field, those of its figures, and the network's `estimate`."""
    predicted, weights = sample.predict(network), sample.weights
    sides = []
    for fields in (predicted, sample.targets):
        side = {t.name: fields[t.name][:, 0].exp() if t.log else fields[t.name][:, 0] for t in task.targets}
        sides.append(side | ({"von_mises": von_mises(side["stress"])} if "stress" in side else {}))
    ours, truth = sides
    root = weights.sqrt()[:, None]
    row = {
        name: relative_error((root * ours[name])[None], (root * truth[name])[None]).item() for name in truth
    }
    true_figures = figures(truth, sample.normals, weights, sample.direction)
    for name, (value, size) in figures(ours, sample.normals, weights, sample.direction).items():
        if name.startswith(PEAKS):  # these miss by a factor
            row[name] = (value / true_figures[name][0]).abs().log().abs().clamp(max=5).item()
        else:
            row[name] = ((value - true_figures[name][0]).norm() / size.clamp_min(1e-30)).item()
    doubt = predicted[DOUBT] * sample.doubt_unit
    return row | {"estimate": estimate(doubt, predicted[task.main], weights)}


def calibrate(
    network: EqGINO, task: Task, learn: Sequence[Case], test: Sequence[Case]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The mean errors on the test cases, coarse ones apart, and the factors that make bounds of estimates.

    It also teaches the network what the shapes that it has met look like.
    """
    rows = [score(network, task, case.sample()) for case in test]
    table = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    estimates = table.pop("estimate")
    fields = [name for name in table if name in {"von_mises", *(target.name for target in task.targets)}]
    power = 0.0
    if len(rows) >= LEAST_TO_TRACK:
        power = float(np.nan_to_num(np.corrcoef(np.log([estimates, table[task.main]]))[0, 1]).clip(0, 1))
    coarse = np.array([case.coarse for case in test])
    judges = (
        ~coarse if (~coarse).sum() >= LEAST_TO_BOUND else slice(None)
    )  # predictions are of the finer level
    ratios = {name: (errors / estimates**power)[judges] for name, errors in table.items()}
    margins = {name: upper_bound(values) for name, values in ratios.items() if name not in fields}
    with torch.no_grad():
        portraits = torch.stack(
            [network.portrait(s.features, s.areas) for s in map(Case.sample, [*learn, *test])]
        )
        network.meet(portraits[: len(learn)])
        strangest = network.novelty(portraits).max().item()
    factors = {
        "error": upper_bound(ratios[task.main]),
        "power": power,
        "margins": margins,
        "novelty": NOVELTY_MARGIN * strangest,
    }
    groups = (
        {"errors": ~coarse, "errors_coarse": coarse} if 0 < coarse.mean() < 1 else {"errors": slice(None)}
    )
    return {
        key: {name: float(table[name][rows].mean()) for name in fields} for key, rows in groups.items()
    }, factors


def upper_bound(values: np.ndarray) -> float:
    """What further values of the same kind stay under nine times in ten.

    It is the lowest of these that does so with 90% confidence, since new shapes are not quite like the test's.

    >>> upper_bound(np.arange(1.0, 101))
    95.0
    """
    rank = int(np.searchsorted(bdtr(np.arange(len(values) + 1), len(values), COVERAGE), CONFIDENCE)) + 1
    if rank <= len(values):
        return float(np.sort(values)[rank - 1])
    typical = np.exp(np.log(values + 1e-9).mean())
    return float(max(values.max(), typical * math.exp(SCATTER * math.sqrt(1 + 1 / len(values)))))


def _mean_square(values: Tensor, weights: Tensor) -> float:
    return (weights.double() @ values.flatten(1).double().square().sum(1)).item()

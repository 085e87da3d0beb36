"""From prepared cases to a tested model. It needs no VTK."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.spatial import KDTree

from ..errors import InputError
from ..network import Config, EqGINO
from ..progress import progress_bar
from .fit import Plan, fit
from .model import Card, Model
from .sample import MEASURED, Case
from .task import Task
from .trust import calibrate, score

TEST_SHARE, VALIDATION_SHARE = 0.15, 0.06
LEAST_TO_VALIDATE = 40  # designs; with fewer, all are better spent on training
TWINS = 2e-3  # two meshes of one shape differ by less in its measures
RANGE_MARGIN = 1.1
COARSE = "standard"  # the fidelity that finer ones overrule
EMPHASIS = 5  # of a design parameter, which would be lost among a hundred features
# For these numbers only one end of the range is a limit, and a soft one.
LOWER_LIMITS = {"wall thickness over size": 0.6}
UPPER_LIMITS = {"share of the surface in narrow gaps": 0.1}


@dataclass(frozen=True)
class Split:
    """Cases to learn from, to pick the best epoch on, and to test on. No design is in two of them."""

    learn: Sequence[Case]
    validate: Sequence[Case]
    test: Sequence[Case]


def split(
    cases: Sequence[Case], seed: int, test: Collection[str] = (), validate: Collection[str] | None = ()
) -> Split:
    """Split by design. `test` and `validate` name cases; where they are empty, designs are drawn."""
    cases = _twins_joined(cases)
    designs = list(np.random.default_rng(seed).permutation(sorted({case.design for case in cases})))
    held = {case.design for case in cases if case.name in test} or set(
        designs[: math.ceil(TEST_SHARE * len(designs))]
    )
    rest = [design for design in designs if design not in held]
    checked = {case.design for case in cases if case.name in (validate or ())} - held
    if not checked and validate is not None and len(rest) >= LEAST_TO_VALIDATE:
        checked = set(rest[: int(VALIDATION_SHARE * len(rest))])
    groups = set(rest) - checked, checked, held
    if not groups[0]:
        raise InputError(
            f"Of {len(designs)} solved shape(s), none is left to train on after those kept for testing."
        )
    return Split(*([case for case in cases if case.design in group] for group in groups))


def by_level(cases: Split) -> Split:
    """The cases with the `standard` ones marked as coarse, if finer ones are learned too."""
    if len({case.fidelity == COARSE for case in cases.learn}) == 1:
        return cases
    groups = vars(cases).values()
    return Split(*([replace(case, coarse=case.fidelity == COARSE) for case in group] for group in groups))


def _twins_joined(cases: Sequence[Case]) -> list[Case]:
    """Give one design to cases whose shapes measure the same but for rounding and meshing."""
    shapes = sorted({case.design for case in cases if case.design.startswith(MEASURED)})
    measures = np.log(np.abs([list(map(float, shape.split()[1:])) for shape in shapes]).reshape(-1, 4) + 1e-9)
    first: dict[str, str] = {}
    for shape, near in zip(shapes, KDTree(measures).query_ball_point(measures, TWINS, p=np.inf), strict=True):
        name = next((first[shapes[i]] for i in near if shapes[i] in first), shape)
        first |= {shapes[i]: name for i in near if shapes[i] not in first}
    return [replace(case, design=first.get(case.design, case.design)) for case in cases]


def train_on(
    cases: Split,
    task: Task,
    config: Config,
    plan: Plan,
    device: torch.device,
    folder: Path,
    start: Model | None = None,
) -> Model | None:
    """Train, from `start` if given, then test and write the card. Of several processes only the first returns it."""
    cases = by_level(cases)
    config = replace(config, levels=config.levels or any(case.coarse for case in cases.learn))
    network = new_network(cases.learn, task, config, plan.seed, start)
    before = {}
    if start:
        rows = [score(network, task, case.sample()) for case in cases.test]
        before["errors_before"] = {
            target.name: float(np.mean([row[target.name] for row in rows])) for target in task.targets
        }
    with progress_bar("Training", 100) as advance:
        standing = fit(
            network,
            cases.learn,
            cases.validate,
            plan,
            device,
            folder,
            lambda done, note: advance(note, 100 * done),
        )
    if standing is None:
        return None
    errors, factors = calibrate(network, task, cases.learn, cases.test)
    names = dict.fromkeys(name for case in cases.learn for name in case.numbers)
    ranges = {name: _range(name, [case.numbers.get(name, 0.0) for case in cases.learn]) for name in names}
    inherited = start.card.training["marks"] if start else []
    training: dict[str, Any] = {
        "epochs": standing.epochs,
        "minutes": round(standing.seconds / 60, 1),
        "seed": plan.seed,
    }
    training["marks"] = sorted({case.mark for case in (*cases.learn, *cases.validate)} | set(inherited))
    test = errors | before
    return Model(
        network, Card(task, ranges, _census(cases.learn) | training, _census(cases.test) | test, factors)
    )


def new_network(
    cases: Sequence[Case], task: Task, config: Config, seed: int, start: Model | None = None
) -> EqGINO:
    """A network whose scalings suit the cases, with whatever `start` has learned."""
    samples = [case.sample() for case in cases[:: len(cases) // 300 + 1]]
    sizes = samples[0].queries.sizes
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = EqGINO(config, samples[0].features.shape[1], sum(sizes))
    features = torch.cat([sample.queries.features[:: len(sample.weights) // 256 + 1] for sample in samples])
    network.feature_mean, network.feature_scale = features.mean(0), features.std(0).clamp_min(0.05)
    for column in range(-len(task.parameters), 0):  # these come in any unit
        values = features[:, column]
        network.feature_scale[column] = values.std().clamp_min(1e-3 * values.abs().max() + 1e-30) / EMPHASIS
    for target, end in zip(reversed(task.extras), np.cumsum([0, *sizes[::-1]]), strict=False):
        values = torch.cat([sample.targets[target.name].flatten() for sample in samples])
        bases = torch.cat([sample.queries.bases[target.name][:64] for sample in samples])
        rows = slice(sum(sizes) - end - bases.shape[1], sum(sizes) - end)
        network.output_scale[rows] = values.std() / bases.square().mean((0, 2, 3)).sqrt().clamp_min(1e-6)
        network.output_shift[rows.start] = values.mean() * (target.components == 1)
    if start:
        _inherit(network, start, task)
    return network


def _inherit(network: EqGINO, start: Model, task: Task) -> None:
    """Copy a model's weights. New inputs and outputs come last, and start with no effect."""
    old = start.card.task
    inputs = [("up",) * t.upright + t.parameters for t in (old, task)]
    if (
        old.physics != task.physics
        or inputs[1][: len(inputs[0])] != inputs[0]
        or task.extras[: len(old.extras)] != old.extras
    ):
        raise InputError(
            "The model to start from has another physics, or inputs or fields that these cases lack."
        )
    state = network.state_dict()
    for name, value in start.network.state_dict().items():
        if name.endswith("weight"):
            state[name].zero_()
        state[name][tuple(map(slice, value.shape))] = value


def _range(name: str, values: list[float]) -> list[float]:
    low, high = min(values), max(values)
    if name in LOWER_LIMITS:
        return [LOWER_LIMITS[name] * low, 1.0]
    if name in UPPER_LIMITS:
        return [0.0, high + UPPER_LIMITS[name]]
    return [min(low * RANGE_MARGIN, low / RANGE_MARGIN), max(high * RANGE_MARGIN, high / RANGE_MARGIN)]


def _census(cases: Sequence[Case]) -> dict[str, Any]:
    cases = list({case.path: case for case in cases}.values())  # some may be learned twice over
    return {
        "cases": len(cases),
        "families": dict(Counter(case.family for case in cases if case.family)),
        "fidelities": dict(Counter(case.fidelity for case in cases if case.fidelity)),
    }

"""Train a model on a folder of solved cases."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..errors import InputError
from ..files import PathLike, writable
from ..geometry.read import MESH_TYPES
from ..network import PRESETS, Config, EqGINO
from ..physics import solved
from ..progress import progress_bar
from .device import pick_device
from .fit import fit
from .model import Card, Model
from .prepare import Case, prepare_at_points

TEST_SHARE = 0.15
RANGE_MARGIN = 1.1


def train(
    folder: PathLike,
    output: PathLike,
    units: str | None = None,
    epochs: int = 50,
    preset: str = "default",
    hold_out: Collection[str] = (),
    seed: int = 0,
    device: str | None = None,
) -> Card:
    """Train on the results in `folder`, write the model to `output`, and return its card.

    The families named in `hold_out`, or else a share of the shapes, are kept back to test on.
    """
    target, where = writable(output, [".safetensors"]), pick_device(device)
    if preset.lower() not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Use one of {', '.join(PRESETS)}.")
    if epochs < 1 or seed < 0:
        raise InputError(
            f"Training needs one epoch or more and a seed of 0 or more, not {epochs} and {seed}."
        )
    config, folder = PRESETS[preset.lower()], Path(folder).expanduser()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    paths = sorted(
        p for p in folder.iterdir() if p.suffix.lower() in MESH_TYPES and not p.name.startswith(".")
    )

    cases, shapes = [], []
    with progress_bar("Preparing", len(paths)) as advance:
        for path in paths:
            mesh, problem, fields = solved(path, units)
            family, fidelity = (
                str(mesh.field_data[key][0]) if key in mesh.field_data else None
                for key in ("family", "fidelity")
            )
            sample = prepare_at_points(problem, config, fields)
            cases.append(Case(sample, type(problem), problem.numbers, family, fidelity))
            surface = problem.surface  # one shape in many winds, poses or sizes must stay on one side
            shapes.append(f"{surface.areas.sum() / surface.radius**2:.4g}")
            advance("")
    if len(set(shapes)) < 2:
        raise InputError(
            f"{folder} holds {len(set(shapes))} solved shapes; training and testing need two or more."
        )
    if hold_out:
        if unknown := set(hold_out) - {case.family for case in cases}:
            raise InputError(f"No case in {folder} is of the family {', '.join(sorted(unknown))}.")
        held = [case.family in hold_out for case in cases]
    else:
        distinct = np.random.default_rng(seed).permutation(sorted(set(shapes)))
        held = np.isin(shapes, distinct[: math.ceil(TEST_SHARE * len(distinct))]).tolist()
    model = train_on(cases, held, config, epochs, where, seed)
    model.save(target)
    return model.card


def train_on(
    cases: Sequence[Case],
    held: Sequence[bool],
    config: Config,
    epochs: int,
    device: torch.device,
    seed: int = 0,
) -> Model:
    """Train on the cases that are not held out, and test on those that are."""
    learn, test = (
        [case for case, out in zip(cases, held, strict=True) if out == side] for side in (False, True)
    )
    if not learn:
        raise InputError("Every case is held out, which leaves none to train on.")
    if len({case.kind for case in cases}) > 1:
        raise InputError("The cases mix wind and load. Train one model for each.")
    with progress_bar("Training", epochs) as advance:
        samples = [case.sample for case in learn]
        network = fit(
            samples, config, epochs, device, seed, report=lambda _, error, __: advance(f"error {error:.3f}")
        )
    return Model(network, write_card(network, learn, test, {"epochs": epochs, "seed": seed}))


def write_card(
    network: EqGINO, learn: Sequence[Case], test: Sequence[Case], settings: dict[str, Any]
) -> Card:
    """Test a network, and record what it learned from."""
    kind = learn[0].kind
    with torch.inference_mode():
        errors = [case.sample.errors(network) for case in test]
    table = {name: np.array([row[name].item() for row in errors]) for name in kind.field_units}
    # The rank that a new case stays under nine times in ten (split conformal prediction).
    main, rank = np.sort(next(iter(table.values()))), math.ceil(0.9 * (len(test) + 1))
    ranges = {name: [case.numbers[name] for case in learn] for name in learn[0].numbers}

    def census(cases: Sequence[Case]) -> dict[str, Any]:
        return {
            "cases": len(cases),
            "families": dict(Counter(case.family for case in cases if case.family)),
            "fidelities": dict(Counter(case.fidelity for case in cases if case.fidelity)),
        }

    return Card(
        physics=kind.physics,
        fields=kind.field_units,
        ranges={
            name: [min(values) / RANGE_MARGIN, max(values) * RANGE_MARGIN] for name, values in ranges.items()
        },
        training=census(learn) | settings,
        test=census(test) | {"errors": {name: float(values.mean()) for name, values in table.items()}},
        expected_error=float(main[rank - 1]) if rank <= len(main) else None,
    )

"""Rebuild the bundled `airflow` model from the committed flows. A stopped run goes on where it was.

    python -m training.airflow WORK_FOLDER

It first learns from the many `standard` flows alone, and then from those and the `fine` ones together.
"""

import sys
from dataclasses import replace
from pathlib import Path

from eqgino_surrogate.learning.course import COARSE, Split, by_level, split, train_on
from eqgino_surrogate.learning.device import pick_device
from eqgino_surrogate.learning.fit import Plan
from eqgino_surrogate.learning.model import BUNDLED, Model
from eqgino_surrogate.learning.task import Task
from eqgino_surrogate.learning.trust import calibrate
from eqgino_surrogate.network import PRESETS

from .archive import HELD_OUT, prepared

FIRST = Plan(epochs=12, learning_rate=4e-3, weight_decay=0.1, precision="bf16-mixed")
SECOND = Plan(epochs=24, learning_rate=3e-3, weight_decay=0.1, precision="bf16-mixed")
FINE_REPEATS = 2  # in each epoch
# Of the learned shift from fine to standard. Against fine flows half is as good as none, and other solvers'
# results on ordinary meshes lie much nearer. See docs/accuracy.md.
SHIFT_KEPT = 0.5
TASK = Task.standard("wind")


def cases_of(folder: Path, pattern: str) -> Split:
    """The flows whose files match."""
    cases = prepared(PRESETS["default"], folder / "cases", pattern)
    return split(cases, 0, {case.name for case in cases if case.family in HELD_OUT}, validate=None)


def stage(cases: Split, plan: Plan, folder: Path, start: Model | None = None) -> Model:
    """Train, from `start` if given."""
    learn = [*cases.learn, *[case for case in cases.learn if case.fidelity != COARSE] * (FINE_REPEATS - 1)]
    model = train_on(
        replace(cases, learn=learn), TASK, PRESETS["default"], plan, pick_device(), folder, start
    )
    assert model
    return model


def tempered(model: Model, cases: Split) -> Model:
    """The model with `SHIFT_KEPT` in its predictions, and tested anew."""
    network, card = model.network, model.card
    assert network.coarse is not None
    network.feature_mean -= SHIFT_KEPT * network.coarse.data * network.feature_scale
    network.coarse.data *= 1 - SHIFT_KEPT
    errors, factors = calibrate(network, TASK, cases.learn, by_level(cases).test)
    census = {name: value for name, value in card.test.items() if not name.startswith("errors")}
    return Model(network, replace(card, test=census | errors, trust=factors))


def main(folder: Path) -> None:
    """Prepare, train and store the model."""
    first, cases = stage(cases_of(folder, f"*-{COARSE}-*.npz"), FIRST, folder), cases_of(folder, "*.npz")
    tempered(stage(cases, SECOND, folder, first), cases).save(BUNDLED / "airflow.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

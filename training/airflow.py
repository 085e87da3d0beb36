"""Rebuild the bundled `airflow` model from the committed flows. A stopped run goes on where it was.

    python -m training.airflow WORK_FOLDER

It first learns from the many `standard` flows alone, and then from those and the `fine` ones together.
"""

import sys
from dataclasses import replace
from pathlib import Path

from eqgino_surrogate.learning.course import COARSE, Split, split, train_on
from eqgino_surrogate.learning.device import pick_device
from eqgino_surrogate.learning.fit import Plan
from eqgino_surrogate.learning.model import BUNDLED, Model
from eqgino_surrogate.learning.task import Task
from eqgino_surrogate.network import PRESETS

from .archive import HELD_OUT, prepared

FIRST = Plan(epochs=12, learning_rate=4e-3, weight_decay=0.1, precision="bf16-mixed")
SECOND = Plan(epochs=24, learning_rate=3e-3, weight_decay=0.1, precision="bf16-mixed")
FINE_REPEATS = 2  # in each epoch


def stage(folder: Path, pattern: str, plan: Plan, start: Model | None = None) -> Model:
    """Train on the flows whose files match."""
    cases = prepared(PRESETS["default"], folder / "cases", pattern)
    parts = split(cases, plan.seed, {case.name for case in cases if case.family in HELD_OUT}, validate=None)
    learn = [*parts.learn, *[case for case in parts.learn if case.fidelity != COARSE] * (FINE_REPEATS - 1)]
    config = replace(PRESETS["default"], levels=start is not None)
    model = train_on(
        Split(learn, (), parts.test), Task.standard("wind"), config, plan, pick_device(), folder, start
    )
    assert model
    return model


if __name__ == "__main__":
    work = Path(sys.argv[1])
    stage(work, "*.npz", SECOND, stage(work, f"*-{COARSE}-*.npz", FIRST)).save(
        BUNDLED / "airflow.safetensors"
    )

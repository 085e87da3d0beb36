"""Rebuild the bundled `airflow` model from the committed flows.

python -m training.airflow WORK_FOLDER
"""

import sys
from pathlib import Path

from eqgino_surrogate.learning.course import split, train_on
from eqgino_surrogate.learning.device import pick_device
from eqgino_surrogate.learning.fit import Plan
from eqgino_surrogate.learning.model import BUNDLED
from eqgino_surrogate.learning.task import Task
from eqgino_surrogate.network import Config

from .archive import prepared

HELD_OUT = ("slantback", "turned", "building")
PLAN = Plan(epochs=40, weight_decay=0.1)


def main(folder: Path) -> None:
    """Prepare, train and store the model."""
    cases = prepared(Config(), folder / "cases")
    parts = split(cases, PLAN.seed, {case.name for case in cases if case.family in HELD_OUT}, validate=None)
    if model := train_on(parts, Task.standard("wind"), Config(), PLAN, pick_device(), folder):
        model.save(BUNDLED / "airflow.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Rebuild the bundled `stress` model: solve the generated parts, then train.

python -m training.stress WORK_FOLDER
"""

import sys
from pathlib import Path

import eqgino_surrogate as eq
from eqgino_surrogate.learning.model import BUNDLED

PARTS = 2020
HELD_OUT = ("housing", "flange", "hook")
EPOCHS = 10


def main(folder: Path) -> None:
    """Each step goes on from where it was stopped."""
    eq.generate(folder / "runs", PARTS, "load")
    model = folder / "stress.safetensors"
    eq.train(folder / "runs", model, epochs=EPOCHS, learning_rate=3e-3, hold_out=HELD_OUT, skip_bad=True)
    (BUNDLED / model.name).write_bytes(model.read_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Commands that make training sets and models."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import eqgino_surrogate as eq

from . import options as o


def generate(
    folder: Annotated[Path, Argument(help="Where the solved cases go.")],
    count: Annotated[int, Option(min=1, help="How many cases the folder should hold.")] = 100,
    physics: Annotated[str, Option(help="wind or load.")] = "wind",
    fidelity: o.Fidelity = "standard",
    seed: o.Seed = 0,
    jobs: Annotated[int | None, Option(min=1, help="Cases at a time; one per core by default.")] = None,
) -> None:
    """Solve generated shapes for training. Run it again to go on after a stop."""
    tally = eq.generate(folder, count, physics, fidelity=fidelity, seed=seed, jobs=jobs)
    print(f"{folder} holds {tally['solved']} solved cases; {tally['failed']} failed and are left out.")
    if not tally["solved"]:
        raise eq.SolverError(
            f"No case was solved. The .failed files in {folder} say why; delete them to retry."
        )


def train(
    folder: Annotated[Path, Argument(help="A folder of solved cases.")],
    output: Annotated[Path, Option("--output", "-o", help="The model file to write: .safetensors.")],
    units: o.Units = None,
    epochs: Annotated[int, Option(min=1, help="Passes over the cases.")] = 50,
    preset: Annotated[str, Option(help="default, paper or paper-star.")] = "default",
    hold_out: Annotated[
        list[str] | None, Option(help="A family to keep for testing. Repeat for more.")
    ] = None,
    seed: o.Seed = 0,
    device: o.Device = None,
) -> None:
    """Train a model on solved cases, and print its card."""
    written = eq.train(folder, output, units, epochs, preset, hold_out or (), seed, device)
    print(json.dumps(asdict(written), indent=2))


def card(model: Annotated[str, Argument(help="A bundled model's name, or a model file.")]) -> None:
    """Print what a model learned from, its range and its test errors."""
    from ..learning.device import pick_device
    from ..learning.model import load_model

    print(json.dumps(asdict(load_model(model, pick_device("cpu")).card), indent=2))

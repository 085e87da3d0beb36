"""Commands that make training sets and models."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import eqgino_surrogate as eq

from . import options as o


def generate(
    folder: Annotated[Path, Argument(help="Where the solved cases go.")],
    count: Annotated[int, Option(min=1, help="How many cases the folder should hold.")] = 100,
    physics: Annotated[str, Option(help="wind, ground (a wind over one) or load.")] = "wind",
    shapes: Annotated[
        Path | None, Option(help="A folder of your own shapes, in place of generated ones.")
    ] = None,
    case: Annotated[
        Path | None, Option(help="The wind or load for your own shapes; any wind by default.")
    ] = None,
    units: o.Units = None,
    fidelity: o.Fidelity = "standard",
    seed: o.Seed = 0,
    jobs: Annotated[int | None, Option(min=1, help="Cases at a time; one per core by default.")] = None,
) -> None:
    """Solve shapes for training. Run it again to go on after a stop."""
    stored = eq.Case.load(case) if case else None
    own = {
        "shapes": shapes,
        "condition": stored and stored.condition,
        "units": units or (stored and stored.units),
    }
    tally = eq.generate(folder, count, physics, fidelity, seed, jobs, **own)  # type: ignore[arg-type]
    print(f"{folder} holds {tally['solved']} solved cases; {tally['failed']} failed and are left out.")
    if not tally["solved"]:
        raise eq.SolverError(
            f"No case was solved. The .failed files in {folder} say why; delete them to retry."
        )


def check(folder: o.Folder, units: o.Units = None, config: o.Config = None) -> None:
    """Report what a folder of results holds, and each bad case, before any training."""
    findings = eq.check(folder, units, config)
    print(findings)
    if findings.bad:
        raise eq.InputError(f"{len(findings.bad)} case(s) cannot be used as they are.")


def train(
    folder: o.Folder,
    output: Annotated[Path, Option("--output", "-o", help="The model file to write: .safetensors.")],
    units: o.Units = None,
    epochs: Annotated[int | None, Option(min=1, help="Passes over the cases; 50 if no --minutes.")] = None,
    minutes: Annotated[float | None, Option(help="A time budget for the training itself.")] = None,
    start_from: Annotated[str | None, Option(help="Fine-tune airflow, stress or a model file.")] = None,
    preset: Annotated[str, Option(help="default, paper or paper-star.")] = "default",
    hold_out: Annotated[
        list[str] | None, Option(help="A family to keep for testing. Repeat for more.")
    ] = None,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Go on without the cases that check rejects.")
    ] = False,
    config: o.Config = None,
    seed: o.Seed = 0,
    learning_rate: Annotated[float | None, Option(help="0.002 by default, or 0.0007 to fine-tune.")] = None,
    batch: Annotated[int, Option(min=1, help="Cases in a step. A GPU is quickest with 8 or more.")] = 1,
    device: o.Device = None,
    devices: Annotated[int, Option(min=1, help="GPUs, or CPU processes, on each node.")] = 1,
    nodes: Annotated[int, Option(min=1, help="Machines, when SLURM or torchrun starts this on each.")] = 1,
    precision: Annotated[
        str | None, Option(help="32-true or bf16-mixed, which a GPU gets by default.")
    ] = None,
    log: Annotated[str, Option(help="csv or tensorboard.")] = "csv",
) -> None:
    """Train a model on solved cases. After a kill, the same command goes on from its last epoch."""
    plan: dict[str, Any] = {
        "seed": seed,
        "batch": batch,
        "devices": devices,
        "nodes": nodes,
        "precision": precision,
        "log": log.lower(),
    }
    plan |= {} if learning_rate is None else {"learning_rate": learning_rate}
    plan |= {"start_from": start_from, "preset": preset, "hold_out": hold_out or (), "skip_bad": skip_bad}
    written = eq.train(folder, output, units, epochs, minutes=minutes, config=config, device=device, **plan)
    if written:
        print(f"Wrote {output}, trained on {written.training['cases']} cases.")
        print(f"Relative L2 error on {written.test['cases']} case(s) of designs that it never saw:")
        for name, error in written.test["errors"].items():
            before = written.test.get("errors_before", {}).get(name)
            print(f"  {name:20}{error:.3f}" + ("" if before is None else f"   (before: {before:.3f})"))


def evaluate(
    folder: o.Folder,
    model: o.Model = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write a report with plots: .html.")] = None,
    units: o.Units = None,
    config: o.Config = None,
    every: Annotated[bool, Option("--all", help="Include the cases that the model was trained on.")] = False,
    device: o.Device = None,
    as_json: o.Json = False,
) -> None:
    """Compare a model with solved cases: field errors, forces and peaks, and the ranking of designs."""
    evaluation = eq.evaluate(folder, model, units, report=output, config=config, every=every, device=device)
    print(json.dumps(evaluation.summary, indent=2) if as_json else evaluation)


def card(model: Annotated[str, Argument(help="airflow, stress, or a model file.")]) -> None:
    """Print what a model learned from, its range and its test errors."""
    from ..learning.device import pick_device
    from ..learning.model import load_model

    stored = asdict(load_model(model, pick_device("cpu")).card)
    del stored["training"]["marks"]
    print(json.dumps(stored, indent=2))

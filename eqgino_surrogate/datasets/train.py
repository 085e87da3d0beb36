"""Train a model on a folder of solved cases."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import PathLike, writable
from ..learning.checkpoint import unfinished_format_1
from ..learning.course import split, train_on
from ..learning.device import pick_device
from ..learning.fit import Plan
from ..learning.model import Card, load_model
from ..learning.prepare import prepare_at_points
from ..learning.sample import Case
from ..learning.task import Task
from ..network import PRESETS, Config
from ..progress import progress_bar
from .check import design_of
from .folder import Folder, scan
from .published import Run
from .solved import open_run

DEFAULT_EPOCHS = 50
PREPARATION = 2  # raise it when one network's prepared cases change; runs that were stopped then start again


def train(
    folder: PathLike,
    output: PathLike,
    units: str | None = None,
    epochs: int | None = None,
    *,
    minutes: float | None = None,
    start_from: PathLike | None = None,
    preset: str | Config = "default",
    hold_out: Collection[str] = (),
    skip_bad: bool = False,
    config: PathLike | None = None,
    device: str | None = None,
    **plan: Any,
) -> Card | None:
    """Train on the results in `folder`, write the model to `output`, and return its card.

    Prepared cases, logs and the checkpoint go in a folder beside it that ends in `.training`, so the
    same call goes on after a kill. `hold_out` names families to test on. `plan` takes `seed`,
    `learning_rate`, `batch`, `devices`, `nodes`, `precision` and `log`. Of several processes, only the first
    returns the card.
    """
    target, where = writable(output, [".safetensors"]), pick_device(device)
    start = load_model(start_from, pick_device("cpu")) if start_from else None
    plan = {"learning_rate": 7e-4} | plan if start else plan
    schedule = Plan(epochs if epochs is not None or minutes is not None else DEFAULT_EPOCHS, minutes, **plan)
    if isinstance(preset, str) and preset.lower() not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Use one of {', '.join(PRESETS)}.")
    network = PRESETS[preset.lower()] if isinstance(preset, str) else preset
    if start and preset != "default" and network != start.network.config:
        raise InputError("A model to start from brings its own network. Leave the preset out.")
    network, found, work = (
        start.network.config if start else network,
        scan(folder, units, config),
        target.with_suffix(".training"),
    )
    if not start and preset == "default" and unfinished_format_1(work):
        network = Config()  # the default with which that run began
    cases, task = prepare_folder(found, network, work / "cases", skip_bad)
    if unknown := set(hold_out) - {case.family for case in cases}:
        raise InputError(f"No case in {folder} is of the family {', '.join(sorted(unknown))}.")
    sides = {run.name: str(run.row.get("split", "train")).lower() for run in found.runs}
    if odd := set(sides.values()) - {"train", "validation", "test"}:
        raise InputError(f"The split {min(odd)!r} is not train, validation or test.")
    test = {case.name for case in cases if case.family in hold_out or sides[case.name] == "test"}
    parts = split(cases, schedule.seed, test, {name for name, side in sides.items() if side == "validation"})
    model = train_on(parts, task, network, schedule, where, work, start)
    if model:
        model.save(target)
    return model.card if model else None


def prepare_folder(
    found: Folder, config: Config, cache: Path, skip_bad: bool = False
) -> tuple[list[Case], Task]:
    """Every case, prepared now or found in the cache, and what they teach."""
    cases, faults = [], []
    with progress_bar("Preparing", len(found.runs)) as advance:
        for run in found.runs:
            try:
                cases.append(prepare_run(run, found, config, cache))
                advance()
            except InputError as error:
                faults.append(str(error))
                advance(f"left out. {error}" if skip_bad else "")
    if faults and not (skip_bad and cases):
        raise InputError(
            f"{len(faults)} of {len(found.runs)} cases are bad. The first: {faults[0]} "
            "List them with eqgino check, or go on without them with --skip-bad."
        )
    if odd := next((case for case in cases if case.task != cases[0].task), None):
        raise InputError(
            f"{odd.name} and {cases[0].name} differ in their physics, fields or inputs. Train on one kind."
        )
    return cases, Task.from_json(cases[0].task)


def prepare_run(run: Run, found: Folder, config: Config, cache: Path) -> Case:
    """A case, prepared again only if its files, its settings, the network or `PREPARATION` have changed."""
    files = [file for path in run.files for file in _belonging(path)]
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    key = PREPARATION, run.name, sorted(run.row.items()), stamps, found.settings, config
    path = cache / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.safetensors"
    if path.exists():
        return Case.open(path)
    solved = open_run(run, found.settings, config.ground)
    problem, task = solved.problem, solved.task
    sample = prepare_at_points(problem, config, task, problem.dimensionless(solved.arrays, task.targets))
    labels = {key: str(solved.notes[key]) for key in ("family", "fidelity") if key in solved.notes}
    cache.mkdir(parents=True, exist_ok=True)
    return Case.store(
        path, sample, task, name=run.name, design=design_of(solved), numbers=problem.numbers, **labels
    )


def _belonging(path: Path) -> list[Path]:
    """The files that a result may be made of."""
    if path.suffix.lower() in (".case", ".encas", ".vtm", ".pvtu", ".pvtp"):
        path = path.parent
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [
        file
        for file in found
        if file.is_file() and file.suffix != ".safetensors" and ".training" not in str(file)
    ]

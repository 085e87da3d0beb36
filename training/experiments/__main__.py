"""Rotation protocols, discretisation and ablations, at equal training time on one thread.

    python -m training.experiments WORK_FOLDER [MINUTES_PER_MODEL] [wind] [load]

Each finished row is kept in the folder, so a stopped run goes on. The tables are printed as Markdown.
"""

import json
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from eqgino_surrogate.files import atomic
from eqgino_surrogate.learning.fit import learning_rate_at
from eqgino_surrogate.learning.sample import Sample, relative_error
from eqgino_surrogate.network import PRESETS, Config

from .data import LEARN, POINTS, PROTOCOLS, examples
from .models import Model

DEFAULT, STAR = Config(), PRESETS["paper-star"]  # with the paper's Fourier layers, and no ground
COMPARED: dict[str, Config | str] = {
    **PRESETS,
    "default": DEFAULT,
    "GINO": "GINO",
    "Transolver": "Transolver",
}
ADDITIONS = {
    "default, no first guess": replace(DEFAULT, first_guess=False),
    "default, no first guess or frame": replace(DEFAULT, first_guess=False, frame=False),
    "default, no point head": replace(DEFAULT, point_head=False),
}
SIZES = {f"paper-star, K={k}": replace(STAR, resolution=k, radius=3.2 / k) for k in (16, 24)}
SIZES |= {f"paper-star, G={g}": replace(STAR, groups=g) for g in (1, 8)}
SPARSE = "default, 1/20 of the labels"
DENSITIES = {"16 x triangles": 16, "1/5 of the points": 0.2, "1/20": 0.05}


@cache
def samples(physics: str, runs: Path, switches: tuple[bool, ...], side: str) -> list[Sample]:
    """Those to `learn` from, or the test's under a protocol or on another mesh."""
    config = replace(DEFAULT, frame=switches[0], first_guess=switches[1], point_head=switches[2])
    rng, pose = np.random.default_rng(1), PROTOCOLS.get(side, PROTOCOLS["canonical"])
    chosen = examples(physics, runs)[:LEARN] if side == "learn" else examples(physics, runs)[LEARN:]
    return [example.sample(config, pose(rng), DENSITIES.get(side, 1)) for example in chosen]


def trained(
    kind: Config | str, learn: list[Sample], minutes: float, turning: bool, labels: int
) -> tuple[Model, int]:
    """A model after this long, and its steps. With `turning`, each step draws a rotation."""
    torch.manual_seed(0)
    model, rng, steps = Model(kind, learn), np.random.default_rng(0), 0
    framed = isinstance(kind, Config) and kind.frame  # only a roll about its first axis is left open
    optimizer, began = torch.optim.AdamW(model.parameters(), weight_decay=0.05), time.thread_time()
    while (done := (time.thread_time() - began) / 60 / minutes) < 1:
        sample, turn = (
            learn[rng.integers(len(learn))],
            PROTOCOLS["continuous" if turning else "canonical"](rng),
        )
        if framed:
            turn = Rotation.from_euler("x", rng.uniform(0, 2 * np.pi)).as_matrix()
        optimizer.param_groups[0]["lr"] = learning_rate_at(done, 2e-3 if framed else 1e-3)
        optimizer.zero_grad()
        values = model(sample, torch.tensor(turn).float())
        relative_error(values[:labels], sample.targets[model.field][:labels]).backward()
        optimizer.step()
        steps += 1
    return model, steps


def row(physics: str, runs: Path, name: str, kind: Config | str, minutes: float) -> dict[str, float]:
    """Eq. 15 under each protocol that the model takes part in."""
    config = kind if isinstance(kind, Config) else STAR
    switches = config.frame, config.first_guess, config.point_head
    found: dict[str, float] = {}
    plans = (
        {False: ["canonical", "discrete"], True: ["continuous"]}
        if name in COMPARED
        else {True: ["continuous"]}
    )
    if config.frame and name in COMPARED:  # turning the data would change nothing that it sees
        plans = {False: list(PROTOCOLS)}
    if physics == "wind" and name in PRESETS:
        plans[False] += DENSITIES
    for turning, sides in plans.items():
        labels = POINTS // 20 if name == SPARSE else POINTS
        model, found["steps"] = trained(
            kind, samples(physics, runs, switches, "learn"), minutes, turning, labels
        )
        for side in sides:
            with torch.no_grad():
                tests = samples(physics, runs, switches, side)
                errors = [
                    relative_error(model(test, torch.eye(3)), test.targets[model.field]) for test in tests
                ]
            found[side] = round(torch.stack(errors).mean().item(), 3)
    return found


def main(folder: Path, minutes: float, kinds: list[str]) -> None:
    """Print a table for each physics."""
    torch.set_num_threads(1)
    folder.mkdir(parents=True, exist_ok=True)
    for physics in kinds:
        columns = ["steps", *PROTOCOLS, *(DENSITIES if physics == "wind" else ())]
        print(f"\n| {physics} | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
        for name, kind in (
            COMPARED | ADDITIONS | (SIZES | {SPARSE: DEFAULT} if physics == "wind" else {})
        ).items():
            if not (path := folder / f"{physics} {minutes:g} {name.replace('/', ' in ')}.json").exists():
                with atomic(path) as scratch:
                    scratch.write_text(json.dumps(row(physics, folder / "runs", name, kind, minutes)))
            found = json.loads(path.read_bytes())
            print(f"| {name} | {' | '.join(str(found.get(column, '')) for column in columns)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), float((sys.argv[2:] or ["1"])[0]), sys.argv[3:] or ["wind", "load"])

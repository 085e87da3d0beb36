"""Say what a folder holds, and what is wrong with it, before any training."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..files import PathLike
from ..learning.sample import MEASURED
from ..learning.task import Task
from ..progress import progress_bar
from .folder import scan
from .solved import Solved, open_run
from .table import TEXT, UNITS

KNOWN = {*TEXT, *UNITS, "up", "poissons_ratio", "fidelity"}


@dataclass(frozen=True)
class Findings:
    """What `check` found."""

    layout: str
    task: Task | None
    good: list[str]
    bad: dict[str, str]  # each case's fault
    designs: int
    ranges: dict[str, tuple[float, float]]
    unused: list[str]  # columns and conditions that mean nothing to us

    def __str__(self) -> str:
        lines = [
            f"{len(self.good)} good case(s) of {self.designs} design(s), and {len(self.bad)} bad. Read as: {self.layout}."
        ]
        if self.task:
            lines.append(
                f"Physics: {self.task.physics}. Fields: {', '.join(t.name + ' (log)' * t.log for t in self.task.targets)}."
            )
        lines += [f"  {name}: {low:.3g} to {high:.3g}" for name, (low, high) in self.ranges.items()]
        lines += [f"Not used: {', '.join(self.unused)}."] if self.unused else []
        return "\n".join(lines + [f"Bad: {name}: {fault}" for name, fault in self.bad.items()])


def design_of(solved: Solved) -> str:
    """Equal for one shape in any wind, load, pose or size, unless the case names its design."""
    if "design" in solved.notes:
        return str(solved.notes["design"])
    surface = solved.problem.surface
    area = surface.areas.sum()
    measures = [surface.volume / area**1.5, *np.linalg.eigvalsh(surface.covariance) / area]
    return f"{MEASURED} {' '.join(f'{value:.5g}' for value in measures)}"


def check(folder: PathLike, units: str | None = None, config: PathLike | None = None) -> Findings:
    """Open every case in a folder."""
    found, bad, tasks, designs = scan(folder, units, config), {}, {}, set()
    values: dict[str, list[float]] = {}
    with progress_bar("Checking", len(found.runs)) as advance:
        for run in found.runs:
            try:
                solved = open_run(run, found.settings)
                solved.problem.dimensionless(solved.arrays, solved.task.targets)
                tasks[run.name] = solved.task
                designs.add(design_of(solved))
                for name, value in ({"points": solved.mesh.n_points} | solved.problem.numbers).items():
                    values.setdefault(name, []).append(value)
            except InputError as error:
                bad[run.name] = str(error)
            advance()
    task = Counter(tasks.values()).most_common(1)[0][0] if tasks else None
    bad |= {
        name: "Its physics, fields or inputs differ from the other cases'."
        for name in tasks
        if tasks[name] != task
    }
    given = {name for run in found.runs for name in run.row} | set(found.settings.conditions)
    unused = {name for name in given if re.sub("_[xyz]$", "", name) not in KNOWN} - set(
        task.parameters if task else ()
    )
    ranges = {name: (min(numbers), max(numbers)) for name, numbers in values.items()}
    return Findings(
        found.layout,
        task,
        [name for name in tasks if name not in bad],
        bad,
        len(designs),
        ranges,
        sorted(unused),
    )

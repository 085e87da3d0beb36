"""Solved cases, posed in any orientation and prepared for any network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pyvista as pv
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

import eqgino_surrogate as eq
from eqgino_surrogate.datasets.folder import scan
from eqgino_surrogate.datasets.solved import open_run
from eqgino_surrogate.geometry.part import make_part
from eqgino_surrogate.learning.prepare import prepare
from eqgino_surrogate.learning.sample import Sample
from eqgino_surrogate.learning.task import STANDARD, Task
from eqgino_surrogate.network import Config
from eqgino_surrogate.physics import Condition, problem_of

from .. import archive

LEARN, TEST, POINTS = 200, 40, 1024
PROTOCOLS: dict[str, Callable[[np.random.Generator], NDArray]] = {
    "canonical": lambda _: np.eye(3),
    "discrete": lambda rng: Rotation.create_group("O").as_matrix()[rng.integers(24)],
    "continuous": lambda rng: Rotation.random(rng=rng).as_matrix(),
}


@dataclass(frozen=True)
class Example:
    """A case with its main field at some points, drawn by area."""

    mesh: pv.DataSet
    condition: Condition
    points: NDArray
    normals: NDArray
    values: NDArray  # (n, 1, components), dimensionless

    def sample(self, config: Config, turn: NDArray, density: float = 1) -> Sample:
        """Turn the whole problem and prepare it anew: on 16 times the triangles, or with fewer points to encode."""
        mesh, windy = self.mesh.copy(), isinstance(self.condition, eq.Wind)
        mesh = mesh.subdivide(2) if density > 1 else mesh
        mesh.points = np.asarray(mesh.points, float) @ turn.T
        vector = "velocity" if windy else "force"
        condition = replace(self.condition, **{vector: turn @ getattr(self.condition, vector)})
        problem = problem_of(mesh, make_part(mesh), condition, "m").alone()
        main = Task.standard(problem.physics).main
        fields = {main: self.values if windy else self.values @ turn.T}
        task = Task(problem.physics, (STANDARD[main],))
        sample = prepare(
            problem, config, task, self.points @ turn.T, self.normals @ turn.T, np.ones(POINTS), fields
        )
        rows = np.random.default_rng(0).permutation(len(sample.areas))[:: max(round(1 / density), 1)]
        areas = sample.areas[rows] * sample.areas.sum() / sample.areas[rows].sum()
        return replace(sample, points=sample.points[rows], features=sample.features[rows], areas=areas)


@cache
def examples(physics: str, runs: Path) -> list[Example]:
    """Those to learn from, then those to test on. `runs` is where parts are solved."""
    found, rng = [], np.random.default_rng(0)
    if physics == "wind":
        for path in sorted(archive.FOLDER.glob("wind-standard-*.npz"))[: LEARN + TEST]:
            problem, _, points, normals, fields = archive.unpack(path)
            rows = rng.permutation(archive.PROBES - archive.EDGE_PROBES)[:POINTS]
            found.append(
                Example(
                    problem.surface.mesh(),
                    problem.wind,
                    points[rows],
                    normals[rows],
                    fields["pressure"][rows],
                )
            )
        return found
    eq.generate(runs, 2 * (LEARN + TEST), "load")
    folder = scan(runs)
    for run in folder.runs:
        solved = open_run(run, folder.settings)
        if any(solved.notes["moment"]):  # the peers are told of a force alone
            continue
        part, values = solved.problem.part, solved.problem.dimensionless(solved.arrays, solved.task.targets)
        rows = rng.choice(len(part.normals), POINTS, p=part.skin.point_areas / part.skin.areas.sum())
        found.append(
            Example(
                solved.mesh,
                solved.condition,
                part.skin.points[rows],
                part.normals[rows],
                values["displacement"][rows],
            )
        )
        if len(found) == LEARN + TEST:
            break
    return found

"""Numbered wind cases: a generated body, turned to a wind along +x."""

import numpy as np
import pyvista as pv
from scipy.spatial.transform import Rotation

from ..geometry.surface import Surface
from ..wind.condition import Wind
from .bodies import FAMILIES
from .primitives import log_uniform, to_mesh

# The richest families come twice.
ROTA = (*FAMILIES, "vehicle", "assembly", "pod")
SPEED = 20.0


def wind_case(number: int, seed: int = 0) -> tuple[str, pv.PolyData, Wind]:
    """The family, body in metres and wind of a case. The same numbers give the same case."""
    rng = np.random.default_rng([seed, number])
    family = ROTA[number % len(ROTA)]
    body = to_mesh(FAMILIES[family](rng))
    # Engineers mostly ask about winds near a body's axes, which uniform directions seldom give.
    square = Rotation.create_group("O")[int(rng.integers(24))] if rng.random() < 0.4 else Rotation.identity()
    slight = Rotation.from_rotvec(rng.normal(0, 0.2, 3))
    turn = (Rotation.random(rng=rng), slight * square, square)[rng.choice(3, p=(0.62, 0.26, 0.12))]
    body.points = turn.apply(body.points)
    length = 2 * Surface(np.asarray(body.points), body.regular_faces).radius
    return family, body, Wind((SPEED, 0, 0), kinematic_viscosity=SPEED * length / log_uniform(rng, 1e5, 1e8))

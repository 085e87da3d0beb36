"""Numbered wind cases: a generated body, turned to a wind along +x."""

from dataclasses import replace

import numpy as np
import pyvista as pv
from scipy.spatial.transform import Rotation

from ..geometry.surface import Surface
from ..wind.condition import Wind
from . import grounded
from .bodies import FAMILIES
from .primitives import log_uniform, to_mesh

# The richest families come twice.
ROTA = (*FAMILIES, "vehicle", "assembly", "pod")
SPEED = 20.0
GROUNDED = FAMILIES | {name: getattr(grounded, name) for name in ("car", "coach", "house", "tower")}
VEHICLES = ("car", "coach", "vehicle", "slantback", "pod")
BUILDINGS = ("house", "tower", "building")
GROUND_ROTA: tuple[str, ...] = (
    *VEHICLES,
    *BUILDINGS,
    "car",
    "coach",
    "box",
    "car",
    "coach",
    "house",
    "vehicle",
    "assembly",
)
GROUND_ROTA += ("ovoid", "drum", "convoy", "wing")


def wind_case(number: int, seed: int = 0) -> tuple[str, pv.PolyData, Wind]:
    """The family, body in metres and wind of a case. The same numbers give the same case."""
    rng = np.random.default_rng([seed, number])
    family = ROTA[number % len(ROTA)]
    body = to_mesh(FAMILIES[family](rng))
    # Engineers mostly ask about winds near a body's axes, which uniform directions seldom give.
    square = Rotation.create_group("O")[int(rng.integers(24))] if rng.random() < 0.4 else Rotation.identity()
    slight = Rotation.from_rotvec(rng.normal(0, 0.2, 3))
    turn = (Rotation.random(rng=rng), slight * square, square)[rng.choice(3, p=(0.62, 0.26, 0.12))]
    return family, body, _blown(body, turn, rng)


def ground_case(number: int, seed: int = 0) -> tuple[str, pv.PolyData, Wind]:
    """As `wind_case`, for an upright body on or over a ground, at any yaw."""
    rng = np.random.default_rng([seed, number, 1])
    family = GROUND_ROTA[number % len(GROUND_ROTA)]
    body = to_mesh(GROUNDED[family](rng))
    # Vehicles mostly head into the wind, and buildings are mostly asked about face on.
    square = 0 if family in VEHICLES else 90 * rng.integers(4)
    odds = (0.35, 0.3, 0.35) if family in VEHICLES else (0.65, 0.15, 0.2)
    yaw = (rng.uniform(0, 360), square + rng.normal(0, 10), square)[rng.choice(3, p=odds)]
    wind = _blown(body, Rotation.from_euler("z", yaw, degrees=True), rng)
    surface = Surface(np.asarray(body.points), body.regular_faces)
    sole = surface.areas @ (surface.centroids[:, 2] < body.bounds.z_min + 0.015) / body.area
    on_wheels = family in VEHICLES and family != "pod" and sole < 0.04
    standing = 0.95 if family in BUILDINGS else 0.85 if on_wheels else 0.05 if family in VEHICLES else 0.4
    highest = 0.25 if family in VEHICLES and rng.random() < 0.85 else 2.5
    clearance = 0.0 if rng.random() < standing else surface.radius * log_uniform(rng, 0.04, highest)
    return family, body, replace(wind, up=(0, 0, 1), clearance=clearance)


def _blown(body: pv.PolyData, turn: Rotation, rng: np.random.Generator) -> Wind:
    """Turn the body, and draw the Reynolds number of its wind."""
    body.points = turn.apply(body.points)
    length = 2 * Surface(np.asarray(body.points), body.regular_faces).radius
    return Wind((SPEED, 0, 0), kinematic_viscosity=SPEED * length / log_uniform(rng, 1e5, 1e8))

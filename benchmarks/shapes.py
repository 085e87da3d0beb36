"""Closed shapes of any size, unlike those that the models learned from."""

from pathlib import Path

import numpy as np
import pyvista as pv

import eqgino_surrogate as eq

WIND = eq.Wind((20, 9, 6))
LOAD = eq.Load("fixed", "loaded", (0, 600, 800))


def lump(points: int, seed: int) -> pv.PolyData:
    """A dented, boxy body 2 m long with about this many points, and its ends marked as regions."""
    side = round(points**0.5)
    ball = pv.Sphere(radius=1, theta_resolution=side, phi_resolution=side + 2, direction=(1, 0, 0))
    place = np.asarray(ball.points, float)
    dents = np.sin(place @ np.random.default_rng(seed).normal(0, 2, (3, 5))).mean(1)
    body = pv.PolyData(
        place * ((1 + 0.2 * dents) / np.linalg.norm(place, 4, axis=1))[:, None] * (1, 0.5, 0.4), ball.faces
    )
    for name, sign in (("fixed", -1), ("loaded", 1)):
        body.point_data[name] = (sign * place[:, 0] > 0.9).astype(np.uint8)
    body.field_data["length_unit"] = ["m"]
    return body


def solved(points: int, cases: int, folder: Path) -> Path:
    """A folder of results to learn from. Only their size matters, so they are predictions."""
    (runs := folder / "runs").mkdir()
    for seed in range(cases):
        eq.predict(lump(points, seed), WIND).save(runs / f"{seed}.vtp")
    return runs

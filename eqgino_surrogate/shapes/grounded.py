"""Families of vehicles and buildings. Each is about one unit long, with its nose to -x and z up."""

import numpy as np
from manifold3d import Manifold
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator

from .primitives import ball, block, level_set, log_uniform, rod, rounded_hull, union


def _wheels(rng: Generator, width: float, belly: float) -> list[Manifold]:
    """Four wheels that hold up a floor at the height `belly`."""
    radius, ride = rng.uniform(0.06, 0.085), rng.uniform(0.025, 0.06)
    wheel = rod(rng.uniform(0.05, 0.07), radius).rotate((90, 0, 0))
    base, track = rng.uniform(0.26, 0.33), width / 2 - rng.uniform(0.025, 0.045)
    return [wheel.translate((x, y, belly - ride + radius)) for x in (-base, base) for y in (-track, track)]


def car(rng: Generator) -> Manifold:
    """Smooth cars: a bonnet, a windscreen, a roof, and a notch, fast or square back."""
    waist, width = rng.uniform(0.13, 0.2), rng.uniform(0.36, 0.46)
    roof, scuttle = waist + rng.uniform(0.06, 0.14), rng.uniform(-0.36, -0.12)
    brow = scuttle + rng.uniform(0.1, 0.2)
    crown = rng.uniform(brow + 0.08, 0.42)
    boot, deck = min(crown + rng.uniform(0.06, 0.3), 0.49), waist * rng.uniform(0.95, 1.2)
    profile = PchipInterpolator(
        (-0.56, scuttle, brow, crown, boot, 0.56),
        (waist * rng.uniform(0.5, 0.9), waist, roof, roof * rng.uniform(0.93, 1), deck, 0.92 * deck),
    )
    lean, nose, tail, blend = rng.uniform((0.1, 2.5, 3, 35), (0.6, 6, 9, 90))
    ramp = rng.uniform(0, 0.25)

    def distance(points: NDArray) -> NDArray:
        x, y, z = (points + np.array([0, 0, 0.16])).T
        power, half = np.where(x < 0, nose, tail), width / 2 - lean * (z - waist).clip(0)
        plan = (np.abs(2 * x) ** power + np.abs(y / half) ** power) ** (1 / power) - 1
        limits = 0.25 * plan, z - profile(x), ramp * (np.abs(x) - 0.33).clip(0) - z
        return np.logaddexp.reduce(blend * np.array(limits))

    body = level_set(distance, (0.55, 0.27, 0.21))
    return union(body, *_wheels(rng, width, -0.16)) if rng.random() < 0.8 else body


def coach(rng: Generator) -> Manifold:
    """Buses, vans and railcars: a box with a rounded nose, and a tail that is cut square or drawn in."""
    width, height = rng.uniform(0.2, 0.5), rng.uniform(0.2, 0.38)
    radius = min(width, height) * rng.uniform(0.1, 0.45)
    y, z, rake = width / 2 - radius, height / 2 - radius, rng.choice([0, rng.uniform(0, 0.25)])
    front = [(radius - 0.5 + rake * (up > 0), side * y, up * z) for side in (1, -1) for up in (1, -1)]
    waist = rng.uniform(0.15, 0.4)
    middle = block((waist + 0.5 - radius - rake, width, height), rng.choice([0, rng.uniform(0.1, 0.5)]))
    sides, top, bottom = (0.5 - waist) * rng.uniform(0, (0.3, 0.7, 0.2)) * (rng.random(3) < (0.3, 0.6, 0.3))
    end = block((0.002, max(width - 2 * sides, 0.05), max(height - top - bottom, 0.04)))
    pieces = (
        middle.translate(((waist + radius + rake - 0.5) / 2, 0, 0)),
        end.translate((0.5, 0, (bottom - top) / 2)),
    )
    body = union(rounded_hull(front, radius), *pieces).hull()
    return union(body, *_wheels(rng, width, -height / 2)) if rng.random() < 0.3 else body


def house(rng: Generator) -> Manifold:
    """Houses, sheds and hangars, with a gabled, hipped, lean-to or barrel roof, and often a wing."""

    def one(length: float, width: float, eaves: float) -> Manifold:
        walls = block((length, width, eaves)).translate((0, 0, eaves / 2))
        if rng.random() < 0.2:
            barrel = rod(length, width / 2).rotate((0, 90, 0)).scale((1, 1, rng.uniform(0.3, 1)))
            return union(walls, barrel.trim_by_plane((0, 0, 1), 0).translate((0, 0, eaves))).hull()
        ridge = block((length * rng.choice([1, rng.uniform(0.1, 0.7)]), 0.002, 0.002))
        place = 0, rng.choice([0, 0, 0.49 * width]), eaves + width * rng.uniform(0, 0.5)
        return union(walls, ridge.translate(place)).hull()

    solid = one(1, rng.uniform(0.4, 0.9), rng.uniform(0.15, 0.5))
    for _ in range(rng.integers(0, 3)):
        wing = one(*rng.uniform((0.5, 0.25, 0.12), (0.9, 0.5, 0.4))).rotate((0, 0, 90))
        solid += wing.translate((*rng.uniform(-0.3, 0.3, 2), 0))
    return solid


def tower(rng: Generator) -> Manifold:
    """Towers, silos and domes: round or many-sided storeys that step or taper, some with a neighbour."""

    def one(radius: float, height: float) -> Manifold:
        corners, storeys, base = int(rng.choice([3, 4, 4, 4, 6, 8, 48, 48])), [], 0.0
        for share in rng.dirichlet(np.full(rng.integers(1, 4), 4.0)):
            top = radius * rng.choice([1, 1, rng.uniform(0.5, 1)])
            rise = share * height + 0.001
            storeys.append(Manifold.cylinder(rise, radius, top, corners).translate((0, 0, base)))
            base, radius = base + share * height, top * rng.uniform(0.6, 0.95)
        if corners > 8 and rng.random() < 0.5:
            storeys.append(ball(0.99 * top).trim_by_plane((0, 0, 1), 0).translate((0, 0, base)))
        return union(*storeys).rotate((0, 0, 45)).scale((1, rng.choice([1, rng.uniform(0.4, 1)]), 1))

    radius = log_uniform(rng, 0.18, 0.9)
    solid = one(radius, 1)
    if rng.random() < 0.3:
        solid += one(radius * rng.uniform(0.6, 1.2), rng.uniform(0.3, 0.9)).translate((2.2 * radius, 0, 0))
    return solid

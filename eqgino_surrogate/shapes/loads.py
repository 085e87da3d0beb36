"""Numbered load cases: a generated part, its regions, a material and a load."""

import numpy as np
import pyvista as pv
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from ..geometry.faces import FaceMap
from ..geometry.surface import Surface
from ..load.condition import Load, Material
from ..load.regions import Faces, Piece, Sphere
from .parts import FAMILIES
from .primitives import to_mesh

ROTA = (*FAMILIES, "pocketed", "free")  # the richest families come twice


def load_case(number: int, seed: int = 0) -> tuple[str, pv.PolyData, Load]:
    """The family, part in metres and load of a case. The same numbers give the same case."""
    rng = np.random.default_rng([seed, number, 1])
    family = ROTA[number % len(ROTA)]
    design = FAMILIES[family](rng)
    part = to_mesh(max(design.solid.decompose(), key=lambda piece: piece.volume()).simplify(1e-3))
    surface = Surface(np.asarray(part.points), part.regular_faces)
    fixed: list[Piece] = list(design.mounts)
    loaded: list[Piece] = list(design.tips)
    if len(fixed) > 2 and rng.random() < 0.15:
        del fixed[rng.integers(len(fixed))]
    choice = rng.random()
    if choice < 0.12:
        fixed, loaded = loaded, fixed[:1] if rng.random() < 0.5 else fixed
    elif choice < 0.36:
        loaded = [_elsewhere(rng, surface, design.mounts)]
    poissons_ratio = rng.choice([rng.uniform(0.26, 0.4), rng.uniform(0, 0.45), 0], p=(0.72, 0.25, 0.03))
    force, moment = Rotation.random(2, rng=rng).apply((1000.0, 0, 0))
    on, turning = ((1, 0), (0, 1), (1, rng.uniform(0.2, 1)))[rng.choice(3, p=(0.65, 0.2, 0.15))]
    material = Material(200e9, float(poissons_ratio))
    return family, part, Load(fixed, loaded, on * force, turning * surface.radius * moment, material)


def _elsewhere(rng: Generator, surface: Surface, mounts: list) -> Piece:
    """A face or a spot well away from the mounts."""
    free = ~np.any([mount.contains(surface.centroids, 0.2) for mount in mounts], axis=0)
    odds = surface.areas * (free + 1e-9)
    triangle = rng.choice(len(odds), p=odds / odds.sum())
    if rng.random() < 0.5:
        return Faces(FaceMap(surface, None).numbers[triangle])
    return Sphere(tuple(surface.centroids[triangle]), rng.uniform(0.08, 0.18))

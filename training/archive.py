"""The committed flow solutions: one small file for each case, written once.

A file holds the body's triangles and the fields at `PROBES` points, as integers. Most probes are
spread evenly by area. The last `EDGE_PROBES` lie on the triangles' sides, as a mesh's points do.
"""

import io
import json
import zipfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
import torch
from numpy.typing import NDArray

from eqgino_surrogate.files import atomic
from eqgino_surrogate.geometry.part import make_part
from eqgino_surrogate.geometry.quadrature import unit
from eqgino_surrogate.geometry.surface import Surface
from eqgino_surrogate.learning.prepare import prepare
from eqgino_surrogate.learning.sample import Case
from eqgino_surrogate.learning.task import Task
from eqgino_surrogate.network import Config
from eqgino_surrogate.problem import Field, Fields
from eqgino_surrogate.wind.condition import Wind
from eqgino_surrogate.wind.problem import WindProblem

FOLDER = Path(__file__).with_name("flows")
HELD_OUT = ("slantback", "turned", "building")
PROBES, EDGE_PROBES = 3000, 400
MAX_TRIANGLES = 2500
POINT_STEP, PLACE_STEPS, PRESSURE_STEP = 2e-4, 31, 0.01


def pack(path: Path, body: pv.PolyData, field: Field, notes: dict[str, object]) -> None:
    """Store a body in metres with the dimensionless fields of a wind along +x."""
    if body.n_cells > MAX_TRIANGLES:
        body = body.decimate(1 - MAX_TRIANGLES / body.n_cells, volume_preservation=True)
    used, triangles = np.unique(body.regular_faces, return_inverse=True)
    points = np.rint(body.points[used] / POINT_STEP).astype(np.int16)
    surface = _surface(points, triangles)
    rng = np.random.default_rng(0)
    even = np.searchsorted(
        np.cumsum(surface.areas),
        (np.arange(PROBES - EDGE_PROBES) + 0.5) / (PROBES - EDGE_PROBES) * surface.areas.sum(),
    )
    sides = surface.side_lengths[2] * (surface.areas > 0)
    on_sides = np.sort(rng.choice(len(sides), EDGE_PROBES, p=sides / sides.sum()))
    places = np.floor(
        rng.dirichlet((1, 1, 1), PROBES)[:, 1:] * PLACE_STEPS + rng.random((PROBES, 1)) * (1, -1) + (0, 1)
    )
    places[-EDGE_PROBES:] = np.c_[
        rng.integers(-8, PLACE_STEPS + 9, EDGE_PROBES).clip(0, PLACE_STEPS), np.zeros(EDGE_PROBES)
    ]
    owners = np.r_[even, on_sides]
    fields = field(*_probes(surface, owners, places))
    shear = fields["wall_shear_stress"][:, 0]
    step = float(np.sqrt((shear**2).sum(1).mean()) / 20)
    arrays = {
        "points": points,
        "triangles": triangles,
        "owners": owners,
        "places": places,
        "pressure": fields["pressure"][:, 0] / PRESSURE_STEP,
        "shear": shear / step,
    }
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("notes.json", json.dumps(notes | {"shear_step": step}))
        for name, values in arrays.items():
            whole = np.rint(values).astype(np.int16).T
            buffer = io.BytesIO()
            np.save(buffer, np.diff(whole, prepend=np.int16(0)) if name in DIFFERENCED else whole.copy())
            archive.writestr(f"{name}.npy", buffer.getvalue())


DIFFERENCED = ("points", "triangles", "owners", "pressure", "shear")  # neighbours are alike


def unpack(path: Path) -> tuple[WindProblem, dict[str, Any], NDArray, NDArray, Fields]:
    """A stored case: its problem, its notes, its probes with their normals, and the fields there."""
    with np.load(path) as archive:
        notes = json.loads(archive["notes.json"])
        arrays = {name: archive[name].cumsum(-1).T for name in DIFFERENCED} | {"places": archive["places"].T}
    surface = _surface(arrays["points"], arrays["triangles"])
    fields = {
        "pressure": PRESSURE_STEP * arrays["pressure"][:, None],
        "wall_shear_stress": notes["shear_step"] * arrays["shear"][:, None],
    }
    ground: dict[str, Any] = (
        {} if notes.get("clearance") is None else {"up": (0, 0, 1), "clearance": notes["clearance"]}
    )
    wind = Wind((1, 0, 0), kinematic_viscosity=2 * surface.radius / notes["reynolds_number"], **ground)
    problem = WindProblem(make_part(surface.mesh(), path.name), "m", wind)
    return problem, notes, *_probes(surface, arrays["owners"], arrays["places"]), fields


def prepared(config: Config, cache: Path, pattern: str) -> list[Case]:
    """The stored cases whose files match, prepared for a network, one on each core at a time."""
    cache.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(
        mp_context=get_context("spawn"), initializer=torch.set_num_threads, initargs=(1,)
    ) as pool:
        return list(pool.map(partial(prepare_one, config, cache), sorted(FOLDER.glob(pattern)), chunksize=4))


def prepare_one(config: Config, cache: Path, path: Path) -> Case:
    """One stored case. Probes on edges are learned from, but have no area."""
    if (target := cache / f"{path.stem}.safetensors").exists():
        return Case.open(target)
    task, weights = Task.standard("wind"), 1.0 * (np.arange(PROBES) < PROBES - EDGE_PROBES)
    problem, notes, points, normals, fields = unpack(path)
    sample = prepare(problem, config, task, points, normals, weights, fields)
    labels = {key: notes[key] for key in ("family", "fidelity")}
    return Case.store(
        target, sample, task, name=path.stem, design=path.stem, numbers=problem.numbers, **labels
    )


def _surface(points: NDArray, triangles: NDArray) -> Surface:
    return Surface(points * POINT_STEP, triangles.astype(np.int64))


def _probes(surface: Surface, owners: NDArray, places: NDArray) -> tuple[NDArray, NDArray]:
    """Points, and the normals that a mesh would have there: a face's, a side's or a corner's."""
    triangles = surface.triangles[owners]
    weights = np.c_[PLACE_STEPS - places.sum(1), places] / PLACE_STEPS
    normals = surface.normals[owners]
    beyond = dict(
        zip(
            map(tuple, surface.triangles[:, (1, 0, 2, 1, 0, 2)].reshape(-1, 2)),
            np.repeat(surface.normals, 3, 0),
            strict=True,
        )
    )
    for row in range(len(owners) - EDGE_PROBES, len(owners)):
        a, b, _ = triangles[row]
        if weights[row].max() == 1:
            normals[row] = surface.point_normals[a if weights[row, 0] else b]
        else:
            normals[row] += beyond.get((a, b), 0)
    return np.einsum("nc,nci->ni", weights, surface.points[triangles]), unit(normals)

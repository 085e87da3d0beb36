"""What several test files share."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import pyvista as pv
import torch
from scipy.spatial.transform import Rotation

import eqgino_surrogate as eq
from eqgino_surrogate.network import Config
from eqgino_surrogate.shapes.primitives import block, rod, to_mesh
from eqgino_surrogate.solvers import programs

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
STORED = ROOT / "tests" / "stored" / "1"
TINY = Config(
    resolution=8, channels=8, layers=1, radius=0.4, cutoff=3, head_width=16, streamwise=True, ground=True
)
WIND = eq.Wind((20, 4, -3))
LOAD = eq.Load(eq.Box((0, -1, -1), (0, 1, 1)), eq.Box((1, -1, -1), (1, 1, 1)), (100, -300, 500), (40, 0, -25))
BRACKET_LOAD = eq.Load("faces:11,12,13,14", "faces:23", (900, 400, 0))

needs_openfoam = pytest.mark.skipif(not programs.find("simpleFoam"), reason="run: eqgino install-solvers")
needs_calculix = pytest.mark.skipif(not programs.find("ccx"), reason="run: eqgino install-solvers")
needs_paraview = pytest.mark.skipif(not shutil.which("pvpython"), reason="pvpython is not on PATH")
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"the real test data ../shared/data/{name} is absent")
    return SHARED / name


def error(value, truth):
    return np.linalg.norm(np.subtract(value, truth)) / np.linalg.norm(truth)


def rotation(seed):
    return Rotation.random(rng=np.random.default_rng(seed)).as_matrix()


def moved(mesh, turn=None, shift=0.0, scale=1.0):
    copy = mesh.copy()
    copy.points = scale * np.asarray(mesh.points, float) @ (np.eye(3) if turn is None else turn).T + shift
    return copy


def box(*size, level=0):
    """From x = 0, centred in y and z, in float64."""
    return moved(pv.Box((0, 1, -0.5, 0.5, -0.5, 0.5), level=level, quads=False), np.diag(size))


def arm():
    """A bar from x = 0 to 1 with a hole and a boss, and its ends marked."""
    solid = block((1, 0.3, 0.14)).translate((0.5, 0, 0)) + rod(0.2, 0.07).translate((0.7, 0.03, 0.08))
    mesh = to_mesh(solid - rod(1, 0.06).translate((0.3, -0.02, 0)))
    mesh.point_data["fixed"] = (mesh.points[:, 0] < 1e-9).astype(np.uint8)
    mesh.point_data["loaded"] = (mesh.points[:, 0] > 1 - 1e-9).astype(np.uint8)
    return mesh


def toy_flows(folder, count=6, wind=(10, 0, 0)):
    """Ellipsoids with Newton's pressure and a shear along the wind: quick to make, and learnable."""
    folder.mkdir(exist_ok=True)
    way = np.divide(wind, np.linalg.norm(wind))
    for number in range(count):
        mesh = moved(pv.Icosphere(nsub=2), np.diag([1 + 0.1 * number, 0.8, 0.6 + 0.03 * number]))
        normals = mesh.point_normals
        facing, dynamic = -normals @ way, eq.Wind(wind).dynamic_pressure
        mesh.point_data["pressure"] = dynamic * (1.3 * facing.clip(0) ** 2 - 0.3)
        mesh.point_data["wall_shear_stress"] = 0.004 * dynamic * (way + facing[:, None] * normals)
        mesh.field_data["wind"] = np.array(wind, float)
        mesh.save(folder / f"case{number}.vtp")
    return folder


def damaged(data, count):
    """Seeded copies with a stretch cut out, repeated, cut off or overwritten."""
    rng = np.random.default_rng(0)
    junk = [b"-", b"9" * 30, b"\0", b"\xff", b",", b"\n", b"1e999", b'"', b"[" * 2000, b"*", b"0", b"null"]
    for _ in range(count):
        start = rng.integers(len(data))
        end = start + rng.integers(1, 12)
        middle = [b"", 2 * data[start:end], junk[rng.integers(len(junk))]][rng.integers(3)]
        yield data[:start] + middle + (data[end:] if rng.random() < 0.9 else b"")

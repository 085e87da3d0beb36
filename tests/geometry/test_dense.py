"""Large meshes go block by block and through a lattice, and must give what small ones do."""

import numpy as np
import pytest
import pyvista as pv
import torch
from helpers import error, moved, rotation

import eqgino_surrogate as eq
from benchmarks.shapes import LOAD, WIND, lump
from eqgino_surrogate import decoding
from eqgino_surrogate.geometry.rays import projected_area
from eqgino_surrogate.geometry.surface import Surface
from eqgino_surrogate.geometry.topology import is_tidy
from eqgino_surrogate.threads import in_blocks


@pytest.fixture(autouse=True)
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_the_measures_of_two_shuffled_spheres_are_their_closed_forms():
    balls = pv.merge([moved(pv.Icosphere(nsub=6), shift=(x, 0, 0)) for x in (-2, 2)], merge_points=False)
    rng = np.random.default_rng(0)
    order = rng.permutation(balls.n_points)
    surface = Surface(
        np.asarray(balls.points)[order], rng.permutation(np.argsort(order)[balls.regular_faces])
    )
    assert (surface.areas.sum(), surface.volume, surface.radius) == pytest.approx(
        (8 * np.pi, 8 * np.pi / 3, 3), 1e-3
    )
    assert error(surface.covariance, np.diag([4, 0, 0]) + np.eye(3) / 3) < 1e-3
    assert error(surface.point_normals, surface.points - np.sign(surface.points[:, :1]) * (2, 0, 0)) < 1e-3
    assert len({*zip(surface.shells.tolist(), (surface.centroids[:, 0] > 0).tolist(), strict=True)}) == 2
    assert set(surface.shells) == {0, 1}
    for closed in (True, False):
        shadows = [projected_area(surface, np.roll(np.eye(3), turn, 0), closed) for turn in (0, 1)]
        assert shadows == pytest.approx([np.pi, 2 * np.pi], 1e-3)
    triangles = surface.triangles
    assert (
        is_tidy(triangles) and not is_tidy(triangles[2:]) and not is_tidy(np.vstack([triangles, triangles]))
    )


@pytest.mark.parametrize(("condition", "limit"), [(WIND, 0.02), (LOAD, 0.03)])
def test_the_lattice_gives_what_each_point_would(condition, limit, monkeypatch):
    part = lump(250_000, 1)
    quick = eq.predict(part, condition)
    monkeypatch.setattr(decoding, "DENSE", 10**9)
    rows, problem = slice(None, None, 23), quick._problem
    exact = problem.arrays(
        quick._response.field(part.points[rows], problem.part.normals[rows]), quick._response.targets
    )
    assert 0 < error(quick.mesh[quick.shown][rows], exact[quick.shown]) < limit
    assert error(quick.summary["force"], eq.predict(lump(10_000, 1), condition).summary["force"]) < 0.03


def test_a_dense_mesh_turns_exactly_too():
    part, turn = lump(250_000, 2), rotation(5)
    there = eq.predict(moved(part, turn, (9, -4, 2)), eq.Wind(turn @ WIND.velocity)).mesh["pressure"]
    assert error(there, eq.predict(part, WIND).mesh["pressure"]) < 1e-4


def test_a_result_has_points_and_arrays_of_its_own():
    part = lump(4000, 0)
    before, result = part.copy(), eq.predict(part, WIND)
    result.mesh.points[:], result.mesh["fixed"][:] = 0, 7
    result.mesh.faces = result.mesh.faces[:4]
    assert part == before


def test_blocks_take_one_thread_each_and_leave_the_number_alone():
    assert set(in_blocks(lambda _: torch.get_num_threads(), 9, 1)) == {1} and torch.get_num_threads() == 2

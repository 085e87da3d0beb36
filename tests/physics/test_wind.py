"""What must hold of any prediction in the wind."""

import numpy as np
import pytest
import pyvista as pv
import torch
from helpers import WIND, box, error, moved, needs_openfoam, rotation, shared
from scipy.spatial.transform import Rotation

import eqgino_surrogate as eq
from eqgino_surrogate.geometry.quadrature import split
from eqgino_surrogate.geometry.rays import projected_area
from eqgino_surrogate.geometry.surface import Surface
from eqgino_surrogate.learning.model import Model
from eqgino_surrogate.learning.task import Task
from eqgino_surrogate.network import PRESETS, EqGINO
from eqgino_surrogate.physics import pose
from eqgino_surrogate.prediction import surrogate
from eqgino_surrogate.solvers import openfoam
from eqgino_surrogate.wind import first_guess

SYMMETRIC = {
    "cube": (box(1, 1, 1, level=3), (20, 0, 0)),
    "cube by its corner": (box(1, 1, 1), (12, 12, 12)),
    "sphere": (pv.Icosphere(nsub=3), (0, 0, 20)),
    "cylinder": (pv.Cylinder(resolution=36).triangulate().clean(), (20, 0, 0)),
}


@pytest.mark.parametrize("name", ["van", *SYMMETRIC])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_rigid_motion_changes_nothing(van, name, seed):
    body, velocity = SYMMETRIC.get(name, (van, WIND.velocity))
    turn, body = rotation(seed), moved(body)
    here = eq.predict(body, eq.Wind(velocity), "m", extrapolate=True)
    there = eq.predict(moved(body, turn, (30, -7, 12)), eq.Wind(turn @ velocity), "m", extrapolate=True)
    assert error(there.mesh["pressure"], here.mesh["pressure"]) < 1e-4
    assert error(there.mesh["wall_shear_stress"], here.mesh["wall_shear_stress"] @ turn.T) < 1e-4
    assert error(there.summary["force"], turn @ here.summary["force"]) < 1e-4
    assert there.summary["drag_coefficient"] == pytest.approx(here.summary["drag_coefficient"], rel=1e-4)


@pytest.mark.parametrize(("preset", "rows"), [("paper-star", slice(None)), ("paper", slice(None, None, 5))])
def test_the_papers_presets_are_exact_on_the_cubes_rotations(preset, rows):
    body, task, cpu = (
        moved(pv.Icosphere(nsub=1), rotation(0) @ np.diag([1, 0.6, 0.3])),
        Task.standard("wind"),
        torch.device("cpu"),
    )
    torch.manual_seed(0)
    model = Model(EqGINO(PRESETS[preset], 2, 4), type("Card", (), {"task": task}))
    answers = []
    for turn in Rotation.create_group("O").as_matrix().round()[rows]:
        _, problem = pose(moved(body, turn), eq.Wind(turn @ WIND.velocity), "m")
        fields = surrogate(model, problem, cpu)[0](problem.part.skin.points, problem.part.normals)
        answers.append((fields["pressure"] - fields["pressure"].mean(), fields["wall_shear_stress"] @ turn))
    for answer in answers[1:]:
        assert max(map(error, answer, answers[0])) < 1e-3


def test_sixteen_times_the_triangles_give_the_same_pressure(van):
    fine = van.subdivide(2, "linear")
    assert fine.n_cells == 16 * van.n_cells
    coarse, refined = (eq.predict(mesh, WIND, "m").mesh["pressure"] for mesh in (van, fine))
    assert error(refined[: van.n_points], coarse) < 0.03


@pytest.mark.parametrize("velocity", [(20, 0, 0), (11, 15, -6)])
def test_a_box_of_twelve_triangles_gets_a_fine_boxs_force(velocity):
    coarse, fine = (
        eq.predict(box(2, 1, 0.7, level=level), eq.Wind(velocity), "m").summary for level in (0, 40)
    )
    assert error(coarse["force"], fine["force"]) < 0.03


def test_size_speed_and_density_scale_exactly():
    small = eq.predict(box(2, 1, 0.7), eq.Wind((20, 5, 0)), "m")
    large = eq.predict(box(4000, 2000, 1400), eq.Wind((60, 15, 0), 2.45, 9e-5), "mm")
    assert error(large.mesh["pressure"], 18 * small.mesh["pressure"]) < 1e-4
    assert error(large.summary["force"], 72 * np.array(small.summary["force"])) < 1e-4


def test_points_and_arrays_are_kept_and_the_input_is_left_alone(van):
    part = van.copy()
    part.point_data["mine"] = np.arange(part.n_points)
    result = eq.predict(part, eq.Wind((30, 0, 0), up=(0, 0, 1)))
    assert np.array_equal(result.mesh.points, van.points) and np.array_equal(
        result.mesh["mine"], part["mine"]
    )
    assert "pressure" not in part.point_data
    assert result.summary["lift"] == pytest.approx(result.summary["force"][2])
    assert abs(result.summary["side_force"]) < 0.02 * result.summary["drag"]
    assert result.summary["max_pressure_at"][0] < -2  # on the nose


def test_the_shadow_of_overlapping_bodies_counts_once():
    two = box(1, 1, 1).merge(moved(box(1, 1, 1), shift=(3, 0.5, 0)))
    assert projected_area(Surface(np.asarray(two.points), two.regular_faces), np.eye(3)) == pytest.approx(
        1.5, 1e-3
    )


def test_the_first_guess_is_near_the_potential_flow_round_a_sphere():
    sphere = pv.Icosphere(radius=0.6, nsub=4)
    patches = split(Surface(np.asarray(sphere.points, float), sphere.regular_faces), 0.03)[0]
    arrays = (torch.tensor(array.T).float() for array in (patches.points, patches.normals, patches.areas))
    flow = first_guess.solve(first_guess.POTENTIAL, *arrays)
    ahead, beside = first_guess.POTENTIAL.lattice.read(flow, torch.tensor([[-0.8, 0], [0, 0.8], [0, 0]]))[0]
    assert (ahead, beside) == pytest.approx((1 - 0.75**3, 1 + 0.75**3 / 2), abs=0.1)


@needs_openfoam
def test_openfoam_gives_a_cube_its_textbook_drag():
    result = eq.solve(box(1, 1, 1), eq.Wind((0, 20, 0)), "m")
    assert result.summary["drag_coefficient"] == pytest.approx(1.05, abs=0.1)
    assert result.summary["max_pressure"] == pytest.approx(245, rel=0.1)
    assert (
        error(eq.predict(box(1, 1, 1), eq.Wind((0, 20, 0)), "m").summary["force"], result.summary["force"])
        < 0.12
    )


def test_a_drifting_force_is_not_converged():
    steady, swings = np.tile([1.0, 0, 0], (40, 1)), np.outer(np.sin(np.arange(40) * np.pi / 5), (0.2, 0.2, 0))
    assert (
        openfoam.drift(steady + swings, 1)
        < openfoam.MAX_DRIFT
        < openfoam.drift(steady * np.linspace(1, 1.3, 40)[:, None], 1)
    )


def test_real_cars_are_within_the_target_and_the_stated_bound():
    """Their labels are coarser than the level that is predicted; see docs/accuracy.md."""
    summary = eq.evaluate(shared("cars_any_wind"), units="m").summary
    assert summary["cases"] == 90 and summary["errors"]["pressure"] <= 0.35
    assert summary["bound_held"] >= 0.8 and summary["refused"] <= 9
    assert summary["worst_accepted"] <= 0.6

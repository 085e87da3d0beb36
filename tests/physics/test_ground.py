"""A body on or over a ground."""

from dataclasses import replace

import numpy as np
import pytest
import pyvista as pv
import torch
from helpers import STORED, box, error, moved, needs_openfoam, rotation, shared

import eqgino_surrogate as eq
from eqgino_surrogate.geometry.quadrature import split
from eqgino_surrogate.geometry.surface import Surface
from eqgino_surrogate.shapes.winds import GROUND_ROTA, ground_case
from eqgino_surrogate.wind import first_guess

STANDING = eq.Wind((20, 0, 0), up=(0, 0, 1), clearance=0)


@pytest.mark.parametrize("clearance", [0, 0.2])
def test_turning_and_scaling_a_body_with_its_ground_changes_nothing(van, clearance):
    turn, wind = rotation(3), replace(STANDING, velocity=(20, 6, 0), clearance=clearance)
    here = eq.predict(moved(van), wind)
    (far := moved(van, turn, (3000, -700, 120), 1000)).field_data["length_unit"] = ["mm"]
    there = eq.predict(far, replace(wind, velocity=turn @ wind.velocity, up=2 * turn[:, 2]))
    assert error(there.mesh["pressure"], here.mesh["pressure"]) < 1e-4
    assert error(there.mesh["wall_shear_stress"], here.mesh["wall_shear_stress"] @ turn.T) < 1e-4
    assert there.summary["lift"] == pytest.approx(here.summary["lift"], abs=1e-4 * here.summary["drag"])


def test_a_ground_matters_less_the_further_it_is(van):
    free = eq.predict(van, replace(STANDING, clearance=None)).mesh["pressure"]
    results = [eq.predict(van, replace(STANDING, clearance=height)) for height in (0, 1, 50)]
    near, further, far = (error(result.mesh["pressure"], free) for result in results)
    assert near > 0.1 and near > further > far and far < 0.02
    assert "in metres" in results[2].summary["warnings"][0] and not results[1].summary["warnings"]


def test_the_air_does_not_reach_a_footprint():
    mesh = eq.predict(box(1, 1, 1, level=3), STANDING, "m").mesh
    under = (mesh.points[:, 2] == -0.5) & (np.abs(mesh.points[:, :2] - (0.5, 0)).max(1) < 0.5)
    assert under.sum() == 9 and not mesh["pressure"][under].any() and mesh["pressure"][~under].all()


def test_a_model_that_has_learned_no_ground_says_so(van):
    with pytest.raises(eq.OutOfRangeError, match="learned no ground"):
        eq.predict(van, STANDING, model=STORED / "wind.safetensors")


def test_in_the_first_guess_a_ground_acts_as_a_mirror_image():
    def speed_in_the_gap(centres, floor):
        bodies = pv.merge([pv.Icosphere(radius=0.4, center=(0, 0, z), nsub=3) for z in centres])
        patches = split(Surface(np.asarray(bodies.points, float), bodies.regular_faces), 0.03)[0]
        arrays = (torch.tensor(array.T).float() for array in (patches.points, patches.normals, patches.areas))
        flow = first_guess.solve(first_guess.POTENTIAL, *arrays, floor)
        return first_guess.POTENTIAL.lattice.read(flow, torch.tensor([[0.0], [0], [0.1]]))[0].item()

    free, mirrored = speed_in_the_gap([0.65], -np.inf), speed_in_the_gap([0.65, -0.65], -np.inf)
    assert abs(speed_in_the_gap([0.65], 0) - mirrored) < 0.4 * (mirrored - free)


@needs_openfoam
def test_a_standing_block_is_half_of_a_free_one_twice_its_height():
    solved = eq.solve(box(1, 1, 0.5), STANDING, "m").summary
    assert solved["drag_coefficient"] == pytest.approx(1.05, abs=0.12)  # the textbook's free cube
    predicted = eq.predict(box(1, 1, 0.5), STANDING, "m").summary
    assert solved["lift"] > 0 and error(predicted["force"], solved["force"]) < 0.2


def test_generated_bodies_are_closed_and_meet_the_wind_at_any_yaw():
    cases = [ground_case(number) for number in range(len(GROUND_ROTA))]
    assert all(body.n_open_edges == 0 and wind.clearance >= 0 for _, body, wind in cases)
    assert {wind.clearance == 0 for *_, wind in cases} == {True, False}


@pytest.mark.parametrize(("name", "limit"), [("ahmedml", 0.25), ("shapenet_car", 0.55)])
def test_published_pressures_over_a_ground(name, limit):
    summary = eq.evaluate(shared(name)).summary
    assert summary["errors"]["pressure"] <= limit and not summary["bad"]

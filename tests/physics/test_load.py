"""What must hold of any prediction under a load, and the solver against closed forms."""

import csv
from dataclasses import replace

import numpy as np
import pytest
import pyvista as pv
from helpers import BRACKET_LOAD, LOAD, arm, box, error, moved, needs_calculix, rotation, shared

import eqgino_surrogate as eq
from eqgino_surrogate.load.elasticity import unit_loads
from eqgino_surrogate.shapes.primitives import block, rod, to_mesh

MARKED = replace(LOAD, fixed="fixed", loaded="loaded")
STEEL = eq.MATERIALS["steel"]
METHODS = [pytest.param(eq.solve, marks=needs_calculix), eq.predict]


def tensors(stress):
    return np.asarray(stress)[:, [[0, 3, 5], [3, 1, 4], [5, 4, 2]]]


def test_unit_loads_add_up_to_unit_forces_and_moments():
    rng = np.random.default_rng(0)
    points, areas = rng.normal(size=(40, 3)), rng.random(40)
    forces = unit_loads(points, areas)
    moments = np.cross((points - areas @ points / areas.sum())[:, None], forces)
    np.testing.assert_allclose(np.c_[forces.sum(0), moments.sum(0)], np.eye(6), atol=1e-12)


def test_loads_superpose():
    other = replace(MARKED, force=(-700, 20, 0), moment=(0, 90, 5))
    both = replace(
        MARKED, force=np.add(MARKED.force, other.force), moment=np.add(MARKED.moment, other.moment)
    )
    first, second, total = (eq.predict(arm(), load, "m").mesh for load in (MARKED, other, both))
    for name in ("displacement", "stress"):
        assert error(first[name] + second[name], total[name]) < 1e-5


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("shape", ["arm", "square bar"])
def test_a_rigid_motion_changes_nothing(shape, seed):
    part, turn = arm() if shape == "arm" else box(1, 0.2, 0.2, level=5), rotation(seed)
    part["fixed"], part["loaded"] = 1 * (part.points[:, 0] < 1e-6), 1 * (part.points[:, 0] > 1 - 1e-6)
    here = eq.predict(part, MARKED, "m")
    there = eq.predict(
        moved(part, turn, (5, 9, -40)),
        replace(MARKED, force=turn @ MARKED.force, moment=turn @ MARKED.moment),
        "m",
    )
    assert error(there.mesh["displacement"], here.mesh["displacement"] @ turn.T) < 1e-4
    assert error(tensors(there.mesh["stress"]), turn @ tensors(here.mesh["stress"]) @ turn.T) < 1e-4
    assert there.summary["expected_error"] == pytest.approx(here.summary["expected_error"], rel=1e-3)


def test_size_force_and_stiffness_scale_exactly_and_held_points_stay():
    base = eq.predict(arm(), MARKED, "m").mesh
    load = replace(
        MARKED,
        force=np.multiply(MARKED.force, 3),
        moment=np.multiply(MARKED.moment, 1.5),
        material=eq.Material(21e9, 0.3),
    )
    scaled = eq.predict(moved(arm(), scale=500), load, "mm").mesh
    assert error(scaled["stress"], 12 * base["stress"]) < 1e-4
    assert error(scaled["displacement"], 60_000 * base["displacement"]) < 1e-4
    assert base["fixed"].any() and not base["displacement"][base["fixed"] > 0].any()


def test_the_worst_direction_beats_every_other(bracket):
    summary = eq.predict(bracket, BRACKET_LOAD).summary
    size, directions = (
        np.linalg.norm(BRACKET_LOAD.force),
        [summary["worst_force_direction"], *(rotation(s)[0] for s in range(20))],
    )
    peaks = [
        eq.predict(bracket, replace(BRACKET_LOAD, force=size * np.array(d))).summary["max_von_mises"]
        for d in directions
    ]
    assert peaks[0] == pytest.approx(summary["worst_force_von_mises"], rel=1e-4) == max(peaks)
    assert summary["safety_factor"] == pytest.approx(235e6 / summary["max_von_mises"])


@pytest.mark.parametrize("method", METHODS)
def test_a_cantilever_bends_as_beam_theory_says(method):
    result = method(box(1, 0.1, 0.06, level=9), replace(LOAD, force=(0, 0, 1000), moment=(0, 0, 0)), "m")
    inertia, points = 0.1 * 0.06**3 / 12, result.mesh.points
    assert result.summary["max_displacement"] == pytest.approx(
        1000 / (3 * STEEL.youngs_modulus * inertia), rel=0.04
    )
    middle = np.abs(points[:, 0] - 0.5) < 0.31
    assert (
        error(result.mesh["stress"][middle, 0], (-1000 * (1 - points[:, 0]) * points[:, 2] / inertia)[middle])
        < 0.06
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_shaft_twists_as_torsion_theory_says(method):
    shaft = to_mesh(rod(1, 0.1).rotate((0, 90, 0)).translate((0.5, 0, 0)).refine_to_length(0.1))
    result = method(shaft, replace(LOAD, force=(0, 0, 0), moment=(500, 0, 0)), "m")
    shear = 500 * 0.1 / (np.pi * 0.1**4 / 2)
    assert result.summary["max_displacement"] == pytest.approx(shear / (STEEL.youngs_modulus / 2.6), rel=0.04)
    assert np.median(result.mesh["von_mises"][np.abs(shaft.points[:, 0] - 0.5) < 0.3]) == pytest.approx(
        3**0.5 * shear, rel=0.05
    )


@needs_calculix
def test_a_hole_in_a_plate_raises_the_stress_as_howland_found():
    plate = to_mesh(block((1, 0.4, 0.03)).translate((0.5, 0, 0)) - rod(1, 0.08).translate((0.5, 0, 0)))
    result = eq.solve(plate, replace(LOAD, force=(1000, 0, 0), moment=(0, 0, 0)), "m", "fine")
    assert result.summary["max_von_mises"] / (1000 / (0.4 * 0.03)) == pytest.approx(3.74, rel=0.06)
    assert result.summary["max_von_mises_at"][0] == pytest.approx(0.5, abs=0.03)


@needs_calculix
def test_the_step_example_is_predicted_within_its_stated_bounds():
    ours, truth = (method(eq.example("bracket"), BRACKET_LOAD) for method in (eq.predict, eq.solve))
    assert (
        error(ours.mesh["displacement"], truth.mesh["displacement"]) < ours.summary["expected_error"] < 0.25
    )
    assert error(ours.mesh["von_mises"], truth.mesh["von_mises"]) < 0.25


@pytest.mark.parametrize("method", METHODS)
def test_points_inside_a_volume_mesh_get_results(method):
    grid = pv.ImageData(
        dimensions=(11, 5, 5), spacing=(0.1, 0.05, 0.05), origin=(0, -0.1, -0.1)
    ).cast_to_unstructured_grid()
    mesh = method(grid, replace(LOAD, force=(4000, 0, 0), moment=(0, 0, 0)), "m").mesh
    assert mesh["stress"][mesh.find_closest_point((0.6, 0, 0))] == pytest.approx(
        [1e5, 0, 0, 0, 0, 0], abs=5e3
    )


def test_a_narrow_groove_is_answered_and_a_cut_through_a_ring_is_not():
    ring = (rod(0.1, 0.5) - rod(1, 0.42)).translate((0.5, 0, 0))
    load = replace(LOAD, fixed=eq.Sphere((0, 0, 0), 0.1), loaded=eq.Sphere((1, 0, 0), 0.1))
    grooved, cut = (to_mesh(ring - block((0.003, 0.3, 0.2)).translate((0.5, 0.5, z))) for z in (0.1, 0))
    assert not eq.predict(grooved, load, "m").summary["extrapolated"]
    with pytest.raises(eq.OutOfRangeError, match="slit"):
        eq.predict(cut, load, "m")


def test_marked_faces_of_an_assembly_count_only_where_they_are_outside():
    first, second = box(0.6, 0.3, 0.2), moved(box(0.6, 0.3, 0.2), shift=(0.4, 0, 0))
    part = first.append_polydata(second)
    for name, x in (("fixed", 0), ("loaded", 1), ("buried", 0.6)):
        part.cell_data[name] = 1 * np.isclose(part.points[part.regular_faces, 0], x).all(1)
    whole = eq.predict(box(1, 0.3, 0.2), LOAD, "m").summary["max_displacement"]
    assert eq.predict(part, MARKED, "m").summary["max_displacement"] == pytest.approx(whole, rel=0.02)
    with pytest.raises(eq.InputError, match="buried"):
        eq.predict(part, replace(MARKED, loaded="buried"), "m")


def test_a_slot_is_not_bridged():
    fork = to_mesh(block((1, 0.2, 0.2)).translate((0.5, 0, 0)) - block((1, 1, 0.04)).translate((0.7, 0, 0)))
    load = replace(LOAD, loaded=eq.Box((1, -1, 0.02), (1, 1, 1)), force=(0, 0, 100), moment=(0, 0, 0))
    mesh = eq.predict(fork, load, "m").mesh
    tips = mesh.points[:, 0] > 0.99
    upper, lower = (mesh["displacement"][tips & (side * mesh.points[:, 2] > 0), 2].mean() for side in (1, -1))
    assert upper > 8 * lower > 0


@pytest.mark.parametrize(
    ("part", "change", "words"),
    [
        (arm(), {"fixed": "sphere:9,9,9,1"}, "holds none of the surface"),
        (arm(), {"fixed": "bolts"}, "no array 'bolts'; it has fixed, loaded"),
        (arm(), {"loaded": "faces:999"}, "no face 999"),
        (arm(), {"loaded": "fixed"}, "also fixed"),
        (arm(), {"material": "unobtainium"}, "no material"),
        (arm(), {"material": "210e9,0.5"}, "Poisson"),
        (arm(), {"material": "210,0.3"}, "in Pa"),
        (arm(), {"force": (0, 0, 0), "moment": (0, 0, 0)}, "both zero"),
        (box(1, 0.2, 0.2).merge(moved(box(0.3, 0.2, 0.2), shift=(0.3, 0.5, 0))), {}, "Nothing holds 1"),
        (pv.Plane(), {}, "encloses no volume"),
    ],
)
def test_a_question_with_no_answer_gets_a_clear_error(part, change, words):
    with pytest.raises(eq.InputError, match=words):
        eq.predict(part, replace(LOAD, **change), "m")


def test_yield_and_large_deflection_are_said():
    assert not eq.predict(arm(), LOAD, "m").summary["warnings"]
    warnings = " ".join(
        eq.predict(arm(), replace(LOAD, force=(0, 0, 1e5), material="abs"), "m").summary["warnings"]
    )
    assert "past yield" in warnings and "too large for linear theory" in warnings


def test_every_kind_of_region_picks_the_same_hole(bracket):
    part = bracket.copy()
    part.cell_data["Eye"] = 1 * (part["face_id"] == 23)
    part.point_data["rim"] = 1 * np.isin(np.arange(part.n_points), part.regular_faces[part["Eye"] > 0])
    regions = [
        "faces:23",
        "eye",
        "rim",
        eq.Patch((0, 1, 51)),
        eq.Cylinder((0, -5.999, 50), (0, 5.999, 50), 10.01),
    ]
    peaks = [
        eq.predict(part, replace(BRACKET_LOAD, loaded=region)).summary["max_displacement"]
        for region in regions
    ]
    assert peaks == pytest.approx([peaks[0]] * 5, rel=2e-3)


def test_holes_are_listed_for_cad_and_for_plain_triangles(bracket):
    for part in (bracket, pv.PolyData(bracket.points, bracket.faces)):
        assert [round(row["diameter"], 2) for row in eq.faces(part) if row["kind"] == "hole"] == [
            20,
            9,
            9,
            9,
            9,
        ]


def test_a_point_in_a_hole_with_a_rounded_mouth_picks_only_its_wall():
    angles = np.linspace(0, np.pi / 2, 8)
    lip = np.c_[0.3 - 0.1 * np.cos(angles), 0 * angles, 0.2 + 0.1 * np.sin(angles)]
    outline = np.vstack([lip, [(1, 0, 0.3), (1, 0, -0.3)], lip[::-1] * (1, 1, -1), lip[:1]])
    ring = (
        pv.lines_from_points(outline)
        .extrude_rotate(resolution=40, capping=False)
        .triangulate()
        .clean(tolerance=1e-5)
    )
    wall = eq.surface_of(ring, "patch:0,0,0")
    assert wall.area == pytest.approx(2 * np.pi * 0.2 * 0.4, rel=0.25)


def published():
    with (shared("brackets") / "peaks.csv").open() as file:
        return list(csv.DictReader(file))


def vertical(method, row):
    load = eq.Load("fixed", "loaded", (0, 0, 35585.77), material="titanium")
    return method(shared("brackets") / f"{row['id']}.vtp", load, "mm").summary["max_displacement"] / float(
        row["max_ver_magdisp"]
    )


def test_real_brackets_deflect_about_as_published():
    assert np.median([abs(vertical(eq.predict, row) - 1) for row in published()[::2]]) < 0.1


@needs_calculix
def test_the_solver_is_near_a_published_peak():
    assert 1 < vertical(eq.solve, published()[8]) < 1.1

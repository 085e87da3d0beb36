"""Untidy geometry gives the clean result."""

import numpy as np
import pytest
import pyvista as pv
from helpers import LOAD, WIND, box, error, moved

import eqgino_surrogate as eq
from eqgino_surrogate.geometry.part import make_part

SIZE = 1, 0.4, 0.25
CLEAN = box(*SIZE, level=11)
POINTS, FACES = np.array(CLEAN.points), np.array(CLEAN.regular_faces)
RNG = np.random.default_rng(0)
ORDER = RNG.permutation(len(POINTS))
GRID = pv.ImageData(dimensions=(6, 4, 3), spacing=np.divide(SIZE, (5, 3, 2)), origin=(0, -0.2, -0.125))
make = pv.PolyData.from_regular_faces


def quadratic(grid):
    from vtkmodules.vtkFiltersGeometry import vtkLinearToQuadraticCellsFilter

    raise_order = vtkLinearToQuadraticCellsFilter()
    raise_order.SetInputData(grid)
    raise_order.Update()
    return pv.wrap(raise_order.GetOutput())


def piece(start, end):
    return moved(box(end - start, *SIZE[1:], level=1), shift=(start, 0, 0))


FORMS = {
    "soup": make(POINTS[FACES].reshape(-1, 3), np.arange(FACES.size).reshape(-1, 3)),
    "flipped": make(POINTS, FACES[:, ::-1]),
    "mixed winding": make(POINTS, np.where(RNG.random((len(FACES), 1)) < 0.5, FACES, FACES[:, ::-1])),
    "doubled faces": make(POINTS, np.vstack([FACES, FACES[::7]])),
    "every face doubled": make(POINTS, np.vstack([FACES, FACES])),
    "two-sided faces": make(POINTS, np.vstack([FACES, FACES[:, ::-1]])),
    "the body twice": CLEAN.append_polydata(CLEAN),
    "zero-area faces": make(POINTS, np.vstack([FACES, FACES[::9, (0, 1, 1)]])),
    "small holes": make(POINTS, np.delete(FACES, np.s_[100::230], axis=0)),
    "stray points": make(np.vstack([POINTS, [(50, 60, 70), (0.5, 0, 0)]]), FACES),
    "renumbered": make(POINTS[ORDER], np.argsort(ORDER)[RNG.permutation(FACES)]),
    "twelve triangles": box(*SIZE),
    "quads": moved(pv.Box((0, 1, -0.5, 0.5, -0.5, 0.5), level=2), np.diag(SIZE)),
    "strips": CLEAN.strip(),
    "image": GRID,
    "tetrahedra": GRID.triangulate(),
    "quadratic tetrahedra": quadratic(GRID.triangulate()),
    "quadratic hexahedra": quadratic(GRID.cast_to_structured_grid().cast_to_unstructured_grid()),
    "touching bodies": piece(0, 0.5).append_polydata(piece(0.5, 1)),
    "welded bodies with inner faces": piece(0, 0.5).append_polydata(piece(0.5, 1)).clean(),
    "one inner wall": CLEAN.append_polydata(
        pv.Plane(
            center=(0.5, 0, 0), direction=(1, 0, 0), i_size=0.25, j_size=0.4, i_resolution=12, j_resolution=12
        ).triangulate()
    ).clean(tolerance=1e-6),
    "overlapping bodies": piece(0, 0.7).append_polydata(piece(0.4, 1)),
    "bodies that share an edge": box(*SIZE)
    .append_polydata(moved(box(0.5, 0.4, 0.125), shift=(0, 0, -0.0625)))
    .clean(),
    "blocks": pv.MultiBlock(
        {"a": CLEAN.extract_cells(range(500)), "b": CLEAN.extract_cells(range(500, len(FACES)))}
    ),
}


def figure(part, condition):
    summary = eq.predict(part, condition, "m").summary
    return summary["force"] if condition is WIND else summary["max_displacement"]


@pytest.fixture(scope="module", params=[WIND, LOAD], ids=["wind", "load"])
def truth(request):
    return request.param, figure(CLEAN, request.param)


@pytest.mark.parametrize("form", FORMS)
def test_an_untidy_form_gives_the_clean_result(form, truth):
    assert error(figure(FORMS[form], truth[0]), truth[1]) < 0.02


def test_a_part_far_from_the_origin():
    assert error(figure(moved(CLEAN, shift=(4e5, 5e6, 300)), WIND), figure(CLEAN, WIND)) < 1e-4


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("doubled faces", "repeated"),
        ("mixed winding", "winding"),
        ("small holes", "opening"),
        ("overlapping bodies", "joined"),
    ],
)
def test_repairs_are_reported(form, words):
    assert words in " ".join(eq.predict(FORMS[form], WIND, "m").summary["repairs"])


def test_a_concave_polygon_keeps_its_notch():
    outline = np.array([(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)], float)
    prism = pv.PolyData(outline, [6, *range(6)]).extrude((0, 0, 1), capping=True)
    skin = make_part(prism).skin
    assert (skin.areas.sum(), skin.volume) == pytest.approx((14, 3))


def test_a_cavity_is_material_to_a_load_and_nothing_to_the_wind():
    part = make_part(box(1, 1, 1).append_polydata(moved(box(0.5, 0.5, 0.5), shift=(0.2, 0, 0))))
    assert (part.outside.volume, part.solid.volume) == pytest.approx((1, 0.875))


@pytest.mark.parametrize(
    ("part", "words"),
    [
        (make(np.where(np.arange(len(POINTS))[:, None] == 5, np.nan, POINTS), FACES), "NaN.*point 5"),
        (pv.PolyData(POINTS), "no faces"),
        (pv.Sphere().clip("x"), "open surface"),
        (make(POINTS * (1, 1, 0), FACES), "encloses no volume"),
        (make(POINTS * 0, FACES), "no area"),
    ],
)
def test_what_cannot_be_repaired_is_refused_by_name(part, words):
    with pytest.raises(eq.InputError, match=words):
        eq.predict(part, WIND, "m")

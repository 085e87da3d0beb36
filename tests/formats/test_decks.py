"""Solver decks: gmsh writes one mesh in each format, and small typed ones hold what it never writes."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import damaged

import eqgino_surrogate as eq
from eqgino_surrogate.geometry.part import make_part

MESHER = """
import gmsh, sys
gmsh.initialize()
gmsh.model.occ.addBox(0, 0, 0, 4, 1, 1)
gmsh.model.occ.synchronize()
gmsh.model.addPhysicalGroup(2, [1], name="wall")
gmsh.model.addPhysicalGroup(3, [1], name="body")
for name, value in {"SaveGroupsOfNodes": 1, "MeshSizeMin": 1, "SecondOrderIncomplete": 1}.items():
    gmsh.option.setNumber(f"Mesh.{name}", value)
for shape in ("tet", "hex"):
    gmsh.model.mesh.clear()
    if shape == "hex":
        gmsh.model.mesh.setTransfiniteAutomatic()
    gmsh.model.mesh.generate(3)
    gmsh.model.mesh.setOrder(2)
    for form, ending in enumerate(("free.bdf", "small.bdf", "large.bdf", "a.inp", "a.msh")):
        gmsh.option.setNumber("Mesh.BdfFieldFormat", min(form, 2))
        gmsh.write(f"{sys.argv[1]}/{shape}-{ending}")
"""
ABAQUS = """*Heading
*Part, name=Cube
*Node
1, 0., 0., 0.
2, 1., 0., 0.
3, 1., 1., 0.
4, 0., 1., 0.
5, 0., 0., 1.
6, 1., 0., 1.
7, 1., 1., 1.
8, 0., 1., 1.
*Element, type=C3D8R, elset=All
1, 1, 2, 3, 4,
   5, 6, 7, 8
*Element, type=B31
2, 1, 7
*Nset, nset=Base, generate
1, 4, 1
*End Part
*Assembly, name=Assembly
*Instance, name=A, part=Cube
*End Instance
*Instance, name=B, part=cube
0., 0., 1.
0., 0., 0., 0., 0., 1., 90.
*End Instance
*Elset, elset=_Top, internal, instance=B
1,
*Surface, type=ELEMENT, name=Top
_Top, S2
*End Assembly
"""
NASTRAN = """SOL 101
CEND
BEGIN BULK
$ a system whose origin is at x = 10
CORD2R  7       0       10.     0.      0.      10.     0.      1.
        11.     0.      0.
GRID    1       7       0.      0.      0.
GRID,2,7,1.0+1,0.,0.
GRID*   3               0               10.             1.E1
*       0.
grid\t4\t\t10.\t0.\t100.-1
CTETRA  1       5       1       2       3       4
CBAR    2       6       1       2
SPC1    3       123     1       THRU    3
ENDDATA
"""


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decks")
    subprocess.run([sys.executable, "-c", MESHER, folder], check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("ending", ["free.bdf", "small.bdf", "large.bdf", "a.inp", "a.msh"])
@pytest.mark.parametrize("shape", ["tet", "hex"])
def test_quadratic_cells_come_in_vtks_order(decks, shape, ending):
    mesh = eq.read(decks / f"{shape}-{ending}")
    skin = make_part(mesh).skin
    assert (skin.volume, skin.areas.sum()) == pytest.approx((4, 18), rel=1e-4)
    for edge in mesh.get_cell(0).edges:
        np.testing.assert_allclose(edge.points[:2].mean(0), edge.points[2], atol=1e-4)
    if not ending.endswith("bdf"):
        assert eq.surface_of(mesh, "WALL").area == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_abaqus_instances_are_placed_with_their_sets(tmp_path, line_end):
    (path := tmp_path / "a.inp").write_text(ABAQUS, newline=line_end)
    mesh = eq.read(path)
    assert mesh.bounds == pytest.approx((-1, 1, 0, 1, 0, 2))
    assert mesh.points[mesh["Top"] > 0, 2].tolist() == [2] * 4
    assert mesh.points[mesh["B.Base"] > 0, 2].tolist() == [1] * 4
    assert list(mesh.field_data["reader_notes"]) == ["left out 2 B31 elements"]


def test_nastran_fields_of_every_width_and_a_coordinate_system(tmp_path):
    (path := tmp_path / "a.bdf").write_text(NASTRAN)
    mesh = eq.read(path)
    assert mesh.points.tolist() == [[10, 0, 0], [20, 0, 0], [10, 10, 0], [10, 0, 10]]
    assert mesh["SPC_3"].tolist() == [1, 1, 1, 0]
    assert list(mesh.field_data["reader_notes"]) == ["left out 1 CBAR cards"]


def test_a_deck_includes_only_from_its_own_folder(tmp_path):
    (tmp_path / "job").mkdir()
    for folder in (tmp_path, tmp_path / "job"):
        (folder / "mesh.inp").write_text(ABAQUS)
    (path := tmp_path / "job/a.inp").write_text("*INCLUDE, INPUT=mesh.inp\n")
    assert eq.read(path).n_cells == 2
    path.write_text("*INCLUDE, INPUT=../mesh.inp\n")
    with pytest.raises(eq.InputError, match="not in its folder"):
        eq.read(path)


def test_a_script_named_like_a_mesh_is_not_run(tmp_path):
    (path := tmp_path / "a.msh").write_text(f'Printf("ran") > "{tmp_path}/ran";\n')
    with pytest.raises(eq.InputError, match="not a Gmsh mesh"):
        eq.read(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("name", "text"), [("a.inp", ABAQUS), ("a.bdf", NASTRAN)], ids=["abaqus", "nastran"])
def test_a_damaged_deck_opens_or_gets_a_clear_error(tmp_path, name, text):
    refused = 0
    for data in damaged(text.encode(), 400):
        (tmp_path / name).write_bytes(data)
        try:
            make_part(eq.read(tmp_path / name))
        except eq.InputError:
            refused += 1
    assert 40 < refused < 400

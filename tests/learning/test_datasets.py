"""Results as solvers and publishers leave them."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import pyvista as pv
from helpers import TINY, box, damaged, error, needs_calculix, shared, toy_flows

import eqgino_surrogate as eq
from eqgino_surrogate.datasets.folder import scan
from eqgino_surrogate.datasets.solved import open_run
from eqgino_surrogate.solvers import programs

FOAM = """units = "m"
kinematic = true
shear_on = "fluid"
[fields]
pressure = "p"
[conditions]
wind = [10, 0, 0]
density = 2
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()


@pytest.fixture
def flow():
    return pv.read(toy_flows(Path("toy"), 1) / "case0.vtp")


def opened(settings=None):
    if settings:
        Path("runs/eqgino.toml").write_text(settings)
    found = scan("runs")
    return [open_run(run, found.settings) for run in found.runs]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def lines(values, form):
    return "".join(f"{value:{form}}\n" for value in np.ravel(values))


@pytest.mark.parametrize(("name", "count"), [("ahmedml", 7), ("shapenet_car", 11)])
def test_published_sets_train_as_they_lie(name, count):
    card = eq.train(shared(name), "m.safetensors", epochs=25, preset=TINY, learning_rate=0.01)
    assert card.training["cases"] + card.test["cases"] == count
    assert card.ranges["nearness of the ground"][0] > 0.7
    assert card.test["errors"]["pressure"] < 0.4


def test_cell_data_in_openfoams_conventions_and_nothing_is_guessed(flow):
    mesh = pv.PolyData(flow.points, flow.faces)
    mesh["p"], mesh["tau"] = flow["pressure"] / 2, -flow["wall_shear_stress"] / 2
    mesh.point_data_to_cell_data().cast_to_unstructured_grid().save("runs/a.vtu")
    settings = FOAM.replace('"p"', '"p"\nwall_shear_stress = "tau"')
    (solved,) = opened(settings)
    for name, values in solved.arrays.items():
        assert error(values.squeeze(), flow[name]) < 0.12
    for line, words in (
        ("kinematic = true", "density"),
        ('shear_on = "fluid"', "pull on"),
        ('units = "m"', "unit"),
    ):
        with pytest.raises(eq.InputError, match=words):
            opened(settings.replace(line, ""))


def test_ensight_gold(flow):
    write(
        "runs/a.case",
        "FORMAT\ntype: ensight gold\nGEOMETRY\nmodel: a.geo\nVARIABLE\nscalar per node: p a.p\n",
    )
    nodes = f"a\na\nnode id off\nelement id off\npart\n{1:10}\nbody\ncoordinates\n{flow.n_points:10}\n"
    faces = "".join(f"{a:10}{b:10}{c:10}\n" for a, b, c in flow.regular_faces + 1)
    write("runs/a.geo", f"{nodes}{lines(flow.points.T, '12.5e')}tria3\n{flow.n_cells:10}\n{faces}")
    write("runs/a.p", f"p\npart\n{1:10}\ncoordinates\n{lines(flow['pressure'] / 2, '12.5e')}")
    assert error(opened(FOAM)[0].arrays["pressure"][:, 0], flow["pressure"]) < 1e-4


def test_cgns(flow):
    def node(parent, name, label, data=None):
        group = parent.create_group(name, track_order=True)
        data = np.frombuffer(data, "i1") if isinstance(data, bytes) else data
        kind = "MT" if data is None else {"int8": "C1", "int32": "I4", "float32": "R4"}[data.dtype.name]
        for key, value, size in (("name", name, 33), ("label", label, 33), ("type", kind, 3)):
            group.attrs.create(key, np.array(value, f"S{size}"))
        group.attrs["flags"] = np.int32([1])
        if data is not None:
            group[" data"] = data
        return group

    with h5py.File("runs/a.cgns", "w", track_order=True) as file:
        for key, value in (("name", "HDF5 MotherNode"), ("label", "Root Node of HDF5 File"), ("type", "MT")):
            file.attrs.create(key, np.array(value, "S3" if key == "type" else "S33"))
        file[" format"] = np.frombuffer(b"IEEE_LITTLE_32\0", "i1")
        node(file, "CGNSLibraryVersion", "CGNSLibraryVersion_t", np.float32([3.4]))
        base = node(file, "Base", "CGNSBase_t", np.int32([2, 3]))
        zone = node(base, "body", "Zone_t", np.int32([[flow.n_points], [flow.n_cells], [0]]))
        node(zone, "ZoneType", "ZoneType_t", b"Unstructured")
        grid = node(zone, "GridCoordinates", "GridCoordinates_t")
        for axis, values in zip("XYZ", flow.points.T, strict=True):
            node(grid, f"Coordinate{axis}", "DataArray_t", np.float32(values))
        faces = node(zone, "Faces", "Elements_t", np.int32([5, 0]))
        node(faces, "ElementRange", "IndexRange_t", np.int32([1, flow.n_cells]))
        node(faces, "ElementConnectivity", "DataArray_t", np.int32(flow.regular_faces.ravel() + 1))
        node(node(zone, "Flow", "FlowSolution_t"), "p", "DataArray_t", np.float32(flow["pressure"] / 2))
    assert error(opened(FOAM)[0].arrays["pressure"][:, 0], flow["pressure"]) < 1e-4


def test_an_openfoam_case_gives_its_last_time_and_asks_which_patch_is_the_body():
    def foam(path, kind, body):
        write(
            f"runs/a/{path}",
            f"FoamFile {{version 2.0; format ascii; class {kind}; object {Path(path).name};}}\n{body}\n",
        )

    corners = "".join(f"({x} {y} {z})" for z in (0, 1) for y in (0, 1) for x in (0, 1))
    foam(
        "system/controlDict",
        "dictionary",
        "startTime 0; endTime 9; deltaT 1; writeControl timeStep; writeInterval 1;",
    )
    foam("constant/polyMesh/points", "vectorField", f"8({corners})")
    foam(
        "constant/polyMesh/faces",
        "faceList",
        "6(4(0 4 6 2) 4(1 3 7 5) 4(0 1 5 4) 4(2 6 7 3) 4(0 2 3 1) 4(4 5 7 6))",
    )
    foam("constant/polyMesh/owner", "labelList", "6(0 0 0 0 0 0)")
    foam("constant/polyMesh/neighbour", "labelList", "0()")
    patches = "2(car_nose {type wall; nFaces 1; startFace 0;} car_rest {type wall; nFaces 5; startFace 1;})"
    foam("constant/polyMesh/boundary", "polyBoundaryMesh", patches)
    for time, value in ((1, 7), (9, 90)):
        walls = f"car_nose {{type fixedValue; value uniform {value};}} car_rest {{type zeroGradient;}}"
        foam(
            f"{time}/p",
            "volScalarField",
            f"dimensions [0 2 -2 0 0 0 0]; internalField uniform 0; boundaryField {{{walls}}}",
        )
    with pytest.raises(eq.InputError, match="car_nose, car_rest"):
        opened(FOAM)
    (solved,) = opened('blocks = "car_*"\n' + FOAM)
    assert solved.problem.surface.volume == pytest.approx(1) and 50 < solved.arrays["pressure"].max() <= 180


@needs_calculix
def test_calculix_results_with_a_table_of_load_cases():
    grid = (
        pv.ImageData(dimensions=(5, 2, 2), spacing=(10, 10, 10))
        .cast_to_structured_grid()
        .cast_to_unstructured_grid()
    )
    deck = [
        "*NODE",
        *(f"{n + 1},{x},{y},{z}" for n, (x, y, z) in enumerate(grid.points)),
        "*ELEMENT,TYPE=C3D8,ELSET=E",
    ]
    deck += [",".join(map(str, [n + 1, *cell[1:] + 1])) for n, cell in enumerate(grid.cells.reshape(-1, 9))]
    deck += ["*MATERIAL,NAME=M\n*ELASTIC\n200000,0\n*SOLID SECTION,ELSET=E,MATERIAL=M\n*BOUNDARY"]
    deck += [f"{node},1,3" for node in (1, 6, 11, 16)]
    for force in (250, 500):
        deck += ["*STEP\n*STATIC\n*CLOAD", *(f"{node},1,{force}" for node in (5, 10, 15, 20))]
        deck += ["*NODE FILE\nU\n*EL FILE\nS\n*END STEP"]
    write("job/a.inp", "\n".join(deck) + "\n")
    programs.run("ccx", "a", folder=Path("job"))
    shutil.copy("job/a.frd", "runs")
    write("runs/conditions.csv", "case,load,force_x\na,1,1000\na,2,2000\n")
    settings = """units = "mm"\nstress_unit = "MPa"
[fields]\ndisplacement = "displacement_{load}"\nstress = "stress_{load}"
[conditions]\nyoungs_modulus = 2e11\npoissons_ratio = 0\nfixed = "box:0,0,0,0,10,10"\nloaded = "box:40,0,0,40,10,10"
"""
    for solved, stress in zip(opened(settings), (1e7, 2e7), strict=True):
        assert solved.arrays["stress"][:, 0] == pytest.approx(stress, rel=1e-4)
        assert solved.arrays["displacement"].max() == pytest.approx(40 * stress / 2e11, rel=1e-4)
    for data in damaged(Path("job/a.frd").read_bytes(), 300):
        Path("b.frd").write_bytes(data)
        try:
            eq.read("b.frd")
        except eq.InputError as refusal:
            assert "b.frd" in str(refusal)


def test_the_ahmed_bodys_layout_with_half_models_and_five_fields(flow):
    half = flow.clip("y", origin=(0, 0, 0))
    mesh = pv.PolyData(half.points, half.faces)
    mesh["p"], mesh["wallShearStress"] = half["pressure"] / 1.225, -half["wall_shear_stress"] / 1.225
    mesh["k"] = mesh["omega"] = mesh["nut"] = np.exp(half.points[:, 0])
    for split in ("train", "test"):
        write(
            f"runs/{split}_info/case1_info.txt",
            "Length : 1044.0\nVelocity : 10.0\nRe (based on length) : 1e6\n",
        )
        Path(f"runs/{split}").mkdir()
        mesh.save(f"runs/{split}/case1.vtp")
    solved, _ = opened('parameters = ["Length"]')
    assert solved.problem.surface.volume == pytest.approx(flow.volume, rel=1e-3)
    assert [target.log for target in solved.task.targets] == [False, False, True, True, True]
    assert solved.notes["split"] == "train" and solved.problem.parameters == {"length": 1044}
    assert abs(solved.arrays["wall_shear_stress"][:, 1].sum()) < 1e-6


def test_deepjebs_layout_with_four_loads_and_signed_von_mises():
    grid = pv.ImageData(dimensions=(5, 2, 2), spacing=(10, 10, 10)).triangulate()
    deck = [f"GRID,{n + 1},,{x},{y},{z}" for n, (x, y, z) in enumerate(grid.points)]
    deck += [
        f"CTETRA,{n + 1},1,{','.join(map(str, cell[1:] + 1))}"
        for n, cell in enumerate(grid.cells.reshape(-1, 5))
    ]
    write(
        "runs/SolverDeck/7.fem",
        "\n".join([*deck, "RBE2,90,99,123456,1,6,11,16", "RBE3,91,,98,123456,1.0,123,5,10", ",15,20"]),
    )
    for name in ("VolumeMesh", "FieldMesh"):
        Path("runs", name).mkdir()
    pv.UnstructuredGrid(grid.cells, grid.celltypes, np.vstack([grid.points, np.full((5, 3), 99)])).save(
        "runs/VolumeMesh/7.vtk"
    )
    with h5py.File("runs/FieldMesh/7.h5", "w") as file:
        for size, load in enumerate(("ver", "hor", "dia", "tor"), 1):
            for name in ("x_disp(mm)", "y_disp(mm)", "z_disp(mm)", "stress(MPa)"):
                file[f"nodal_variables/{load}_{name}"] = -size * grid.points[:, 0]
    cases = opened()
    assert [solved.arrays["von_mises"].max() for solved in cases] == [4e7, 8e7, 12e7, 16e7]
    assert cases[3].condition.moment == (0, 0, 564.924) and cases[0].problem.loaded.centre[
        0
    ] == pytest.approx(40)


def test_a_row_must_name_one_result():
    box(1, 1, 1).save("runs/a.vtp")
    write("runs/conditions.csv", "case,wind_x\nb,10\n")
    with pytest.raises(eq.InputError, match="b matches 0 results"):
        opened()

"""Surfaces, CAD and scenes as users bring them, and files that are damaged or too large."""

import bz2
import gzip
import lzma
import re
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import pytest
import pyvista as pv
import trimesh
from helpers import WIND, arm, box, error, shared

import eqgino_surrogate as eq
from eqgino_surrogate.formats import limits
from eqgino_surrogate.geometry.mesher import run_mesher
from eqgino_surrogate.geometry.part import make_part

PART = pv.PolyData(arm().points, arm().faces)


def volume(path):
    return make_part(eq.read(path)).solid.volume


def export(path, script):
    code = f"import gmsh, sys; gmsh.initialize(); occ = gmsh.model.occ; {script}; occ.synchronize(); gmsh.write(sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, path], check=True, capture_output=True)
    return path


@pytest.mark.parametrize("name", ["a.stl", "a.obj", "a.ply", "a.vtp", "a.vtk", "A.STL", "pièce à vent.Ply"])
@pytest.mark.parametrize("binary", [True, False])
def test_surfaces_open_whole_and_not_when_cut_off(tmp_path, name, binary):
    PART.save(written := tmp_path / f"written{name[-4:].lower()}", binary=binary)
    data = written.read_bytes()
    (path := tmp_path / name).write_bytes(data)
    assert volume(path) == pytest.approx(PART.volume, rel=1e-4)
    for share in (0.2, 0.5, 0.8):
        path.write_bytes(data[: int(share * len(data))])
        with pytest.raises(eq.InputError):
            volume(path)


def test_a_text_file_cut_off_inside_a_field_is_refused(tmp_path):
    part = PART.copy()
    part["p"] = np.linspace(0, 1, part.n_points)
    part.save(path := tmp_path / "a.vtk", binary=False)
    assert eq.read(path)["p"][-1] == 1
    path.write_bytes(path.read_bytes()[:-900])
    with pytest.raises(eq.InputError, match="cut off"):
        eq.read(path)


@pytest.mark.parametrize("ending", [".gz", ".bz2", ".xz", ".zip"])
def test_compressed_files_open(tmp_path, ending):
    PART.save(plain := tmp_path / "a.stl")
    path = tmp_path / f"a.stl{ending}"
    if ending == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.write(plain, "../folder/a.stl")
    else:
        path.write_bytes({".gz": gzip, ".bz2": bz2, ".xz": lzma}[ending].compress(plain.read_bytes()))
    assert volume(path) == volume(plain)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(eq.InputError, match="unpacked"):
        eq.read(path)


@pytest.mark.parametrize("ending", [".3mf", ".glb"])
def test_scenes_open_with_each_body_in_its_place(tmp_path, ending):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box((1, 2, 3)), node_name="left")
    shift = trimesh.transformations.translation_matrix((5, 0, 0))
    scene.add_geometry(trimesh.creation.box((1, 1, 1)), node_name="right", transform=shift)
    scene.export(path := tmp_path / f"a{ending}")
    assert volume(path) == pytest.approx(7)
    assert eq.read(path).bounds[:2] == pytest.approx((-0.5, 5.5))
    assert ("length_unit" in eq.read(path).field_data) == (ending == ".3mf")


def test_a_step_file_in_inches_has_its_true_size(tmp_path):
    path = export(tmp_path / "a.step", "occ.addBox(0, 0, 0, 4, 2, 1)")
    inch = (
        "(CONVERSION_BASED_UNIT('INCH',#9001) LENGTH_UNIT() NAMED_UNIT(#9003));\n"
        "#9001=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#9002);\n"
        "#9003=DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);\n#9002="
    )
    path.write_text(re.sub(r"(?=\( LENGTH_UNIT\(\) NAMED_UNIT)", inch, path.read_text()))
    assert volume(path) == pytest.approx(8 * 25.4**3)
    with pytest.raises(eq.InputError, match="carries its own unit"):
        eq.predict(path, WIND, "in")


def test_unsewn_iges_and_an_overlapping_assembly_give_the_clean_force(tmp_path):
    clean = eq.predict(box(1000, 400, 250), WIND, "mm").summary["force"]
    unsewn = export(tmp_path / "a.igs", "occ.addBox(0, -200, -125, 1000, 400, 250); occ.remove([(3, 1)])")
    two = "occ.addBox(0, -200, -125, 700, 400, 250); occ.addBox(400, -200, -125, 600, 400, 250)"
    for path in (unsewn, export(tmp_path / "b.stp", two)):
        assert error(eq.predict(path, WIND).summary["force"], clean) < 0.02


def test_cad_import_can_be_timed_out_and_a_cut_off_file_is_refused(tmp_path):
    with pytest.raises(eq.InputError, match="took more than"):
        run_mesher("cad_surface", "No", time_limit=0.01, path=str(eq.example("bracket")))
    (path := tmp_path / "a.step").write_bytes(eq.example("bracket").read_bytes()[:9000])
    with pytest.raises(eq.InputError, match="could not be read as CAD"):
        eq.read(path)


def test_a_file_cannot_pull_in_one_from_outside_its_folder(tmp_path):
    PART.save(other := tmp_path / "other.vtp")
    (folder := tmp_path / "sent").mkdir()
    pv.MultiBlock([PART]).save(folder / "a.vtm")
    PART.save(folder / "a.vtkhdf")
    assert volume(folder / "a.vtm") == volume(folder / "a.vtkhdf") == volume(other)

    (folder / "a.vtm").write_text(re.sub('file="[^"]*"', f'file="{other}"', (folder / "a.vtm").read_text()))
    (folder / "a.vtkhdf").rename(tmp_path / "other.vtkhdf")
    with h5py.File(folder / "a.vtkhdf", "w") as file:
        file["VTKHDF"] = h5py.ExternalLink(tmp_path / "other.vtkhdf", "VTKHDF")
    (folder / "a.step").write_text(
        eq.example("bracket").read_text().replace("DATA;", "DATA;#9999=DOCUMENT_FILE('../b.step');")
    )
    for name, data in trimesh.exchange.gltf.export_gltf(trimesh.creation.box().scene()).items():
        (folder / "a.gltf" if name.endswith("gltf") else tmp_path / name).write_bytes(
            data.replace(b'"gltf_buffer', b'"../gltf_buffer')
        )
    for name in ("a.vtm", "a.vtkhdf", "a.step", "a.gltf"):
        with pytest.raises(eq.InputError, match=r"its folder|other files|gltf_buffer"):
            eq.read(folder / name)


def test_limits_refuse_before_any_memory_is_spent(tmp_path, monkeypatch):
    header = "ply\nformat binary_little_endian 1.0\nelement vertex 9000000000\nproperty float x\nend_header\n"
    (tmp_path / "a.ply").write_text(header)
    (tmp_path / "a.vtm").write_text("<VTKFile>" + "<Block>" * 9000 + "</Block>" * 9000 + "</VTKFile>")
    (tmp_path / "a.inp").write_text("*NSET,NSET=A,GENERATE\n1,9000000000\n")
    (tmp_path / "a.bdf").write_text("INCLUDE 'a.bdf'\n")
    (tmp_path / "b.bdf").write_text("SET1,1,1,THRU,9000000000\n")
    with (tmp_path / "a.stl").open("wb") as sparse:
        sparse.truncate(limits.MAX_BYTES + 1)
    for path in tmp_path.iterdir():
        with pytest.raises(eq.InputError, match=r"limit|nested"):
            eq.read(path)
    monkeypatch.setattr(limits, "MAX_BYTES", 1 << 20)
    (tmp_path / "a.stl.gz").write_bytes(gzip.compress(bytes(1 << 23)))
    with pytest.raises(eq.InputError, match="limit"):
        eq.read(tmp_path / "a.stl.gz")


@pytest.mark.parametrize(
    ("name", "units", "outcome"),
    [
        ("beams.msh", "m", None),
        ("bracket.iges", None, None),
        ("dataset.vtu", "in", None),
        ("f1_rw_main_plane.stl", "mm", None),
        ("model1_sim1-solution_1.bdf", "mm", None),
        ("notch_stress.vtk", "m", None),
        ("part.step", None, None),
        ("quadratic_sphere_tet.msh", "m", None),
        ("race_car_nose.stp", None, "open surface"),
        ("solid_bending.bdf", "m", None),
    ],
)
def test_every_real_file_opens_and_predicts_or_says_why_not(name, units, outcome):
    part = eq.read(shared("cad") / name)
    if outcome:
        with pytest.raises(eq.InputError, match=outcome):
            eq.predict(part, eq.Wind((25, 25, 25)), units)
    else:
        result = eq.predict(part, eq.Wind((25, 25, 25)), units)
        assert 0.05 < result.summary["drag_coefficient"] < 1.6
        assert np.array_equal(result.mesh.points, part.points)

"""Public sets in the layouts that they are published in: the paper's three, and AhmedML."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from scipy.spatial import KDTree

from ..errors import InputError
from ..files import read_text
from ..formats.read import read

FOAM = {"units": "m", "kinematic": True, "shear_on": "fluid"}
BRACKET_LOADS: dict[str, dict[str, Any]] = {
    "ver": {"force": (0, 0, 35585.77)},
    "hor": {"force": (-37809.9, 0, 0)},
    "dia": {"force": (-28276.2, 0, 31403.9)},
    "tor": {"moment": (0, 0, 564.924)},
}


@dataclass(frozen=True)
class Run:
    """One solved case that has not been opened yet."""

    name: str
    files: tuple[Path, ...]
    row: dict[str, Any] = field(default_factory=dict)  # what a table says of it
    opener: Callable[[], pv.DataSet] | None = None  # where its first file alone is not the result


Layout = tuple[dict[str, Any], list[Run]]  # settings, and cases


def ahmed_body(folder: Path) -> Layout:
    """NVIDIA's `{train,validation,test}/caseN.vtp`, half models with `{split}_info/caseN_info.txt`."""
    runs = []
    for split in ("train", "validation", "test"):
        for path in sorted((folder / split).glob("case*.vtp")):
            if (info := folder / f"{split}_info" / f"{path.stem}_info.txt").is_file():
                row = {
                    key.strip().lower(): value for key, value in re.findall(r"(.+):\s*(\S+)", read_text(info))
                }
                row |= {"wind": (row.get("velocity"), 0, 0), "split": split}
                runs.append(Run(f"{split}/{path.stem}", (path, info), row))
    fields = {
        "pressure": "p",
        "wall_shear_stress": "wallShearStress",
        "k": "k",
        "omega": "omega",
        "nut": "nut",
    }
    return FOAM | {"mirror": "y", "fields": fields, "conditions": {"up": (0, 0, 1)}}, runs


def ahmedml(folder: Path) -> Layout:
    """`run_N/boundary_N.vtp`, or those files in one folder."""
    paths = sorted([*folder.glob("run_*/boundary_*.vtp"), *folder.glob("boundary_*.vtp")])
    # DrivAerML has the same names but other arrays and another wind, which its own settings must give.
    if (
        paths
        and "pMean"
        not in pv.get_reader(paths[0]).point_array_names + pv.get_reader(paths[0]).cell_array_names
    ):
        return {}, [Run(path.stem, (path,)) for path in paths]
    fields = {"pressure": "pMean", "wall_shear_stress": "wallShearStressMean"}
    conditions = {
        "wind": (1, 0, 0),
        "up": (0, 0, 1),
        "ground": 0,
        "density": 1.0,
        "kinematic_viscosity": 3.75e-7,
    }
    return FOAM | {"fields": fields, "conditions": conditions}, [Run(path.stem, (path,)) for path in paths]


def shapenet_car(folder: Path) -> Layout:
    """`data/mesh_N.ply` with `press_N.npy`, `data/N/tri_mesh.ply` with `press.npy`, or the raw `.vtk` files."""
    data = folder / "data" if (folder / "data").is_dir() else folder
    pairs = [
        (p.stem, p, p.with_name(p.stem.replace("mesh", "press") + ".npy"))
        for p in sorted(data.glob("mesh_*.ply"))
    ]
    pairs += [
        (path.parent.name, path, path.with_name("press.npy")) for path in sorted(data.glob("*/tri_mesh.ply"))
    ]
    pairs += [(path.parent.name, path, path) for path in sorted(folder.glob("param*/*/quadpress_smpl.vtk"))]
    pairs = [pair for pair in pairs if pair[2].is_file()]
    splits = ["train"] * (len(pairs) - 150) + ["validation"] * 50 + ["test"] * 100
    rows = [{"split": split} for split in splits] if len(pairs) >= 600 else [{}] * len(pairs)
    runs = [
        Run(name, (a, b), row, partial(_car, a, b)) for (name, a, b), row in zip(pairs, rows, strict=True)
    ]
    return FOAM | {
        "fields": {"pressure": "p"},
        "conditions": {"wind": (0, 0, 20), "up": (0, 1, 0), "ground": 0},
    }, runs


def _car(shape: Path, values: Path) -> pv.DataSet:
    mesh = read(shape)
    try:
        pressure = mesh.active_scalars if values == shape else np.load(values, allow_pickle=False).ravel()
    except (ValueError, EOFError) as error:
        raise InputError(f"{values} is not an array of numbers.") from error
    stray = np.s_[16:112]  # stray points round each car, which the triangle meshes leave out
    mesh.point_data["p"] = _one_each(
        np.delete(pressure, stray) if len(pressure) > mesh.n_points else pressure, mesh, values
    )
    return mesh


def deepjeb(folder: Path) -> Layout:
    """`VolumeMesh/ID.vtk`, `FieldMesh/ID.h5` and `SolverDeck/ID.fem`: four cases for each bracket."""
    runs = []
    for path in sorted((folder / "VolumeMesh").glob("*.vtk")):
        files = path, folder / "FieldMesh" / f"{path.stem}.h5", folder / "SolverDeck" / f"{path.stem}.fem"
        for load, row in BRACKET_LOADS.items():
            runs.append(
                Run(
                    f"{path.stem}/{load}", files, row | {"design": path.stem}, partial(_bracket, *files, load)
                )
            )
    fields = {"displacement": "displacement", "von_mises": "von_mises"}
    return {
        "units": "mm",
        "stress_unit": "MPa",
        "fields": fields,
        "conditions": {"material": "titanium"},
    }, runs


def _bracket(shape: Path, values: Path, deck: Path, load: str) -> pv.DataSet:
    import h5py

    mesh, model = read(shape), read(deck)
    try:
        with h5py.File(values) as file:
            nodal = file["nodal_variables"]
            moved = np.stack([np.ravel(nodal[f"{load}_{axis}_disp(mm)"]) for axis in "xyz"], 1)
            stress = np.abs(np.ravel(nodal[f"{load}_stress(MPa)"]))  # it is stored with a sign
        rigid, spread = (model.points[model.point_data[name] > 0] for name in ("RBE2", "RBE3"))
    except (OSError, KeyError) as error:
        raise InputError(f"{values} or {deck} lacks what DeepJEB's files hold: {error}.") from error
    for name, array in (("displacement", moved), ("von_mises", stress)):
        spare = min(max(mesh.n_points - len(array), 0), 5)  # the centres of the bolts and the pin
        mesh.point_data[name] = _one_each(np.concatenate([array, np.zeros_like(array[:spare])]), mesh, values)
    for name, points in (("fixed", rigid), ("loaded", spread)):
        mesh.point_data[name] = KDTree(points).query(mesh.points, distance_upper_bound=1e-2)[0] < 1
    return mesh


def _one_each(values: np.ndarray, mesh: pv.DataSet, path: Path) -> np.ndarray:
    if len(values) != mesh.n_points:
        raise InputError(f"{path} has {len(values)} values for {mesh.n_points} points.")
    return values


LAYOUTS = {"Ahmed body": ahmed_body, "ShapeNet-Car": shapenet_car, "DeepJEB": deepjeb, "AhmedML": ahmedml}

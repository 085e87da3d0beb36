"""The figures of docs/accuracy.md that no model's card holds.

python -m training.checks flows|noise|refinement
python -m training.checks cars|grounded|learning|brackets|bracket_fields DATA_FOLDER
"""

import csv
import sys
import tempfile
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from scipy.spatial.transform import Rotation

import eqgino_surrogate as eq
from eqgino_surrogate.datasets.evaluate import relative_gap
from eqgino_surrogate.datasets.folder import scan
from eqgino_surrogate.datasets.published import BRACKET_LOADS
from eqgino_surrogate.datasets.solved import open_run
from eqgino_surrogate.geometry.part import make_part
from eqgino_surrogate.geometry.surface import Surface
from eqgino_surrogate.geometry.transfer import Transfer
from eqgino_surrogate.prediction import respond
from eqgino_surrogate.solvers import openfoam

from . import archive


def flows(model: str = "airflow") -> None:
    """A model on the fine flows of the families kept out of training, worst first."""
    rows: list[Any] = []
    for path in sorted(archive.FOLDER.glob("*-fine-*.npz")):
        problem, notes, points, normals, truth = archive.unpack(path)
        if notes["family"] in archive.HELD_OUT:
            _, response, judgement, doubts = respond(pv.PolyData(), problem, model, None, True, None)
            even = slice(-archive.EDGE_PROBES)
            sides = [
                {name: values[even, 0] for name, values in side.items()}
                for side in (response.field(points, normals), truth)
            ]
            forces = [(side["wall_shear_stress"] - side["pressure"] * normals[even]).sum(0) for side in sides]
            gaps = [relative_gap(*(side[name] for side in sides)) for name in truth]
            drag = abs(forces[0][0] / forces[1][0] - 1)
            rows.append(
                (
                    *gaps,
                    relative_gap(*forces),
                    drag,
                    judgement.error,
                    bool(doubts),
                    path.stem,
                    notes["family"],
                )
            )
    print("pressure, shear, force, drag, the bound, refused")
    for row in sorted(rows, reverse=True):
        print(*np.round(row[:5], 3), *row[5:])
    for kind in ("wind", "ground", ""):
        table = np.array([row[:6] for row in rows if row[6].startswith(kind)])
        print(
            f"{kind or 'all'}, {len(table)} cases: mean pressure and shear {table[:, :2].mean(0).round(3)}, median force "
            f"and drag {np.median(table[:, 2:4], axis=0).round(3)}, bound held {np.mean(table[:, 0] <= table[:, 4]):.0%}"
        )


def noise() -> None:
    """Solve stored flows again on a grid rolled by 30 degrees. Each solution holds half of the squared gap."""
    roll, gaps = Rotation.from_euler("x", 30, degrees=True).as_matrix(), []
    for path in sorted(archive.FOLDER.glob("wind-standard-*.npz"))[200:240:3]:
        problem, _, points, normals, fields = archive.unpack(path)
        frame, even = problem.frame, slice(-archive.EDGE_PROBES)
        body = Surface(frame.to_local(problem.surface.points) @ roll / 2, problem.surface.triangles)
        try:
            wall = openfoam.solve_flow(body.mesh(), problem.reynolds, openfoam.FIDELITIES["standard"])
        except eq.SolverError:
            continue
        again = Transfer(make_part(wall).skin, {"p": wall["pressure"]})
        values = again(frame.to_local(points[even]) @ roll / 2, normals[even] @ frame.axes.T @ roll)
        gaps.append(relative_gap(values["p"], fields["pressure"][even, 0, 0]))
    print(
        f"Noise in the pressure of one standard solution: {np.mean(gaps) / 2**0.5:.3f} ({len(gaps)} bodies)"
    )


def refinement() -> None:
    """The solver's two levels and the prediction, on a cube and on the van."""
    cases = {"cube": (pv.Cube(), (20, 0, 0)), "van": (eq.example("van"), (29, 7.8, 0))}
    for name, (body, velocity) in cases.items():
        results = {level: eq.solve(body, eq.Wind(velocity), "m", level) for level in ("fine", "standard")}
        for level, result in (results | {"predicted": eq.predict(body, eq.Wind(velocity), "m")}).items():
            gap, summary = (
                relative_gap(result.surface["pressure"], results["fine"].surface["pressure"]),
                result.summary,
            )
            print(
                f"{name}, {level}: Cd {summary['drag_coefficient']:.3f}, {gap:.3f} from fine, {summary.get('solver')}"
            )


def cars(data: str) -> None:
    """The bundled model on real cars."""
    evaluation = eq.evaluate(Path(data, "cars_any_wind"), units="m")
    print(
        evaluation,
        [(case.run.name, case.errors) for case in evaluation.cases if case.errors["pressure"] > 0.5],
    )


def grounded(data: str) -> None:
    """The bundled model on the sets over a ground, and our own solver on the first case of each."""
    for name in ("ahmedml", "shapenet_car"):
        print(name, eq.evaluate(Path(data, name)))
        found = scan(Path(data, name))
        case = open_run(found.runs[0], found.settings)
        ours, solved = (
            method(case.mesh, case.condition, "m").mesh
            for method in (eq.predict, partial(eq.solve, fidelity="fine"))
        )
        sides = {
            "predicted": ours["pressure"],
            "solved": solved["pressure"],
            "published": case.arrays["pressure"][:, 0],
        }
        for a, b in combinations(sides, 2):
            print(f"{found.runs[0].name}, {a} from {b}: {relative_gap(sides[a], sides[b]):.3f}")


def learning(data: str) -> None:
    """Train on the first cars, from nothing or from the bundled model, and test on the last 20."""
    files = sorted(Path(data, "cars_any_wind").absolute().glob("*.vtp"))
    for count, start, epochs in ((70, None, 80), (40, None, 80), (10, "airflow", 50)):
        with tempfile.TemporaryDirectory() as folder:
            rows = [(file, "train") for file in files[:count]] + [(file, "test") for file in files[-20:]]
            (runs := Path(folder, "runs")).mkdir()
            for file, _ in rows:
                (runs / file.name).symlink_to(file)
            (runs / "conditions.csv").write_text(
                "case,split\n" + "".join(f"{f.name},{side}\n" for f, side in rows)
            )
            card = eq.train(runs, model := Path(folder, "m.safetensors"), "m", epochs, start_from=start)
            for file in files[:count]:
                (runs / file.name).unlink()
            (runs / "conditions.csv").unlink()
            errors = eq.evaluate(runs, model, "m").summary["errors"]
            print(
                f"{count} cars from {start or 'nothing'}: {errors}, {card and card.training['minutes']} min",
                flush=True,
            )


def brackets(data: str) -> None:
    """Peak displacements over SimJEB's published ones, under its four loads."""
    ratios = {}
    with Path(data, "brackets/peaks.csv").open() as file:
        for row in csv.DictReader(file):
            part = eq.read(Path(data, f"brackets/{row['id']}.vtp"), "mm")
            results = {
                name: eq.predict(part, _load(name), extrapolate=True).summary for name in BRACKET_LOADS
            }
            found = [
                result["max_displacement"] / float(row[f"max_{name}_magdisp"])
                for name, result in results.items()
            ]
            print(row["id"], np.round(found, 3), "refused" * results["ver"]["extrapolated"])
            ratios[row["id"]] = found
    misses = np.abs(np.array(list(ratios.values())) - 1)
    print(f"Median miss {np.median(misses):.1%}; by load {np.median(misses, axis=0).round(3)}")


def bracket_fields(data: str) -> None:
    """Whole fields against CalculiX, and the stated bounds, under the diagonal load."""
    with Path(data, "brackets/peaks.csv").open() as file:
        published = {row["id"]: float(row["max_dia_magdisp"]) for row in csv.DictReader(file)}
    print(
        "bracket, displacement, its bound, von Mises, peak over the solver's, solver's over published, refused"
    )
    for name, peak in published.items():
        part = eq.read(Path(data, f"brackets/{name}.vtp"), "mm")
        try:
            ours, truth = eq.predict(part, _load("dia"), extrapolate=True), eq.solve(part, _load("dia"))
        except (eq.SolverError, eq.InputError) as failure:
            print(name, failure)
            continue
        moved, stress = (
            relative_gap(ours.mesh[field], truth.mesh[field]) for field in ("displacement", "von_mises")
        )
        solved = truth.summary["max_displacement"]
        row = (
            moved,
            ours.summary["expected_error"],
            stress,
            ours.summary["max_displacement"] / solved,
            solved / peak,
        )
        print(name, *np.round(row, 3), ours.summary["extrapolated"], flush=True)


def _load(name: str) -> eq.Load:
    return eq.Load("fixed", "loaded", material="titanium", **BRACKET_LOADS[name])


if __name__ == "__main__":
    CHECKS = {
        check.__name__: check
        for check in (flows, noise, refinement, cars, grounded, learning, brackets, bracket_fields)
    }
    CHECKS[sys.argv[1]](*sys.argv[2:])

"""A part under a load: its scales, its solver and its peaks."""

import math
from collections.abc import Hashable
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from ..errors import InputError
from ..geometry.frame import Frame, frame_along, own_frame
from ..geometry.gaps import has_deep_slit
from ..geometry.part import Part, make_part
from ..geometry.quadrature import DENSE, merge
from ..geometry.surface import Surface, lengths
from ..geometry.transfer import Transfer
from ..learning.sample import Sheet
from ..network import Config
from ..problem import FINE, Arrow, Describe, Fields, Problem, Response, Solution, sheet_of
from ..solvers import calculix
from ..values import figure
from . import first_guess
from .condition import Load
from .elasticity import DEVIATOR, unit_loads, von_mises
from .features import GuessedFeatures, PlainFeatures, Setting
from .zone import Zone, zones

LARGE_DEFLECTION = 0.05  # of the part's diameter
MAX_SLIT_SHARE = 0.03


class LoadProblem(Problem):
    """Fields are learned for a radius and a modulus of 1, under three unit forces and three unit moments."""

    physics = "load"
    bundled_model = "stress"
    shown = "von_mises"

    def __init__(self, mesh: pv.DataSet, part: Part, unit: str, load: Load) -> None:
        super().__init__(part, unit)
        self.load = load
        self.material = load.solid
        self.fixed, self.loaded = self.zones = zones(mesh, part, load.fixed, load.loaded)
        self.radius = self.surface.radius * self.metres
        self.wrench = np.r_[load.force, np.divide(load.moment, self.radius)]  # in N
        self.cases = np.eye(6)

    def alone(self) -> "LoadProblem":
        problem = copy(self)
        problem.cases = self.wrench[:, None] / np.linalg.norm(self.wrench)
        return problem

    @property
    def surface(self) -> Surface:
        return self.part.solid

    @cached_property
    def frame(self) -> Frame:
        surface, direction = self.surface, self.loaded.centre - self.fixed.centre
        if np.linalg.norm(direction) < 0.0321 * surface.radius:  # held all round the load
            return own_frame(surface)
        return frame_along(surface, direction)

    @property
    def key(self) -> Hashable:
        return self.fixed, self.loaded, self.material.poissons_ratio, self.cases.tobytes()

    @property
    def similarity(self) -> dict[str, float]:
        return {"Poisson's ratio": self.material.poissons_ratio}

    @property
    def active(self) -> NDArray:
        return self.part.in_cells

    def doubts(self) -> list[str]:
        return []

    def limits(self) -> list[str]:
        share = self.numbers["share of the surface in narrow gaps"]
        if share > MAX_SLIT_SHARE or (
            share and has_deep_slit(self.surface, self.even, self.gaps, self.frame)
        ):
            return ["the part has a slit narrower than 1% of its size, which the model would take as closed"]
        return []

    @property
    def mix(self) -> NDArray:
        return self.wrench @ self.cases / np.linalg.norm(self.wrench)

    def doubt_unit(self, main: NDArray, weights: NDArray) -> float:
        return float(np.sqrt(weights @ np.square(main).reshape(len(main), -1).sum(1) / weights.sum()))

    def describe(self, config: Config, frame: Frame, sheet: Sheet) -> Describe:
        fixed, loaded = (zone.patches.in_frame(frame) for zone in (self.fixed, self.loaded))
        fixed, loaded = (merge(one, FINE / 3) if len(one.areas) > DENSE else one for one in (fixed, loaded))
        ratio, device = self.material.poissons_ratio, sheet.points.device
        setting = Setting(
            sheet, sheet_of(fixed, device), sheet_of(loaded, device), ratio, frame.axes, self.cases
        )
        if not config.first_guess:
            return PlainFeatures(config, setting)
        points = frame.to_local(self.surface.points)
        guess = first_guess.solve(points, self.surface.triangles, self.patches, fixed, loaded, ratio)
        return GuessedFeatures(setting, guess, sheet_of(merge(self.patches, 0.0577), device))

    def solve(self, fidelity: str) -> Solution:
        points, cells = calculix.fill(self.surface, self.part.cad_file, fidelity)
        faces = calculix.outer_faces(cells)
        facets = Surface(points, faces[:, :3])
        held, pushed = (self._faces_in(zone, points, faces, facets) for zone in (self.fixed, self.loaded))
        # A quadratic triangle takes an even traction at the middles of its sides alone.
        areas = np.bincount(faces[pushed, 3:].ravel(), np.repeat(facets.areas[pushed], 3), len(points))
        local = (points - self.surface.centre) / self.surface.radius
        forces = self.cases[:, 0] @ unit_loads(local, areas)
        nodes = {
            name: np.isin(np.arange(len(points)), faces[rows])
            for name, rows in (("fixed", held), ("loaded", pushed))
        }
        mesh = calculix.solve_statics(local, cells, nodes["fixed"], forces, self.material.poissons_ratio)
        mesh.points = points
        values = {
            name: np.asarray(mesh.point_data[name], np.float32)[:, None]
            for name in ("displacement", "stress")
        }
        on_skin = Transfer(make_part(mesh, "The solver's mesh").skin, values)

        def field(points: NDArray, normals: NDArray) -> Fields:
            fields, inside = on_skin(points, normals), np.flatnonzero(~normals.any(1))
            if len(inside):
                probed = pv.PolyData(points[inside]).sample(mesh)
                found = np.asarray(probed["vtkValidPointMask"]) > 0
                for name, array in fields.items():
                    array[inside[found], 0] = probed[name][found]
            return fields

        own = pv.UnstructuredGrid(mesh.cells, mesh.celltypes, points)
        for name, mask in nodes.items():
            own.point_data[name] = mask.astype(np.uint8)
        return Solution(field, {"name": "CalculiX", "nodes": len(points)}, (own, values))

    def scales(self) -> dict[str, float]:
        stress = float(np.linalg.norm(self.wrench)) / self.radius**2
        return {"displacement": stress / self.material.youngs_modulus * self.surface.radius, "stress": stress}

    def constrain(self, fields: Fields) -> None:
        fields["displacement"][self.fixed.points] = 0

    def derived(self, arrays: dict[str, NDArray]) -> dict[str, NDArray]:
        return {"von_mises": von_mises(arrays["stress"])} if "stress" in arrays else {}

    def summary(
        self, arrays: dict[str, NDArray], spread: dict[str, NDArray], response: Response
    ) -> dict[str, Any]:
        figures: dict[str, Any] = {"force": self.load.force, "moment": self.load.moment}
        figures["moment_centre"], warnings, strength = self.loaded.centre, [], self.material.yield_strength
        for name in sorted({"displacement", "von_mises"} & arrays.keys()):
            values = np.concatenate(
                [lengths(a[name]) if a[name].ndim > 1 else a[name] for a in (arrays, spread)]
            )
            place = self.place(values.argmax(), response.over_surface[0])
            figures |= {f"max_{name}": values.max(), f"max_{name}_at": place}
        if strength and (peak := figures.get("max_von_mises")):
            figures["safety_factor"] = strength / peak
            if peak > strength:
                warnings.append(
                    f"the peak stress, {figure(peak / 1e6)} MPa, is past yield ({figure(strength / 1e6)} MPa), "
                    "where linear theory ends"
                )
        if (share := figures.get("max_displacement", 0) / (2 * self.surface.radius)) > LARGE_DEFLECTION:
            warnings.append(f"the deflection is {share:.0%} of the part's size, too large for linear theory")
        if self.cases.shape[1] == 6 and "von_mises" in arrays:
            direction, stress = response.remember(_worst_force)
            figures["worst_force_direction"] = direction
            figures["worst_force_von_mises"] = stress * np.linalg.norm(self.load.force) / self.radius**2
        return figures | {"warnings": warnings}

    def headline(self, summary: dict[str, Any]) -> str:
        shown = (
            ("Peak stress", "max_von_mises", 1e-6, "MPa"),
            ("Deflection", "max_displacement", 1, self.unit),
        )
        parts = [
            f"{title} {figure(summary[key] * scale)} {unit}"
            for title, key, scale, unit in shown
            if key in summary
        ]
        parts += [f"Safety factor {figure(summary['safety_factor'])}"] if "safety_factor" in summary else []
        return "     ".join(parts)

    def conditions(self) -> dict[str, Any]:
        return {
            "load_force": self.load.force,
            "load_moment": self.load.moment,
            "youngs_modulus": [self.material.youngs_modulus],
            "poissons_ratio": [self.material.poissons_ratio],
        }

    def arrow(self) -> Arrow:
        given = (("Force", self.load.force, "N"), ("Moment", self.load.moment, "N m"))
        parts = [
            (name, np.array(vector), math.hypot(*vector), unit) for name, vector, unit in given if any(vector)
        ]
        label = ", ".join(f"{name} {figure(size)} {unit}" for name, _, size, unit in parts)
        return Arrow(parts[0][1] / parts[0][2], label, self.loaded.centre)

    def _faces_in(self, zone: Zone, points: NDArray, faces: NDArray, facets: Surface) -> NDArray:
        """The solver's faces in a zone, judged at their middles moved onto the part's own triangles."""
        triangles, weights = self.part.locate(points[faces[:, 3:]].mean(1), facets.normals)
        skin = self.part.skin
        middles = np.einsum("nc,nci->ni", weights, skin.points[skin.triangles[triangles]])
        inside = zone.covers(middles, facets.normals)
        if not 0.5 < facets.areas[inside].sum() / zone.patches.areas.sum() < 2:
            raise InputError(
                "A region is too small for the solver's mesh. Widen it, or use a finer fidelity."
            )
        return inside


def _worst_force(response: Response) -> tuple[NDArray, float]:
    """The direction of the unit force that gives the highest von Mises stress anywhere, and that stress.

    At a point the stress squared is a quadratic form in the force, so its top eigenvector is the answer.
    """
    forms = []
    for fields in (response.at_points, response.over_surface[1]):
        deviators = fields["stress"][:, :3].reshape(-1, 6) @ DEVIATOR
        traces = np.square(deviators).reshape(-1, 18).sum(1)
        likely = deviators.reshape(-1, 3, 6)[traces >= traces.max() / 3].astype(float)
        forms.append(likely @ likely.swapaxes(1, 2))
    values, vectors = np.linalg.eigh(np.concatenate(forms))
    worst = values[:, 2].argmax()
    direction = vectors[worst, :, 2]
    return direction * np.sign(direction[np.abs(direction).argmax()]), float(np.sqrt(values[worst, 2]))

"""A body in the wind: its scales, its solver and its forces."""

import math
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.frame import Frame, frame_along
from ..geometry.part import Part
from ..geometry.quadrature import unit
from ..geometry.rays import projected_area
from ..geometry.skin import skin
from ..geometry.surface import Surface
from ..geometry.transfer import Transfer
from ..learning.sample import Sheet
from ..learning.task import NEARNESS
from ..network import Config
from ..problem import Arrow, Describe, Fields, Problem, Response, Solution, tensor
from ..solvers.openfoam import FIDELITIES, Mesh, solve_flow
from ..values import figure
from .condition import Wind
from .features import WindFeatures
from .ground import SOLE, Ground

SPEED_OF_SOUND = 340.0
MAX_MACH = 0.3
MAX_GAS_DENSITY = 100.0
FAR_GROUND = 4.0  # times the body's size: a clearance that was most likely meant in millimetres


class WindProblem(Problem):
    """Both fields are learned as shares of the dynamic pressure."""

    physics = "wind"
    bundled_model = "airflow"
    shown = "pressure"

    def __init__(self, part: Part, unit: str, wind: Wind) -> None:
        super().__init__(part, unit)
        self.wind = wind
        self.direction = np.array(wind.velocity) / wind.speed
        self.length = 2 * self.surface.radius * self.metres
        self.reynolds = wind.speed * self.length / wind.kinematic_viscosity

    @property
    def surface(self) -> Surface:
        return self.part.outside

    @cached_property
    def frame(self) -> Frame:
        if self.wind.clearance is None or self.up is None:
            return frame_along(self.surface, self.direction)
        side = unit(np.cross([self.up], self.direction))[0]
        axes = np.array([np.cross(side, self.up), side, self.up])
        return Frame(self.surface.centre, self.surface.radius, axes)

    @cached_property
    def ground(self) -> Ground | None:
        """The ground, in the frame, whose z is up."""
        if self.wind.clearance is None:
            return None
        surface = self.surface
        lowest = (surface.points @ self.up)[surface.point_areas > 0].min() - surface.centre @ self.up
        return Ground.under(float(lowest / surface.radius), 2 * self.wind.clearance / self.length)

    @property
    def floor(self) -> float | None:
        return self.ground.level if self.ground else None

    @property
    def key(self) -> Hashable:
        return *self.direction, self.reynolds, self.wind.up, self.ground

    @property
    def similarity(self) -> dict[str, float]:
        near = {} if self.ground is None else {NEARNESS: math.exp(-self.ground.gap)}
        return {"Reynolds number": self.reynolds} | near

    def doubts(self) -> list[str]:
        mach = self.wind.speed / SPEED_OF_SOUND
        if mach > MAX_MACH and self.wind.density < MAX_GAS_DENSITY:
            return [f"the Mach number is about {mach:.2g}, and air is incompressible only below {MAX_MACH}"]
        return []

    def describe(self, config: Config, frame: Frame, sheet: Sheet) -> Describe:
        axes = tensor(frame.axes, sheet.points.device)
        direction = tensor(frame.axes @ self.direction, axes.device)
        return WindFeatures(config, sheet, direction, self.reynolds, axes, self.ground)

    def solve(self, fidelity: str) -> Solution:
        return self.solve_on(FIDELITIES[fidelity])

    def solve_on(self, mesh: Mesh) -> Solution:
        """Run OpenFOAM on a mesh of any fineness."""
        frame, ground = self.frame, self.ground
        body = Surface(frame.to_local(self.surface.points) / 2, self.surface.triangles)
        # A standing body is sunk a little: faces that lie in the tunnel's floor cannot be meshed.
        floor = -np.inf if ground is None else (ground.level + SOLE * (ground.gap == 0)) / 2
        wall = solve_flow(body.mesh().remove_unused_points(), self.reynolds, mesh, floor)
        values = {
            "pressure": wall.point_data["pressure"][:, None, None],
            "wall_shear_stress": (wall.point_data["wall_shear_stress"] @ frame.axes)[:, None],
        }
        # OpenFOAM's faces look into the body.
        on_wall = Transfer(Surface(frame.to_world(2.0 * wall.points), skin(wall)[0][:, ::-1]), values)

        def field(points: NDArray, normals: NDArray) -> Fields:
            fields = on_wall(points, normals)
            for values in fields.values() if ground else ():
                values *= ground.aired(frame.to_local(points)[:, 2], normals @ self.up)[:, None, None]  # type: ignore[union-attr]
            return fields

        record = {name: wall.field_data[name].item() for name in ("cells", "iterations", "drift")}
        return Solution(field, {"name": "OpenFOAM", **record})

    @property
    def up(self) -> NDArray | None:
        return None if self.wind.up is None else np.divide(self.wind.up, np.linalg.norm(self.wind.up))

    def scales(self) -> dict[str, float]:
        speed, length = self.wind.speed, self.length
        turbulence = {
            "k": speed**2,
            "omega": speed / length,
            "nut": speed * length,
            "epsilon": speed**3 / length,
        }
        return {"pressure": self.wind.dynamic_pressure, "velocity": speed, **turbulence}

    def derived(self, arrays: dict[str, NDArray]) -> dict[str, NDArray]:
        return (
            {"pressure_coefficient": arrays["pressure"] / self.wind.dynamic_pressure}
            if "pressure" in arrays
            else {}
        )

    def summary(
        self, arrays: dict[str, NDArray], spread: dict[str, NDArray], response: Response
    ) -> dict[str, Any]:
        patches, dynamic = response.over_surface[0], self.wind.dynamic_pressure
        flow = {
            "dynamic_pressure": dynamic,
            "reynolds_number": self.reynolds,
            "reference_length": self.length,
        }
        if "pressure" not in spread:
            return flow
        areas = patches.areas[:, None] * self.metres**2
        friction = spread.get("wall_shear_stress", np.zeros(3)) * areas
        pulls = friction - spread["pressure"][:, None] * patches.normals * areas
        force, centre = pulls.sum(0), self.frame.centre
        shadow = projected_area(self.surface, self.frame.axes, self.part.closed) * self.metres**2
        peaks: dict[str, Any] = {}
        if arrays:
            pressures = np.r_[arrays["pressure"], spread["pressure"]]
            for name, row in (("min_pressure", pressures.argmin()), ("max_pressure", pressures.argmax())):
                peaks |= {name: pressures[row], f"{name}_at": self.place(row, patches)}
        summary = {
            "force": force,
            "friction_force": friction.sum(0),
            "moment": np.cross((patches.points - centre) * self.metres, pulls).sum(0),
            "moment_centre": centre,
            "drag": force @ self.direction,
            "drag_coefficient": force @ self.direction / (dynamic * shadow),
            "projected_area": shadow,
            **peaks,
            **flow,
            "warnings": [],
        }
        if "wall_shear_stress" not in spread:
            del summary["friction_force"]
            summary["warnings"].append(
                "the model knows no wall shear, so the force is that of pressure alone"
            )
        if (clearance := self.wind.clearance or 0) > FAR_GROUND * self.length:
            summary["warnings"].append(
                f"the ground is {figure(clearance)} m below, too far to matter; a clearance is in metres"
            )
        if self.wind.up is not None:
            side = np.cross(self.wind.up, self.direction)
            side /= np.linalg.norm(side)
            lift = force @ np.cross(self.direction, side)
            summary |= {
                "lift": lift,
                "lift_coefficient": lift / (dynamic * shadow),
                "side_force": force @ side,
            }
        return summary

    def headline(self, summary: dict[str, Any]) -> str:
        parts = [f"{name.title()} {figure(summary[name])} N" for name in ("drag", "lift") if name in summary]
        return "     ".join([*parts, f"Cd {summary['drag_coefficient']:.2f}"]) if parts else ""

    def conditions(self) -> dict[str, Any]:
        wind = self.wind
        fluid = {"density": [wind.density], "kinematic_viscosity": [wind.kinematic_viscosity]}
        return (
            {"wind": wind.velocity, **fluid}
            | ({} if wind.up is None else {"up": wind.up})
            | ({} if wind.clearance is None else {"clearance": [wind.clearance]})
        )

    def arrow(self) -> Arrow:
        clearance = self.wind.clearance
        where = (
            ""
            if clearance is None
            else f", {clearance:.3g} m over the ground"
            if clearance
            else ", on the ground"
        )
        return Arrow(self.direction, f"Wind {self.wind.speed:.3g} m/s{where}")

"""A body in the wind: its scales, its solver and its forces."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pyvista as pv
from numpy.typing import NDArray

from ..geometry.frame import Frame, frame_along
from ..geometry.part import Part, make_part
from ..geometry.rays import projected_area
from ..geometry.surface import Surface
from ..geometry.transfer import Transfer
from ..learning.sample import Sheet
from ..network import Config
from ..problem import Arrow, Describe, Fields, Problem, Response, Solution, tensor
from ..solvers.openfoam import FIDELITIES, solve_flow
from ..values import figure
from .condition import Wind
from .features import WindFeatures

SPEED_OF_SOUND = 340.0
MAX_MACH = 0.3
MAX_GAS_DENSITY = 100.0


class WindProblem(Problem):
    """Both fields are learned as shares of the dynamic pressure."""

    physics = "wind"
    bundled_model = "airflow"
    field_units: ClassVar[dict[str, str]] = {"pressure": "Pa", "wall_shear_stress": "Pa"}
    shown = "pressure"

    def __init__(self, part: Part, unit: str, wind: Wind) -> None:
        super().__init__(part, unit)
        self.wind = wind
        self.direction = np.array(wind.velocity) / wind.speed
        self.length = 2 * self.surface.radius * self.metres
        self.reynolds = wind.speed * self.length / wind.kinematic_viscosity

    @classmethod
    def from_result(cls, mesh: pv.DataSet, part: Part, unit: str) -> tuple[Problem, Fields]:
        data = mesh.field_data
        fluid = {name: data[name][0] for name in ("density", "kinematic_viscosity") if name in data}
        problem = cls(part, unit, Wind(np.ravel(data["wind"]).tolist(), **fluid))
        sizes, scale = {"pressure": 1, "wall_shear_stress": 3}, problem.wind.dynamic_pressure
        return problem, {name: problem.point_field(mesh, name, size) / scale for name, size in sizes.items()}

    @property
    def surface(self) -> Surface:
        return self.part.outside

    @cached_property
    def frame(self) -> Frame:
        return frame_along(self.surface, self.direction)

    @property
    def key(self) -> Hashable:
        return self.physics, *self.direction, self.reynolds

    @property
    def numbers(self) -> dict[str, float]:
        return {"Reynolds number": self.reynolds}

    def doubts(self) -> list[str]:
        mach = self.wind.speed / SPEED_OF_SOUND
        if mach > MAX_MACH and self.wind.density < MAX_GAS_DENSITY:
            return [f"the Mach number is about {mach:.2g}, and air is incompressible only below {MAX_MACH}"]
        return []

    def describe(self, config: Config, frame: Frame, sheet: Sheet) -> Describe:
        axes = tensor(frame.axes, sheet.points.device)
        direction = tensor(frame.axes @ self.direction, axes.device)
        return WindFeatures(config, sheet, direction, self.reynolds, axes)

    def solve(self, fidelity: str) -> Solution:
        frame = self.frame
        body = Surface(frame.to_local(self.surface.points) / 2, self.surface.triangles)
        wall = solve_flow(body.mesh().remove_unused_points(), self.reynolds, FIDELITIES[fidelity])
        wall.points = frame.to_world(2.0 * wall.points)
        values = {
            "pressure": wall.point_data["pressure"][:, None, None],
            "wall_shear_stress": (wall.point_data["wall_shear_stress"] @ frame.axes)[:, None],
        }
        record = {name: wall.field_data[name].item() for name in ("cells", "iterations", "drift")}
        return Solution(
            Transfer(make_part(wall, "The solver's wall").skin, values), {"name": "OpenFOAM", **record}
        )

    def arrays(self, fields: Fields) -> dict[str, NDArray]:
        coefficient = fields["pressure"][:, 0, 0]
        return {
            "pressure": self.wind.dynamic_pressure * coefficient,
            "pressure_coefficient": coefficient.copy(),
            "wall_shear_stress": self.wind.dynamic_pressure * fields["wall_shear_stress"][:, 0],
        }

    def summary(self, arrays: dict[str, NDArray], response: Response) -> dict[str, Any]:
        patches, fields = response.over_surface
        spread, dynamic = self.arrays(fields), self.wind.dynamic_pressure
        areas = patches.areas[:, None] * self.metres**2
        friction = spread["wall_shear_stress"] * areas
        pulls = friction - spread["pressure"][:, None] * patches.normals * areas
        force, centre = pulls.sum(0), self.frame.centre
        shadow = projected_area(self.surface, self.frame.axes) * self.metres**2
        pressures = np.r_[spread["pressure"], arrays["pressure"][self.active]]
        summary = {
            "force": force,
            "friction_force": friction.sum(0),
            "moment": np.cross((patches.points - centre) * self.metres, pulls).sum(0),
            "moment_centre": centre,
            "drag": force @ self.direction,
            "drag_coefficient": force @ self.direction / (dynamic * shadow),
            "projected_area": shadow,
            "min_pressure": pressures.min(),
            "max_pressure": pressures.max(),
            "dynamic_pressure": dynamic,
            "reynolds_number": self.reynolds,
            "reference_length": self.length,
        }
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
        parts = [
            f"{name} {figure(summary[name.lower()])} N"
            for name in ("Drag", "Lift")
            if name.lower() in summary
        ]
        return "     ".join([*parts, f"Cd {summary['drag_coefficient']:.2f}"])

    def conditions(self) -> dict[str, Any]:
        wind = self.wind
        return {
            "wind": wind.velocity,
            "density": [wind.density],
            "kinematic_viscosity": [wind.kinematic_viscosity],
        }

    def arrow(self) -> tuple[Arrow, NDArray | None]:
        up = None if self.wind.up is None else np.array(self.wind.up)
        return Arrow(self.direction, f"Wind {self.wind.speed:.3g} m/s"), up

"""What the widgets hold, and the case that it makes."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

import eqgino_surrogate as eq

FLUIDS = {"Air": (1.225, 1.5e-5), "Water": (998.0, 1.0e-6)}
BUNDLED, CUSTOM = "Bundled", "Custom"

# Changing any of these asks a new question.
QUESTION: dict[str, Any] = {
    "physics": "wind",
    "yaw": 15,
    "pitch": 0,
    "speed": 30,
    "fluid": "Air",
    "density": 1.225,
    "viscosity": 1.5e-5,
    "ground": False,
    "clearance": 0,
    "force": 1000,
    "moment": [0, 0, 0],
    "material": "steel",
    "modulus": 210,  # GPa
    "poisson": 0.3,
    "strength": 235,  # MPa
    "turn": [0, 0, 0],  # degrees about x, y and z
    "model": BUNDLED,
    "parameters": "",
    "extrapolate": False,
}
# Changing these only draws the answer anew.
LOOK: dict[str, Any] = {
    "field": "pressure",
    "colours": "turbo",
    "locked": False,
    "limits": [0, 1],
    "warp": 0,
    "shear": "none",
    "peaks": True,
}


@dataclass(eq=False)
class Design:
    """An open part."""

    name: str
    path: Path
    mesh: Any
    unit: str
    own_unit: bool
    picks: list[tuple[str, str]] = field(default_factory=list)  # "fixed" or "loaded", and a region

    @classmethod
    def open(cls, path: Path, name: str, units: str | None = None) -> "Design":
        """Read and check a part. Where it states no unit, the likelier of m and mm is offered."""
        try:
            mesh = eq.read(path)
            eq.surface_of(mesh)
        except eq.InputError as error:
            raise eq.InputError(str(error).replace(str(path), name).replace("The mesh", name)) from error
        own = str(mesh.field_data["length_unit"][0]) if "length_unit" in mesh.field_data else None
        design = cls(name, path, mesh, own or units or ("mm" if mesh.length > 25 else "m"), own is not None)
        design.picks = [(role, role) for role in ("fixed", "loaded") if role in mesh.array_names]
        return design

    def region(self, role: str) -> list[str]:
        """The pieces that are picked for a role."""
        return [piece for picked, piece in self.picks if picked == role]

    def row(self) -> dict[str, Any]:
        """What the page shows of it."""
        size = " \u00d7 ".join(map(eq.figure, np.ptp(np.reshape(self.mesh.bounds, (3, 2)), axis=1)))
        counts = {role: len(self.region(role)) for role in ("fixed", "loaded")}
        return {
            "name": self.name,
            "size": size,
            "unit": self.unit,
            "own": self.own_unit,
            "points": f"{self.mesh.n_points:,}",
            **counts,
        }


def direction(yaw: Any, pitch: Any) -> NDArray:
    """The unit vector of two angles in degrees: yaw from +x towards +y, pitch up towards +z."""
    a, b = (math.radians(eq.number(angle, "angle")) for angle in (yaw, pitch))
    return np.round([math.cos(a) * math.cos(b), math.sin(a) * math.cos(b), math.sin(b)], 15) + 0.0


def over_ground(values: dict[str, Any]) -> bool:
    """Whether there is a ground, which keeps the wind level."""
    return values["physics"] == "wind" and bool(values["ground"])


def heading(values: dict[str, Any]) -> NDArray:
    """The wind's or the force's direction in the view."""
    return direction(values["yaw"], 0 if over_ground(values) else values["pitch"])


def angles(vector: Any) -> tuple[float, float, float]:
    """The yaw, pitch and length of a typed vector."""
    x, y, z = eq.vector(vector, "vector")
    if not (x or y or z):
        raise eq.InputError("The vector is zero.")
    return math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y))), math.hypot(x, y, z)


def attitude(values: dict[str, Any]) -> NDArray:
    """The matrix that turns the part from its file's axes into the view's."""
    return Rotation.from_euler("xyz", eq.vector(values["turn"], "turn"), degrees=True).as_matrix()


def case_of(values: dict[str, Any], design: Design, models: dict[str, Path]) -> Any:
    """The case, in the file's own axes; None while a load lacks a region."""
    turn, way = attitude(values), heading(values)
    condition: Any
    if values["physics"] == "wind":
        density, viscosity = FLUIDS.get(values["fluid"], (values["density"], values["viscosity"]))
        up = tuple(turn[2]) if abs(way[2]) < 0.999 else None
        velocity, clearance = eq.number(values["speed"], "speed") * way @ turn, values["clearance"] or 0
        condition = eq.Wind(
            tuple(velocity), density, viscosity, up, clearance if over_ground(values) else None
        )
    elif design.region("fixed") and design.region("loaded"):
        material = values["material"]
        if material == CUSTOM:
            modulus, ratio = (
                eq.number(values["modulus"], "Young's modulus"),
                eq.number(values["poisson"], "Poisson's ratio"),
            )
            material = eq.Material(
                1e9 * modulus, ratio, 1e6 * eq.number(values["strength"] or 0, "yield strength") or None
            )
        force, moment = (
            eq.number(values["force"] or 0, "force") * way,
            np.array(eq.vector([part or 0 for part in values["moment"]], "moment")),
        )
        condition = eq.Load(
            design.region("fixed"),
            design.region("loaded"),
            tuple(force @ turn),
            tuple(moment @ turn),
            material,
        )
    else:
        return None
    model = str(models[values["model"]]) if values["model"] in models else None
    parameters = eq.named_numbers(str(values["parameters"] or "")) if model else {}
    return eq.Case(condition, str(design.path), design.unit, model, parameters, bool(values["extrapolate"]))


def values_of(case: Any) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """The widgets' values and the picks that make a case's condition: the inverse of `case_of`."""
    asked, picks = case.condition, []
    values: dict[str, Any] = {"turn": [0, 0, 0], "extrapolate": case.extrapolate}
    values["parameters"] = "; ".join(f"{name}={value}" for name, value in case.parameters.items())
    if isinstance(asked, eq.Wind):
        if asked.up:
            values["turn"] = (
                Rotation.align_vectors((0, 0, 1), asked.up)[0].as_euler("xyz", degrees=True).tolist()
            )
        fluid = next(
            (name for name in FLUIDS if FLUIDS[name] == (asked.density, asked.kinematic_viscosity)), CUSTOM
        )
        values |= {
            "physics": "wind",
            "fluid": fluid,
            "density": asked.density,
            "viscosity": asked.kinematic_viscosity,
            "ground": asked.clearance is not None,
            "clearance": asked.clearance or 0,
        }
        values["yaw"], values["pitch"], values["speed"] = angles(attitude(values) @ asked.velocity)
    else:
        solid = asked.solid
        material = next((name for name in eq.MATERIALS if eq.MATERIALS[name] == solid), CUSTOM)
        values |= {"physics": "load", "material": material, "moment": list(asked.moment)}
        values |= {"modulus": solid.youngs_modulus / 1e9, "poisson": solid.poissons_ratio}
        values["strength"] = (solid.yield_strength or 0) / 1e6
        values["yaw"], values["pitch"], values["force"] = (
            angles(asked.force) if any(asked.force) else (0, 0, 0)
        )
        picks = [(role, piece) for role in ("fixed", "loaded") for piece in getattr(asked, role)]
    return values, picks


def settings_of(case: Any, device: str | None) -> dict[str, Any]:
    """What `predict` takes besides the open part and the condition."""
    return {name: getattr(case, name) for name in ("units", "model", "extrapolate", "parameters")} | {
        "device": device
    }

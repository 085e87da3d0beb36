"""The commands that give fields: predict and solve."""

import inspect
import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import eqgino_surrogate as eq

from ..files import PICTURE_TYPES, RESULT_TYPES, atomic, existing, writable
from ..values import figure
from . import options as o

SUMMARY_UNITS = {"N": ("force", "drag", "lift"), "N m": ("moment",), "Pa": ("pressure", "von_mises")}


@dataclass(frozen=True)
class Request:
    """The options of both commands."""

    file: o.File
    units: o.Units = None
    wind: o.Velocity = None
    density: o.Density = None
    kinematic_viscosity: o.Viscosity = None
    up: o.Up = None
    output: o.Output = None
    screenshot: o.Screenshot = None
    field: o.Field = None
    as_json: o.Json = False

    def condition(self) -> Any:
        """The wind that the options describe."""
        if self.wind is None:
            raise eq.InputError("Give the wind in m/s, such as --wind 30,5,0.")
        return eq.Wind(self.wind, **self._given("density", "kinematic_viscosity", "up"))  # type: ignore[arg-type]

    def answer(self, method: str, **settings: Any) -> None:
        """Check all that can be checked, compute, and then write every output or none."""
        condition = self.condition()
        path = part_path(self.file)
        output = self.output and writable(self.output, RESULT_TYPES)
        picture = self.screenshot and writable(self.screenshot, PICTURE_TYPES)
        if output and output.exists() and output.samefile(path):
            raise eq.InputError(f"{output} is the input. Give the result another name.")
        result = getattr(eq, method)(path, condition, self.units, **settings)
        with ExitStack() as outputs:
            if picture:
                result.screenshot(outputs.enter_context(atomic(picture)), self.field)
            if output:
                result.save(output)
        print(json.dumps(result.summary, indent=2) if self.as_json else _table(result.summary))

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


def part_path(file: str) -> Path:
    """The file that an argument names."""
    return eq.example(file.removeprefix("example:")) if file.startswith("example:") else existing(file)


def with_request(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `Request` in place of a command's first parameter."""
    shared = inspect.signature(Request).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def run(**options: Any) -> None:
        command(Request(**{name: options.pop(name) for name in shared}), **options)

    run.__signature__ = inspect.Signature([*shared.values(), *own])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*shared.values(), *own)}
    return run


@with_request
def predict(
    request: Request,
    model: Annotated[str | None, Option(help="A model file, in place of the bundled one.")] = None,
    device: o.Device = None,
    extrapolate: Annotated[
        bool, Option("--extrapolate", help="Answer outside the model's range too.")
    ] = False,
) -> None:
    """Predict the fields on a part with a trained model."""
    request.answer("predict", model=model, device=device, extrapolate=extrapolate)


@with_request
def solve(request: Request, fidelity: o.Fidelity = "standard") -> None:
    """Compute the same fields with the real solver."""
    request.answer("solve", fidelity=fidelity)


def _table(summary: dict[str, Any]) -> str:
    from ..picture import trust

    lines = []
    for name, value in summary.items():
        numbers = value if isinstance(value, list) else [value]
        if numbers and isinstance(numbers[0], float) and name != "expected_error":
            unit = next((unit for unit, endings in SUMMARY_UNITS.items() if name.endswith(endings)), "")
            if name.endswith(("centre", "_at", "displacement")):
                unit = summary["length_unit"]
            unit = {"projected_area": "m2", "reference_length": "m"}.get(name, unit)
            lines.append(f"{name.replace('_', ' '):26}{'  '.join(map(figure, numbers))} {unit}".rstrip())
    return "\n".join([*lines, "", trust(summary), *(f"Repaired: {repair}." for repair in summary["repairs"])])

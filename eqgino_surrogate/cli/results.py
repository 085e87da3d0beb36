"""The commands that give fields: predict, solve and sweep; and faces, which names regions for them."""

import inspect
import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import eqgino_surrogate as eq

from ..files import PICTURE_TYPES, RESULT_TYPES, atomic, existing, writable
from ..values import named_numbers
from ..wording import report
from . import options as o


@dataclass(frozen=True)
class Question:
    """The options that describe a wind or a load."""

    units: o.Units = None
    case: o.CaseFile = None
    wind: o.Velocity = None
    density: o.Density = None
    kinematic_viscosity: o.Viscosity = None
    up: o.Up = None
    clearance: o.Clearance = None
    fixed: o.Fixed = None
    loaded: o.Loaded = None
    force: o.Force = None
    moment: o.Moment = None
    material: o.Material = None

    def as_case(self, file: str | None, **settings: Any) -> Any:
        """The case that the options make, over that of a case file if one is named."""
        in_case = file is not None and file.lower().endswith(".json")
        base = eq.Case.load(path) if (path := file if in_case else self.case) else None
        wind = _given(
            velocity=self.wind,
            density=self.density,
            kinematic_viscosity=self.kinematic_viscosity,
            up=self.up,
            clearance=self.clearance,
        )
        load = _given(
            fixed=self.fixed, loaded=self.loaded, force=self.force, moment=self.moment, material=self.material
        )
        kinds = {kind for kind, given in ((eq.Wind, wind), (eq.Load, load)) if given}
        if len(kinds | ({type(base.condition)} if base else set())) > 1:
            raise eq.InputError("The options mix a wind and a load. Give one of them.")
        if not base and "velocity" not in wind and not load.keys() >= {"fixed", "loaded"}:
            raise eq.InputError(
                "Give a wind (--wind 30,5,0) or a load (--fixed REGION --loaded REGION --force 0,0,1000)."
            )
        condition = replace(base.condition, **wind, **load) if base else kinds.pop()(**wind, **load)
        geometry = str(part_path(file)) if file is not None and not in_case else None
        return replace(
            base or eq.Case(condition),
            condition=condition,
            **_given(geometry=geometry, units=self.units, **settings),
        )


@dataclass(frozen=True)
class Outputs:
    """The options that say what to write."""

    output: o.Output = None
    screenshot: o.Screenshot = None
    field: o.Field = None
    save_case: o.SaveCase = None
    as_json: o.Json = False

    def answer(self, case: Any, compute: Callable[[], Any]) -> None:
        """Check all that can be checked, compute, and then write every output or none."""
        if case.geometry is None:
            raise eq.InputError("The case names no part. Give the part's file, and the case with --case.")
        output = self.output and writable(self.output, RESULT_TYPES)
        picture = self.screenshot and writable(self.screenshot, PICTURE_TYPES)
        record = self.save_case and writable(self.save_case, [".json"])
        if output and output.exists() and output.samefile(existing(case.geometry)):
            raise eq.InputError(f"{output} is the input. Give the result another name.")
        result = compute()
        with ExitStack() as outputs:
            if picture:
                result.screenshot(outputs.enter_context(atomic(picture)), self.field)
            if output:
                result.save(output)
            if record:
                case.save(record)
        print(json.dumps(result.summary, indent=2) if self.as_json else report(result.summary))


def part_path(file: str) -> Path:
    """The file that an argument names."""
    return eq.example(file.removeprefix("example:")) if file.startswith("example:") else existing(file)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `Question` and `Outputs` in place of parameters of those types."""
    own = inspect.signature(command).parameters.values()
    groups = {p.name: p.annotation for p in own if p.annotation in (Question, Outputs)}
    flat = [
        q
        for p in own
        for q in (inspect.signature(p.annotation).parameters.values() if p.name in groups else [p])
    ]

    @wraps(command)
    def run(**options: Any) -> None:
        made = {
            name: kind(**{key: options.pop(key) for key in kind.__annotations__})
            for name, kind in groups.items()
        }
        command(**made, **options)

    run.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run


@grouped
def predict(
    file: o.File,
    question: Question,
    outputs: Outputs,
    model: o.Model = None,
    parameter: o.Parameters = None,
    extrapolate: o.Extrapolate = False,
    device: o.Device = None,
) -> None:
    """Predict the fields on a part with a trained model."""
    case = question.as_case(file, **_settings(model, parameter, extrapolate))
    outputs.answer(case, lambda: case.predict(device))


@grouped
def solve(file: o.File, question: Question, outputs: Outputs, fidelity: o.Fidelity = "standard") -> None:
    """Compute the same fields with the real solver."""
    case = question.as_case(file)
    outputs.answer(case, lambda: eq.solve(case.geometry, case.condition, case.units, fidelity))


@grouped
def sweep(
    designs: Annotated[list[str], Argument(help="Parts, or folders of them.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the results and results.csv.")],
    question: Question,
    angles: Annotated[
        str, Option(help="Degrees to turn the wind or load by: 0,15,45 or FIRST:LAST:STEP.")
    ] = "0",
    axis: Annotated[str | None, Option(metavar="X,Y,Z", help="To turn about; up, or z, by default.")] = None,
    pictures: Annotated[bool, Option(help="Draw each result.")] = True,
    fields: Annotated[bool, Option(help="Write each result. The table alone is much quicker.")] = True,
    model: o.Model = None,
    parameter: o.Parameters = None,
    extrapolate: o.Extrapolate = False,
    device: o.Device = None,
) -> None:
    """Predict many directions or designs. A bad file does not stop the rest, and a rerun skips what is done."""
    case = question.as_case(None, **_settings(model, parameter, extrapolate))
    settings = {name: getattr(case, name) for name in ("units", "model", "parameters", "extrapolate")}
    files = [part_path(name) if name.startswith("example:") else Path(name) for name in designs]
    rows = eq.sweep(files, case.condition, output, angles, axis, pictures, device, fields, **settings)
    if failed := sum(bool(row["error"]) for row in rows):
        raise eq.InputError(
            f"{failed} of {len(rows)} cases have no result. {output / 'results.csv'} says why."
        )
    print(f"{len(rows)} results are in {output / 'results.csv'}.")


def faces(
    file: Annotated[str, Argument(help="A CAD or mesh file, or example:bracket.")],
    limit: Annotated[int, Option(min=0, help="How many of the largest faces to list after the holes.")] = 20,
    as_json: o.Json = False,
) -> None:
    """List a part's holes and faces, with the names that --fixed and --loaded take."""
    rows = eq.faces(part_path(file))
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    shown = sum(row["kind"] == "hole" for row in rows) + limit
    print(f"{'region':18}{'kind':8}{'area':>10}{'diameter':>10}  {'centre':30}direction")
    for row in rows[:shown]:
        centre = ", ".join(f"{round(value, 6) + 0:.5g}" for value in row["centre"])
        direction = ", ".join(f"{round(value, 2) + 0:g}" for value in row.get("direction", ()))
        diameter = f"{row['diameter']:.4g}" if "diameter" in row else ""
        print(f"{row['region']:18}{row['kind']:8}{row['area']:10.4g}{diameter:>10}  {centre:30}{direction}")
    if len(rows) > shown:
        print(f"... and {len(rows) - shown} smaller faces. See --limit.")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _settings(model: str | None, parameters: list[str] | None, extrapolate: bool) -> dict[str, Any]:
    return {
        "model": model,
        "parameters": named_numbers(";".join(parameters or ())) or None,
        "extrapolate": extrapolate or None,
    }

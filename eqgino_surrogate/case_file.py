"""A small JSON file that holds a whole question, for any interface to repeat."""

import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from .errors import InputError
from .files import PathLike, atomic, existing, read_text, writable
from .load.condition import Load, Material
from .load.regions import as_text
from .wind.condition import Wind

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Case:
    """A condition, with the part, unit and model that it is meant for if those are known."""

    condition: Wind | Load
    geometry: str | None = None
    units: str | None = None
    model: str | None = None
    parameters: dict[str, float] = field(default_factory=dict)
    extrapolate: bool = False

    def predict(self, device: str | None = None) -> Any:
        """The `Result` of `predict` for this case."""
        from .prediction import predict

        if self.geometry is None:
            raise InputError("The case names no part.")
        return predict(
            self.geometry, self.condition, self.units, self.model, device, self.extrapolate, self.parameters
        )

    def to_json(self) -> str:
        """The text of the case file."""
        rest = {name: value for name, value in vars(self).items() if name != "condition" and value}
        return (
            json.dumps(
                {"format_version": FORMAT_VERSION, **rest, **condition_to_json(self.condition)}, indent=2
            )
            + "\n"
        )

    def save(self, path: PathLike) -> None:
        """Write the case. Files in its folder are named relative to it, so that they can move together."""
        path = writable(path, [".json"])
        folder, files = path.absolute().parent, {}
        for name in ("geometry", "model"):
            if (value := getattr(self, name)) and Path(value).is_file():
                file = Path(os.path.abspath(value))  # noqa: PTH100 - links stay as they were named
                files[name] = (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()
        with atomic(path) as scratch:
            scratch.write_text(replace(self, **files).to_json(), encoding="utf-8")  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: PathLike) -> "Case":
        """Read a case file."""
        path = existing(path)
        case = cls.from_json(read_text(path), str(path))
        names = {name: getattr(case, name) for name in ("geometry", "model")}
        files = {
            name: str(path.parent / value) for name, value in names.items() if value and Path(value).suffix
        }
        return replace(case, **files)  # type: ignore[arg-type]

    @classmethod
    def from_json(cls, text: str, name: str) -> "Case":
        """The inverse of `to_json`."""
        try:
            stored = json.loads(
                text, object_hook=lambda pairs: {key.strip().lower(): value for key, value in pairs.items()}
            )
            if int(stored.pop("format_version", 1)) > FORMAT_VERSION:
                raise InputError("it needs a newer eqgino-surrogate.")
            case = cls(
                condition_from_json({key: stored.pop(key) for key in ("wind", "load") if key in stored}),
                **stored,
            )
            kinds = {"geometry": str, "units": str, "model": str, "parameters": dict, "extrapolate": bool}
            for key, value in stored.items():
                if value is not None and not isinstance(value, kinds[key]):
                    raise InputError(f"its {key} cannot be {value!r}.")
        except (ValueError, TypeError, AttributeError, RecursionError, OverflowError) as error:
            cause = (
                str(error).split("() ")[-1].replace("got an unexpected keyword argument", "it has no setting")
            )
            raise InputError(f"{name} is not a valid case file: {cause.rstrip('.')}.") from None
        return case


def condition_to_json(condition: Wind | Load) -> dict[str, Any]:
    """A condition as plain lists, numbers and text."""
    if isinstance(condition, Wind):
        return {"wind": {name: value for name, value in asdict(condition).items() if value is not None}}
    regions = {name: list(map(as_text, getattr(condition, name))) for name in ("fixed", "loaded")}
    return {
        "load": regions
        | {"force": condition.force, "moment": condition.moment, "material": asdict(condition.solid)}
    }


def condition_from_json(stored: dict[str, Any]) -> Wind | Load:
    """The inverse of `condition_to_json`. A material may also be a name."""
    if len(stored) != 1:
        raise InputError("It must hold either a wind or a load.")
    if "wind" in stored:
        return Wind(**stored["wind"])
    material = stored["load"].get("material", "steel")
    return Load(
        **stored["load"] | {"material": Material(**material) if isinstance(material, dict) else material}
    )

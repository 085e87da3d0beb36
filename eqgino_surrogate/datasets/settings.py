"""`eqgino.toml`: what a folder's files leave unsaid."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from ..errors import InputError
from ..files import read_text

FILE_NAME = "eqgino.toml"
PASCALS = {"pa": 1.0, "kpa": 1e3, "mpa": 1e6, "gpa": 1e9, "psi": 6894.757}
Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class Section(BaseModel):
    """Keys count in any letter case, and an unknown one is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _lower(cls, given: Any) -> Any:
        return (
            {key.lower().replace("-", "_"): value for key, value in given.items()}
            if isinstance(given, dict)
            else given
        )


class Source(Section):
    """Where a field is in the files. `{load}` in a name stands for the table's column `load`."""

    array: Annotated[list[str], Listed]  # one array, or one for each component
    unit: str | None = None
    like: Annotated[str | None, Lower] = None
    log: bool | None = None


class Settings(Section):
    """All of it is optional for results that this package wrote."""

    units: str | None = None
    blocks: Annotated[list[str], Listed] = []
    mirror: Annotated[Literal["x", "y", "z"] | None, Lower] = None
    kinematic: bool | None = None
    shear_on: Annotated[Literal["body", "fluid"] | None, Lower] = None
    stress_unit: Annotated[Literal["pa", "kpa", "mpa", "gpa", "psi"] | None, Lower] = None
    parameters: Annotated[list[str], Listed] = []
    fields: dict[
        str, Annotated[Source, BeforeValidator(lambda v: v if isinstance(v, dict) else {"array": v})]
    ] = {}
    conditions: dict[str, Any] = {}


def read_settings(folder: Path, defaults: dict[str, Any], path: Path | None = None) -> Settings:
    """The settings in `path` or in the folder's own file, over a published layout's."""
    path = path or next((file for file in folder.iterdir() if file.name.lower() == FILE_NAME), None)
    try:
        given = tomllib.loads(read_text(path)) if path else {}
        given = {key.lower(): value for key, value in given.items()}
        conditions = {key.lower(): value for key, value in dict(given.get("conditions", {})).items()}
        return Settings.model_validate(
            defaults | given | {"conditions": defaults.get("conditions", {}) | conditions}
        )
    except ValidationError as error:
        fault = error.errors()[0]
        cause = (
            "is not a setting" if fault["type"] == "extra_forbidden" else fault["msg"].replace("Input ", "")
        )
        raise InputError(f"In {path}, {'.'.join(map(str, fault['loc']))} {cause}.") from None
    except InputError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None

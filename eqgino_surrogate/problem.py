"""What prediction, solving and training need to know of a physics. Wind and load each answer once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np
import pyvista as pv
import torch
from numpy.typing import NDArray
from torch import Tensor

from .errors import InputError
from .geometry.frame import Frame
from .geometry.part import Part
from .geometry.quadrature import Patches, merge, split
from .geometry.surface import Surface
from .learning.sample import Queries, Sheet
from .network import Config
from .values import METRES

# Sizes of patches, in radii of the body. None is a round share of it: see `quadrature.py`.
FINE, MEDIUM, COARSE = 0.0207, 0.0313, 0.0811
MAX_FINE_PATCHES = 150_000

T = TypeVar("T")
Fields = dict[str, NDArray]  # dimensionless, in the user's axes: (n, load cases, components)
Field = Callable[[NDArray, NDArray], Fields]  # of (n, 3) points and normals in the user's axes
Describe = Callable[[Tensor, Tensor], Queries]  # of (n, 3) points and normals in the frame


@dataclass(frozen=True)
class Arrow:
    """The wind or the load, as a picture shows it."""

    direction: NDArray  # (3,) unit
    label: str
    start: NDArray | None = None  # where it acts; None for a stream that comes from outside


@dataclass(frozen=True)
class Solution:
    """What a real solver found."""

    field: Field
    record: dict[str, Any]
    own: tuple[pv.DataSet, Fields] | None = None  # its volume mesh, and the fields at its points


class Problem(ABC):
    """A part under a condition."""

    physics: ClassVar[str]
    bundled_model: ClassVar[str]
    field_units: ClassVar[dict[str, str]]  # the fields that a model learns; the first is the main one
    shown: ClassVar[str]  # the point array that a picture shows

    def __init__(self, part: Part, unit: str) -> None:
        self.part, self.unit, self.metres = part, unit, METRES[unit]

    @classmethod
    @abstractmethod
    def from_result(cls, mesh: pv.DataSet, part: Part, unit: str) -> tuple["Problem", Fields]:
        """The problem that a result answers, and its dimensionless fields."""

    @property
    @abstractmethod
    def surface(self) -> Surface:
        """The surface that bounds the physics."""

    @property
    @abstractmethod
    def frame(self) -> Frame:
        """The frame that turns with the problem."""

    @property
    @abstractmethod
    def key(self) -> Hashable:
        """All that the dimensionless fields depend on, besides the part."""

    @property
    @abstractmethod
    def numbers(self) -> dict[str, float]:
        """The dimensionless inputs whose range a model records, by name."""

    @abstractmethod
    def doubts(self) -> list[str]:
        """Reasons, if any, why the equations that models learn do not hold here."""

    @abstractmethod
    def describe(self, config: Config, frame: Frame, sheet: Sheet) -> Describe:
        """The network's inputs. The bases that it returns are in the user's axes."""

    @abstractmethod
    def solve(self, fidelity: str) -> Solution:
        """Run the real solver on a problem that stands `alone`."""

    @abstractmethod
    def arrays(self, fields: Fields) -> dict[str, NDArray]:
        """Point arrays in units."""

    @abstractmethod
    def summary(self, arrays: dict[str, NDArray], response: "Response") -> dict[str, Any]:
        """The figures that an engineer reads off a result with these point arrays."""

    @abstractmethod
    def headline(self, summary: dict[str, Any]) -> str:
        """The few figures of a summary that a picture shows."""

    @abstractmethod
    def conditions(self) -> dict[str, Any]:
        """The condition as field data, from which training reads it back."""

    @abstractmethod
    def arrow(self) -> tuple[Arrow, NDArray | None]:
        """What to draw, and which way is up if that is known."""

    @property
    def active(self) -> NDArray:
        """`(n,)` which of the user's points have a result."""
        return self.part.exposed

    def alone(self) -> "Problem":
        """The same problem with this condition as its one load case."""
        return self

    def constrain(self, fields: Fields) -> None:  # noqa: B027 - the wind has nothing to set
        """Set what the condition dictates of the fields at the user's points."""

    def marks(self, points: NDArray, normals: NDArray) -> dict[str, NDArray]:
        """For each of the condition's regions, which of `(n, 3)` points on the surface lie in it."""
        return {}

    def point_field(self, mesh: pv.DataSet, name: str, components: int) -> NDArray:
        """A result's point array as `(n, 1, components)`."""
        if name not in mesh.point_data or mesh.point_data[name].size != components * mesh.n_points:
            raise InputError(f"{self.part.name} lacks the point array {name}, of {components} component(s).")
        return np.reshape(mesh.point_data[name], (-1, 1, components))

    @cached_property
    def patches(self) -> Patches:
        """A bounded number of small patches that cover `surface`, in the frame."""
        patches = split(self.surface, FINE * self.frame.radius)[0].in_frame(self.frame)
        return merge(patches, FINE / 2) if len(patches.areas) > MAX_FINE_PATCHES else patches

    def inputs(self, config: Config, device: torch.device) -> tuple[Frame, Describe, Sheet]:
        """The frame a network works in, its description of points, and the encoder's quadrature."""
        frame, patches = self.frame, self.patches
        if not config.frame:
            patches = Patches(patches.points @ frame.axes, patches.normals @ frame.axes, patches.areas)
            frame = Frame(frame.centre, frame.radius, np.eye(3))

        describe = self.describe(config, frame, sheet_of(patches, device))
        return frame, describe, sheet_of(merge(patches, COARSE), device)


class Response:
    """The dimensionless answer to a problem, from a network or a solver."""

    def __init__(self, problem: Problem, field: Field) -> None:
        self.problem, self.field = problem, field
        self._remembered: dict[Callable, Any] = {}

    def remember(self, work: Callable[["Response"], T]) -> T:
        """`work(self)`, done once."""
        if work not in self._remembered:
            self._remembered[work] = work(self)
        return self._remembered[work]

    @cached_property
    def at_points(self) -> Fields:
        """At the user's points; zero at those that have no result."""
        part, active = self.problem.part, self.problem.active
        if active.all():
            fields = self.field(part.skin.points, part.normals)
        else:
            fields = self.field(part.skin.points[active], part.normals[active])
            for name, values in fields.items():
                fields[name] = np.zeros((len(active), *values.shape[1:]), values.dtype)
                fields[name][active] = values
        self.problem.constrain(fields)
        return fields

    @cached_property
    def over_surface(self) -> tuple[Patches, Fields]:
        """Patches in the user's axes, spread evenly whatever the tessellation, and the fields there."""
        frame, local = self.problem.frame, merge(self.problem.patches, MEDIUM)
        patches = Patches(
            frame.to_world(local.points), local.normals @ frame.axes, local.areas * frame.radius**2
        )
        return patches, self.field(patches.points, patches.normals)


def tensor(array: NDArray, device: torch.device) -> Tensor:
    """An array as float32 on a device."""
    return torch.as_tensor(array, dtype=torch.float32, device=device)


def sheet_of(patches: Patches, device: torch.device) -> Sheet:
    """Patches as float32 on a device."""
    return Sheet(*(tensor(array, device) for array in (patches.points, patches.normals, patches.areas)))

"""What prediction, solving and training need to know of a physics. Wind and load each answer once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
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
from .geometry.gaps import facing_pairs, gap_share
from .geometry.part import Part
from .geometry.quadrature import Patches, cover, merge
from .geometry.surface import Surface
from .learning.sample import Queries, Sheet
from .learning.task import STANDARD, Target, Task
from .load.zone import Zone
from .network import Config
from .values import METRES

# Sizes of patches, in radii of the body. None is a round share of it: see `quadrature.py`.
FINE, MEDIUM, COARSE = 0.0207, 0.0313, 0.0811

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
    shown: ClassVar[str]  # the point array that a picture shows

    zones: tuple[Zone, ...] = ()

    def __init__(self, part: Part, unit: str) -> None:
        self.part, self.unit, self.metres = part, unit, METRES[unit]
        self.parameters: dict[str, float] = {}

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
    def similarity(self) -> dict[str, float]:
        """The condition's dimensionless numbers, by name."""

    @abstractmethod
    def scales(self) -> dict[str, float]:
        """What dimensionless quantities of each kind are multiplied by."""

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
    def derived(self, arrays: dict[str, NDArray]) -> dict[str, NDArray]:
        """The point arrays that follow from others."""

    @abstractmethod
    def summary(
        self, arrays: dict[str, NDArray], spread: dict[str, NDArray], response: "Response"
    ) -> dict[str, Any]:
        """The figures that an engineer reads off a result with these arrays at the points and over the surface."""

    @abstractmethod
    def headline(self, summary: dict[str, Any]) -> str:
        """The few figures of a summary that a picture shows."""

    @abstractmethod
    def conditions(self) -> dict[str, Any]:
        """The condition as field data, from which training reads it back."""

    @abstractmethod
    def arrow(self) -> Arrow:
        """What to draw."""

    @property
    def active(self) -> NDArray:
        """`(n,)` which of the user's points have a result."""
        return self.part.exposed

    @property
    def up(self) -> NDArray | None:
        """Which way is up, if that is known."""
        return None

    @property
    def floor(self) -> float | None:
        """The z of the ground in the frame, if there is one."""
        return None

    @property
    def mix(self) -> NDArray:
        """How much of each load case the condition is."""
        return np.ones(1)

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The dimensionless inputs whose range a model records, by name."""
        surface = self.surface
        thickness = surface.volume / surface.areas.sum() / surface.radius
        shape = {
            "wall thickness over size": thickness,
            "share of the surface in narrow gaps": gap_share(self.even, self.gaps),
        }
        return self.similarity | shape | self.parameters

    def adopt(self, twin: "Problem") -> None:
        """Take over what a problem with the same part and key has worked out of the shape."""
        vars(self).update({name: getattr(twin, name) for name in ("frame", "even", "numbers")})

    def place(self, row: Any, patches: Patches) -> NDArray:
        """A row of the user's points followed by the patches."""
        points = self.part.skin.points
        return points[row] if row < len(points) else patches.points[row - len(points)]

    @property
    def repairs(self) -> list[str]:
        """What was done to the part to make its surface."""
        joined = self.part.is_joined(self.surface)
        return [*self.part.repairs, *["joined bodies that touch or overlap"] * joined]

    def limits(self) -> list[str]:
        """Reasons, if any, why no model can answer, though a solver can."""
        return []

    def doubt_unit(self, main: NDArray, weights: NDArray) -> float:
        """What the network's doubt is a multiple of, given the dimensionless main field."""
        return 1.0

    def arrays(self, fields: Fields, targets: Sequence[Target]) -> dict[str, NDArray]:
        """Point arrays in units."""
        arrays, scales = {}, self.scales()
        for target in targets:
            name = target.name if target.name in fields else "stress"
            values, scale = fields[name], scales[target.like] if target.like else 1.0
            values = np.exp(values) if target.log else values
            # One large product is much quicker than a small one for each point.
            weights = np.kron(scale * self.mix[:, None], np.eye(values.shape[2])).astype(np.float32)
            values = (
                values.reshape(-1, len(weights)) @ weights if weights.size > 1 else values[:, 0] * weights
            )
            arrays[name] = values[:, 0] if values.shape[1] == 1 else values
        arrays |= self.derived(arrays)
        return {
            name: values for name, values in arrays.items() if name != "stress" or STANDARD[name] in targets
        }

    def dimensionless(self, arrays: dict[str, NDArray], targets: Sequence[Target]) -> Fields:
        """The inverse of `arrays`, for a problem that stands `alone`."""
        fields, scales = {}, self.scales()
        for target in targets:
            if not np.isfinite(arrays[target.name][self.active]).all() or not arrays[target.name].any():
                raise InputError(
                    f"{self.part.name} has a {target.name} field that is NaN, infinite or all zero."
                )
            values = np.reshape(arrays[target.name], (-1, 1, target.components)) / (
                scales[target.like] if target.like else 1.0
            )
            # Solvers write zero where a quantity is merely too small to resolve.
            fields[target.name] = (
                np.log(values.clip(1e-6 * np.nanmean(np.abs(values)))) if target.log else values
            )
        return fields

    def alone(self) -> "Problem":
        """The same problem with this condition as its one load case."""
        return self

    def constrain(self, fields: Fields) -> None:  # noqa: B027 - the wind has nothing to set
        """Set what the condition dictates of the fields at the user's points."""

    @cached_property
    def patches(self) -> Patches:
        """A bounded number of small patches that cover `surface`, in the frame."""
        return cover(self.surface, FINE, self.frame)

    @cached_property
    def even(self) -> Patches:
        """Fewer patches, of much the same size whatever the tessellation, in the frame."""
        return merge(self.patches, MEDIUM)

    @cached_property
    def gaps(self) -> NDArray:
        """`(2, k)` the `even` patches that face each other across a narrow gap."""
        return facing_pairs(self.even)

    def inputs(self, config: Config, task: Task, device: torch.device) -> tuple[Frame, Describe, Sheet]:
        """The frame a network works in, its description of points, and the encoder's quadrature."""
        frame, patches = self.frame, self.patches
        if not config.frame:
            patches = Patches(patches.points @ frame.axes, patches.normals @ frame.axes, patches.areas)
            frame = Frame(frame.centre, frame.radius, np.eye(3))

        describe = self.describe(config, frame, sheet_of(patches, device))
        return frame, self._extended(describe, task, frame), sheet_of(merge(patches, COARSE), device)

    def _extended(self, describe: Describe, task: Task, frame: Frame) -> Describe:
        """Add a task's own inputs to the features, and bases for its own fields."""
        if not (task.upright or task.parameters or task.extras):
            return describe
        if task.upright and self.up is None:
            raise InputError(
                "This model learned which way is up. Give the wind's up direction (--up in the shell)."
            )

        def extended(points: Tensor, normals: Tensor) -> Queries:
            queries, axes = describe(points, normals), tensor(frame.axes, points.device)
            features = [queries.features]
            if task.upright:
                features.append(torch.stack([points, normals], 1) @ (axes @ points.new_tensor(self.up)))
            features.append(
                points.new_tensor([self.parameters[name] for name in task.parameters]).expand(len(points), -1)
            )
            sizes = [guess.norm(dim=2, keepdim=True)[:, None] for guess in queries.guesses.values()]
            vectors = [basis for basis in queries.bases.values() if basis.shape[3] == 3]
            spare = {
                1: [points.new_ones(len(points), 1, 1, 1), *sizes],
                3: [(normals @ axes)[:, None, None], *vectors],
            }
            bases = {target.name: torch.cat(spare[target.components], 1) for target in task.extras}
            return Queries(queries.points, torch.cat(features, 1), queries.bases | bases, queries.guesses)

        return extended


class Response:
    """The dimensionless answer to a problem, from a network or a solver."""

    def __init__(self, problem: Problem, field: Field, targets: Sequence[Target]) -> None:
        self.problem, self.field, self.targets = problem, field, targets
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
        patches = self.problem.even.in_world(self.problem.frame)
        return patches, self.field(patches.points, patches.normals)


def tensor(array: NDArray, device: torch.device) -> Tensor:
    """An array as float32 on a device."""
    return torch.as_tensor(array, dtype=torch.float32, device=device)


def sheet_of(patches: Patches, device: torch.device) -> Sheet:
    """Patches as float32 on a device."""
    return Sheet(*(tensor(array, device) for array in (patches.points, patches.normals, patches.areas)))

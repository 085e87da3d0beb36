"""Prepared, dimensionless arrays: all that the network and its training know of a case."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..files import atomic
from ..load.elasticity import DEVIATOR
from ..network import EqGINO
from .task import Task

MEASURED = "<measured>"  # starts the name of a design that only its measures tell from others
DOUBT = "doubt"  # among the fields: the size of the main field's error at each point, as the network sees it


@dataclass
class Sheet:
    """Patches that cover a surface in the unit ball."""

    points: Tensor  # (n, 3)
    normals: Tensor  # (n, 3)
    areas: Tensor  # (n,)


@dataclass
class Queries:
    """Points at which fields are wanted.

    A field is a sum of its basis elements, which turn with the body, times the network's
    invariant outputs (Eq. 33).
    """

    points: Tensor  # (n, 3)
    features: Tensor  # (n, f)
    bases: dict[str, Tensor]  # for each field (n, elements, load cases, components)
    guesses: dict[str, Tensor] = field(
        default_factory=dict
    )  # (n, load cases, components), which the sum corrects

    @property
    def sizes(self) -> list[int]:
        """How many coefficients the network must give for each field."""
        return [basis.shape[-3] for basis in self.bases.values()]

    def fields(self, network: EqGINO, latent: Tensor) -> dict[str, Tensor]:
        """Each field's `(n, load cases, components)` values."""
        outputs, doubt = network.decode(latent, self.points, self.features)
        # Bases are laid out with the points running fastest, and the product is quick if the outputs are too.
        fields = {
            name: (part.mT.contiguous().mT[..., None, None] * basis).sum(-3) + self.guesses.get(name, 0)
            for (name, basis), part in zip(self.bases.items(), outputs.split(self.sizes, -1), strict=True)
        }
        return fields | {DOUBT: doubt[..., None, None]}


@dataclass
class Sample:
    """A solved case."""

    points: Tensor  # (m, 3) the encoder's quadrature
    features: Tensor  # (m, f)
    areas: Tensor  # (m,)
    queries: Queries
    targets: dict[str, Tensor]  # for each field (n, 1, components); the main one first
    normals: Tensor  # (n, 3) in the targets' axes
    weights: Tensor  # (n,) the area that each point stands for; zero at points added for their peaks
    doubt_unit: Tensor  # () what the network's doubt is a multiple of
    direction: Tensor  # (3,) of the wind or the load
    coarse: Tensor = field(default_factory=lambda: torch.zeros(()))  # 1 if finer solutions are learned too

    def predict(self, network: EqGINO) -> dict[str, Tensor]:
        """The network's fields at the queries."""
        latent = network.encode(self.points, network.marked(self.features, self.coarse), self.areas)
        queries = replace(self.queries, features=network.marked(self.queries.features, self.coarse))
        fields = queries.fields(network, latent)
        if "von_mises" in self.targets:
            fields["von_mises"] = von_mises(fields["stress"])
        return fields


@dataclass(frozen=True)
class Case:
    """A sample on disk, with what splitting and a model's card need to know of it."""

    path: Path
    task: dict[str, Any]  # as JSON
    name: str
    design: str  # equal for cases of one shape
    numbers: dict[str, float]
    family: str | None = None
    fidelity: str | None = None
    coarse: bool = False  # beside the other cases of its set

    @classmethod
    def store(cls, path: Path, sample: Sample, task: Task, **notes: Any) -> "Case":
        """Write a sample, whole or not at all."""
        queries = sample.queries
        groups = {"bases": queries.bases, "guesses": queries.guesses, "targets": sample.targets}
        tensors = {
            f"{group}.{name}": value for group, values in groups.items() for name, value in values.items()
        }
        tensors |= {name: value for name, value in vars(sample).items() if isinstance(value, Tensor)}
        tensors |= {"queries.points": queries.points, "queries.features": queries.features}
        header = {"notes": json.dumps(notes | {"task": asdict(task)}), "order": json.dumps(list(tensors))}
        with atomic(path) as scratch:
            copies = {
                name: value.clone(memory_format=torch.contiguous_format) for name, value in tensors.items()
            }
            save_file(copies, scratch, header)
        return cls.open(path)

    @classmethod
    def open(cls, path: Path) -> "Case":
        """A case that `store` wrote."""
        return cls(path, **_header(path, "notes"))

    @property
    def mark(self) -> str:
        """What a model keeps of the case, to tell later that it has seen it."""
        return mark_of(self.name, self.numbers)

    def sample(self) -> Sample:
        """Map the sample into memory. Only what a step touches is read, so a set may be larger than memory."""
        tensors = load_file(self.path)
        groups: dict[str, dict[str, Any]] = defaultdict(dict)
        for key in _header(self.path, "order"):
            group, name = key.split(".", 1) if "." in key else ("", key)
            groups[group][name] = tensors[key]
        queries = Queries(**groups["queries"], bases=groups["bases"], guesses=groups["guesses"])
        return Sample(
            queries=queries,
            targets=groups["targets"],
            **groups[""] | {"coarse": torch.tensor(float(self.coarse))},
        )


def mark_of(name: str, numbers: dict[str, float]) -> str:
    """A short digest of a case, which gives away neither its name nor its shape."""
    return hashlib.sha256(repr((name, [f"{value:.3g}" for value in numbers.values()])).encode()).hexdigest()[
        :8
    ]


def _header(path: Path, key: str) -> Any:
    with safe_open(path, "pt") as file:
        return json.loads(file.metadata()[key])


def von_mises(stress: Tensor) -> Tensor:
    """`(..., 1)` of `(..., 6)` stresses."""
    return (stress @ stress.new_tensor(DEVIATOR)).norm(dim=-1, keepdim=True)


def relative_error(prediction: Tensor, truth: Tensor) -> Tensor:
    """Eq. 14 of `(..., n, load cases, components)` fields. Eq. 15 is its mean over the cases."""
    return (prediction - truth).flatten(-3).norm(dim=-1) / truth.flatten(-3).norm(dim=-1).clamp_min(1e-30)


def combined(join: Callable[[list[Tensor]], Tensor], items: Sequence[Any]) -> Any:
    """One sample, or any part of one, whose every tensor is `join` of the items' own."""
    first = items[0]
    if isinstance(first, Tensor):
        return join(list(items))
    if isinstance(first, dict):
        return {name: combined(join, [item[name] for item in items]) for name in first}
    return type(first)(**combined(join, [vars(item) for item in items]))


def mapped(change: Callable[[Tensor], Tensor], item: Any) -> Any:
    """A sample, or any part of one, with `change` of each of its tensors."""
    return combined(lambda one: change(one[0]), [item])

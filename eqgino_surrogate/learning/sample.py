"""Prepared, dimensionless arrays: all that the network and its training know of a case."""

from dataclasses import dataclass, field

from torch import Tensor

from ..network import EqGINO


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
    )  # (n, load cases, components) that the sum corrects

    @property
    def outputs(self) -> int:
        """How many coefficients the network must give."""
        return sum(basis.shape[1] for basis in self.bases.values())

    def fields(self, network: EqGINO, latent: Tensor) -> dict[str, Tensor]:
        """Each field's `(n, load cases, components)` values."""
        outputs = network.decode(latent, self.points, self.features)
        parts = outputs.split([basis.shape[1] for basis in self.bases.values()], 1)
        return {
            name: (part[:, :, None, None] * basis).sum(1) + self.guesses.get(name, 0)
            for (name, basis), part in zip(self.bases.items(), parts, strict=True)
        }

    def take(self, rows: Tensor) -> "Queries":
        """Some of the points."""
        bases, guesses = (
            {name: value[rows] for name, value in d.items()} for d in (self.bases, self.guesses)
        )
        return Queries(self.points[rows], self.features[rows], bases, guesses)


@dataclass
class Sample:
    """A solved case."""

    points: Tensor  # (m, 3) the encoder's quadrature
    features: Tensor  # (m, f)
    areas: Tensor  # (m,)
    queries: Queries
    targets: dict[str, Tensor]  # for each field (n, load cases, components)

    def errors(self, network: EqGINO) -> dict[str, Tensor]:
        """Each field's relative error."""
        fields = self.queries.fields(network, network.encode(self.points, self.features, self.areas))
        return {name: relative_error(fields[name], truth) for name, truth in self.targets.items()}


def relative_error(prediction: Tensor, truth: Tensor) -> Tensor:
    """Eq. 14 for `(n, load cases, components)` fields, averaged over the load cases as in Eq. 15."""
    return ((prediction - truth).norm(dim=(0, 2)) / truth.norm(dim=(0, 2)).clamp_min(1e-30)).mean()

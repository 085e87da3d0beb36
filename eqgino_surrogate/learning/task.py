"""What a model learns, and what it is told besides the part and its condition."""

from dataclasses import dataclass
from typing import Any

from ..network import Config

NEARNESS = (
    "nearness of the ground"  # among a case's numbers if it has one: 1 standing, and 1/e a radius above it
)


@dataclass(frozen=True)
class Target:
    """A field to learn."""

    name: str
    unit: str = ""
    components: int = 1
    like: str | None = None  # the scale that makes it dimensionless: a key of `Problem.scales`
    log: bool = False  # learn its logarithm


STANDARD = {
    target.name: target
    for target in (
        Target("pressure", "Pa", 1, "pressure"),
        Target("wall_shear_stress", "Pa", 3, "pressure"),
        Target("displacement", "length", 3, "displacement"),
        Target("stress", "Pa", 6, "stress"),
        Target("von_mises", "Pa", 1, "stress"),  # learned through the stress tensor, where that is not known
    )
}


@dataclass(frozen=True)
class Task:
    """The first target is the main field, whose error the model estimates."""

    physics: str
    targets: tuple[Target, ...]
    parameters: tuple[str, ...] = ()  # design parameters, which are further inputs
    upright: bool = False  # whether the wind's `up` is an input

    @classmethod
    def standard(cls, physics: str) -> "Task":
        """What the bundled models learn."""
        names = ("pressure", "wall_shear_stress") if physics == "wind" else ("displacement", "stress")
        return cls(physics, tuple(STANDARD[name] for name in names))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Task":
        """The inverse of `dataclasses.asdict`."""
        targets = tuple(Target(**target) for target in stored["targets"])
        return cls(stored["physics"], targets, tuple(stored["parameters"]), stored["upright"])

    @property
    def main(self) -> str:
        """The main field's name."""
        return self.targets[0].name

    @property
    def extras(self) -> tuple[Target, ...]:
        """The targets that the physics knows nothing of."""
        return tuple(target for target in self.targets if target.name not in STANDARD)

    def superposes(self, config: Config) -> bool:
        """Whether one answer serves every load on the same regions."""
        return config.first_guess and not self.extras

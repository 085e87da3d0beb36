"""The load on a part, and what the part is made of."""

from dataclasses import dataclass
from typing import cast

from ..errors import InputError
from ..values import Vector, positive, vector
from .regions import Region, pieces

SOFTEST = 1e4  # Pa. No solid is softer, but a modulus typed in GPa is.


@dataclass(frozen=True)
class Material:
    """A linear, isotropic solid.

    >>> Material.named("Aluminum").youngs_modulus
    68900000000.0
    """

    youngs_modulus: float  # Pa
    poissons_ratio: float
    yield_strength: float | None = None  # Pa

    def __post_init__(self) -> None:
        modulus = positive(self.youngs_modulus, "Young's modulus")
        if modulus < SOFTEST:
            raise InputError(
                f"Young's modulus is {modulus:g} Pa, softer than any solid. Give it in Pa: 210e9."
            )
        if not isinstance(self.poissons_ratio, int | float) or not -1 < self.poissons_ratio < 0.5:
            raise InputError(
                f"Poisson's ratio must lie above -1 and below 0.5, not at {self.poissons_ratio!r}."
            )
        object.__setattr__(self, "youngs_modulus", modulus)
        if self.yield_strength is not None:
            strength = positive(self.yield_strength, "yield strength")
            if not 1e-5 * modulus < strength < modulus:
                raise InputError(
                    f"A yield strength of {strength:g} cannot go with a modulus of {modulus:g}. Give both in Pa."
                )
            object.__setattr__(self, "yield_strength", strength)

    @classmethod
    def named(cls, text: str) -> "Material":
        """One of `MATERIALS`, or constants as text: `113.8e9,0.342` with or without a yield strength."""
        name = "-".join(text.lower().replace("_", " ").split()).replace("aluminum", "aluminium")
        name = {"ti-6al-4v": "titanium", "stainless": "stainless-steel"}.get(name, name)
        if name in MATERIALS:
            return MATERIALS[name]
        try:
            constants = [float(word) for word in text.replace(",", " ").split()]
        except ValueError:
            constants = []
        if len(constants) not in (2, 3):
            raise InputError(
                f"There is no material {text!r}. Use one of {', '.join(MATERIALS)}, "
                "or constants in Pa: MODULUS,POISSON or MODULUS,POISSON,YIELD."
            )
        return cls(*constants)


# Typical values at room temperature. A real grade's data sheet comes first.
MATERIALS = {
    "steel": Material(210e9, 0.30, 235e6),  # S235
    "stainless-steel": Material(193e9, 0.29, 215e6),  # 304, annealed
    "aluminium": Material(68.9e9, 0.33, 276e6),  # 6061-T6
    "titanium": Material(113.8e9, 0.342, 880e6),  # Ti-6Al-4V, annealed
    "magnesium": Material(45e9, 0.35, 150e6),  # AZ91D, die cast
    "copper": Material(117e9, 0.34, 70e6),  # annealed
    "abs": Material(2.3e9, 0.35, 40e6),
    "nylon": Material(2.9e9, 0.39, 70e6),  # PA66, dry
}


@dataclass(frozen=True)
class Load:
    """A part clamped on one region and loaded on another.

    The force is spread evenly over the loaded region. The moment acts about that region's centroid.

    >>> Load("fixed", "sphere:0,0,40,5", force=(0, 0, 1000), material="titanium").loaded
    (Sphere(centre=(0.0, 0.0, 40.0), radius=5.0),)
    """

    fixed: Region
    loaded: Region
    force: Vector = (0.0, 0.0, 0.0)  # N
    moment: Vector = (0.0, 0.0, 0.0)  # N m
    material: Material | str = "steel"

    def __post_init__(self) -> None:
        object.__setattr__(self, "fixed", pieces(self.fixed, "fixed"))
        object.__setattr__(self, "loaded", pieces(self.loaded, "loaded"))
        object.__setattr__(self, "force", vector(self.force, "force"))
        object.__setattr__(self, "moment", vector(self.moment, "moment"))
        if not isinstance(self.material, Material):
            object.__setattr__(self, "material", Material.named(str(self.material)))
        if not any(self.force + self.moment):
            raise InputError("The force and the moment are both zero. Give a force in N or a moment in N m.")

    @property
    def solid(self) -> Material:
        """The material's constants."""
        return cast(Material, self.material)

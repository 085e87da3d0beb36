"""The sizes and switches of a network."""

from dataclasses import dataclass, replace

from ..errors import InputError


@dataclass(frozen=True)
class Config:
    """Lengths are in radii of the ball that holds the body. Users get `PRESETS`; these defaults are format 1's."""

    resolution: int = 24  # K: grid nodes along each axis
    channels: int = 32
    groups: int = 1  # G: blocks on the diagonal of each spectral weight
    layers: int = 4
    extent: float = 1.25  # half the grid's width
    radius: float = 0.156  # of the encoder's and the decoder's integrals
    kernel_terms: int = 2  # functions of each of a kernel's two distances
    cutoff: int | None = 8  # the greatest |k| kept; None keeps the whole spectrum
    round_orbits: bool = True  # modes share a weight where |k| rounds alike, or only where it is equal
    head_width: int = 128
    frame: bool = True  # work in a frame that turns with the problem
    first_guess: bool = True  # start from a cheap physical solution
    point_head: bool = True  # let the output see each point's own features
    # Models of format 1 have none of these.
    streamwise: bool = False  # let each layer tell upstream from downstream, along the frame's x
    ground: bool = False  # describe a wind by the features that know a ground and look upstream
    levels: bool = False  # learn what sets coarsely solved cases apart, so that predictions are of fine ones

    def __post_init__(self) -> None:
        limits = {
            "resolution": (4, 96),
            "channels": (1, 256),
            "groups": (1, self.channels),
            "layers": (0, 16),
            "extent": (1, 4),
            "kernel_terms": (1, 8),
            "head_width": (1, 1024),
        }
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"The network's {name} is {getattr(self, name)}; use {low} to {high}.")
        if self.channels % self.groups:
            raise InputError(f"{self.groups} groups do not divide {self.channels} channels.")
        if not 0.9 <= self.radius * self.resolution / (2 * self.extent) <= 4:
            raise InputError(f"The network's radius, {self.radius}, must span 0.9 to 4 grid cells.")
        if (self.first_guess or self.streamwise or self.ground) and not self.frame:
            raise InputError(
                "The first guess, the ground and the streamwise layers work in the frame: turn it on too."
            )


_PAPER = Config(
    resolution=40,
    channels=64,
    groups=4,
    extent=1.1,
    radius=0.1,
    kernel_terms=4,
    cutoff=None,
    round_orbits=False,
    head_width=256,
    frame=False,
    first_guess=False,
    point_head=False,
)
PRESETS = {
    "default": Config(resolution=20, channels=48, radius=0.187, streamwise=True, ground=True),
    "paper": _PAPER,
    "paper-star": replace(_PAPER, resolution=32, groups=2),
}

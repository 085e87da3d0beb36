"""EqGINO and its parts, on tensors alone. Nothing here needs VTK."""

from .basis import local_basis
from .config import PRESETS, Config
from .eqgino import EqGINO
from .fno import EqFNO, FourierLayer, SpectralConvolution
from .gno import EqGNODecoder, EqGNOEncoder
from .grid import Grid

__all__ = [
    "PRESETS",
    "Config",
    "EqFNO",
    "EqGINO",
    "EqGNODecoder",
    "EqGNOEncoder",
    "FourierLayer",
    "Grid",
    "SpectralConvolution",
    "local_basis",
]

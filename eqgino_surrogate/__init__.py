"""Instant pressure, shear, displacement and stress on a part, from any direction.

>>> import eqgino_surrogate as eq
>>> result = eq.predict(eq.example("van"), eq.Wind((30, 5, 0)))
>>> result.summary["force"][0] > 0
True
"""

import lazy_loader

# The names in `__init__.pyi` load on first use, so that `--help` is quick and the network imports without VTK.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

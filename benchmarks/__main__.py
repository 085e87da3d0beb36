"""`python -m benchmarks [network wind load shell paraview app]` runs those named, or all."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import interfaces as i
from . import network

BENCHMARKS: dict[str, Callable[[Path], None]] = {"network": lambda _: network.main()}
BENCHMARKS |= {run.__name__: run for run in (i.wind, i.load, i.shell, i.paraview, i.app)}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            BENCHMARKS[name](Path(folder))

"""Time every feature through every interface, on shapes that nothing was tuned to.

python -m benchmarks [NAME ...] [--points 4e3 7e4 1e6 1e7]
"""

import argparse
import tempfile
from pathlib import Path

from . import front_ends, library, network, readers

BY_SIZE = {
    run.__name__: run
    for run in (
        *(readers.readers, library.wind, library.load, library.sweep, library.learning),
        *(front_ends.shell, front_ends.paraview, front_ends.app),
    )
}
ONCE = {"network": network.main, "solver": library.solver, "start": front_ends.start}


def main() -> None:
    """Run the benchmarks that the command line names, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join([*ONCE, *BY_SIZE]))
    parser.add_argument("--points", nargs="+", type=float, default=[4e3, 7e4, 1e6, 1e7])
    options = parser.parse_args()
    for name in options.names or [*ONCE, *BY_SIZE]:
        if name in ONCE:
            ONCE[name]()
            continue
        for count in map(int, options.points):
            print(f"\n{name}, {count:,} points", flush=True)
            with tempfile.TemporaryDirectory() as folder:
                BY_SIZE[name](count, Path(folder))


if __name__ == "__main__":
    main()

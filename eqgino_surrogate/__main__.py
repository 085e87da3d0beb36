"""`python -m eqgino_surrogate` is the `eqgino` command."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())

"""Run gmsh in a process of its own: it needs the main thread, and bad input can hang or crash it."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

TIME_LIMIT = 600


def run_mesher(
    job: str, failure: str, time_limit: float = TIME_LIMIT, **arguments: Any
) -> dict[str, NDArray]:
    """Call a function of `gmsh_jobs.py` with arrays, numbers or text, and return its arrays."""
    with tempfile.TemporaryDirectory(prefix="eqgino-") as folder:
        np.savez(Path(folder, "in.npz"), **arguments)
        command = [sys.executable, "-P", str(Path(__file__).with_name("gmsh_jobs.py")), job, folder]
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=time_limit,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"{failure}: gmsh took more than {time_limit:.0f} s.") from None
        if done.returncode:
            said = done.stderr.strip().splitlines() or ["gmsh crashed"]
            raise InputError(f"{failure}: {said[-1].removeprefix('Exception: ').rstrip('.')}.")
        with np.load(Path(folder, "out.npz")) as arrays:
            return dict(arrays)

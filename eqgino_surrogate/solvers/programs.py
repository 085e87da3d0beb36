"""Find, install and run the solvers' executables."""

import logging
import os
import shutil
import subprocess
from pathlib import Path

from ..errors import SolverError

STOPPED = (2, 9, 15)  # SIGINT, SIGKILL, SIGTERM
# The solvers free and take large arrays in every iteration. Kept in the process, they cost no page faults.
KEEP_MEMORY = "glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=4000000000"
PACKAGES = ("openfoam=2412", "calculix")


def home() -> Path:
    """The conda environment that holds the solvers: `EQGINO_SOLVERS`, or one in the user's data."""
    return Path(os.environ.get("EQGINO_SOLVERS") or Path.home() / ".local/share/eqgino/solvers")


def find(program: str) -> str | None:
    """The path of a solver's executable: ours if it is installed, or else the one on `PATH`."""
    return shutil.which(program, path=home() / "bin") or shutil.which(program)


def require(program: str) -> str:
    """The path of a solver's executable, or an error that says how to get it."""
    if path := find(program):
        return path
    raise SolverError(f"The solver's program {program} is missing. Run: eqgino install-solvers")


def install() -> None:
    """Put conda-forge's OpenFOAM and CalculiX in `home()`."""
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        raise SolverError("The solvers come from conda-forge. Install micromamba, mamba or conda first.")
    verb = "install" if (home() / "conda-meta").is_dir() else "create"
    channel = ("--override-channels", "-c", "conda-forge")
    if subprocess.run([conda, verb, "-y", "-p", home(), *channel, *PACKAGES], check=False).returncode:
        raise SolverError(f"{Path(conda).name} could not install the solvers; its output says why.")


def run(program: str, *arguments: str, folder: Path) -> str:
    """Run a solver's program in `folder` and return what it printed."""
    path = require(program)
    logging.getLogger(__name__).info("Running %s", program)
    environment = {"GLIBC_TUNABLES": KEEP_MEMORY, **os.environ}
    if Path(path).is_relative_to(home()):
        environment["WM_PROJECT_DIR"] = str(home())  # all that OpenFOAM needs of conda's activation
    done = subprocess.run(
        [path, *arguments],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if -done.returncode in STOPPED:  # no fault of the case, so not to be recorded as one
        raise InterruptedError(f"{program} was stopped from outside.")
    if done.returncode:
        said = " ".join((done.stderr.strip()[:300] or done.stdout[-300:]).split())
        raise SolverError(f"{program} failed with status {done.returncode}: {said}")
    return done.stdout

import os

import pytest

# The tests run side by side, one to a core.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")


@pytest.fixture(scope="session")
def van():
    import eqgino_surrogate as eq

    return eq.read(eq.example("van"))


@pytest.fixture(scope="session")
def bracket():
    import eqgino_surrogate as eq

    return eq.read(eq.example("bracket"))


@pytest.fixture
def shell(capfd):
    """Run the command in this process: its status, its output and its errors."""
    from eqgino_surrogate.cli import main

    def run(*arguments):
        capfd.readouterr()
        return main(list(map(str, arguments))), *capfd.readouterr()

    return run

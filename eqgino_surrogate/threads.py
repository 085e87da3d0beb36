"""Share the cores between NumPy and torch."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import scipy.linalg  # noqa: F401 - the controller sees only the libraries that are loaded
from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
T = TypeVar("T")
_openblas = ThreadpoolController().select(internal_api="openblas")


def one_blas_thread(work: Callable[P, T]) -> Callable[P, T]:
    """OpenBLAS's idle threads spin for a while after each product, on the cores that torch needs next."""

    @wraps(work)
    def limited(*arguments: P.args, **named: P.kwargs) -> T:
        with _openblas.limit(limits=1):
            return work(*arguments, **named)

    return limited


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """The results of NumPy jobs, which each use one core, run side by side."""
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]

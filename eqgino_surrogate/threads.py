"""Share the cores between NumPy and torch."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import scipy.linalg  # noqa: F401 - the controller sees only the libraries that are loaded
from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
T = TypeVar("T")
BLOCK = 1 << 15  # rows whose arrays stay in a core's cache
MAX_THREADS = 8  # more would only queue for Python's lock
_openblas = ThreadpoolController().select(internal_api="openblas")


def one_blas_thread(work: Callable[P, T]) -> Callable[P, T]:
    """OpenBLAS's idle threads spin for a while after each product, on the cores that torch needs next."""

    @wraps(work)
    def limited(*arguments: P.args, **named: P.kwargs) -> T:
        with _openblas.limit(limits=1):
            return work(*arguments, **named)

    return limited


def in_blocks(
    work: Callable[[slice], T], count: int, size: int = BLOCK, threaded: bool = True
) -> Iterator[T]:
    """`work` of each run of `size` rows out of `count`, in order. Each of torch's threads takes whole blocks.

    >>> [rows.stop for rows in in_blocks(lambda rows: rows, 5, 2)]
    [2, 4, 5]
    """
    import torch

    blocks = [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]
    threads = torch.get_num_threads()
    if len(blocks) == 1 or threads == 1 or not threaded:
        yield from map(work, blocks)
        return

    def one_core() -> None:
        torch.get_num_threads()  # settles this thread's number, which later changes then leave alone
        torch.set_num_threads(1)

    ahead: deque[Future[T]] = deque()
    try:
        with ThreadPoolExecutor(min(threads, MAX_THREADS), initializer=one_core) as pool:
            for rows in blocks:
                ahead.append(pool.submit(work, rows))
                if len(ahead) > min(threads, MAX_THREADS) + 1:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
    finally:
        torch.set_num_threads(threads)


def filled(out: Any, work: Callable[[slice], Any]) -> Any:
    """The array `out`, with each block of its rows set to `work` of them."""
    deque(in_blocks(lambda rows: out.__setitem__(rows, work(rows)), len(out)), maxlen=0)
    return out


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """The results of NumPy jobs, which each use one core, run side by side."""
    return list(in_blocks(lambda rows: jobs[rows.start](), len(jobs), 1))

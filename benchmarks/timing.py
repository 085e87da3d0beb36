"""The clock, and the lines that the benchmarks print."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def repeats(count: int) -> int:
    """How often to time work on this many points."""
    return 5 if count < 500_000 else 3 if count < 5_000_000 else 1


def seconds(work: Callable[[T], object], inputs: Iterable[T]) -> float:
    """The median time over the inputs."""
    times = []
    for value in inputs:
        began = time.perf_counter()
        work(value)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def show(title: str, ours: float, peer: float | None = None, name: str = "") -> None:
    """Print a time, beside a peer's if there is one."""
    beside = "" if peer is None else f"   {name} {1000 * peer:,.0f} ms, {peer / ours:.3g} times as long"
    print(f"{title:58}{1000 * ours:10,.1f} ms{beside}", flush=True)

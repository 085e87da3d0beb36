"""A small cache for values whose keys are digests, which `functools.lru_cache` cannot take."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Keeps the values that were used last."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._values: dict[Hashable, T] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """The value under `key`, made now if it is not kept."""
        with self._lock:
            value = self._values.pop(key, None)
            while len(self._values) >= self._size:  # first, so that old and new never share memory
                del self._values[next(iter(self._values))]
        if value is None:
            value = make()
        with self._lock:
            self._values[key] = value
        return value

"""Holding the linear algebra libraries to one thread.

Rounding then does not depend on where a task runs. And their idle threads spin, on a core that the
browser needs while a slider moves.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

Result = TypeVar("Result")
Limits = list[tuple[Any, int]]


@cache
def _libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().lib_controllers)


def _unlimited() -> Limits:
    return [(one, count) for one in _libraries() if (count := one.num_threads or 1) > 1]


def _limit() -> Limits:
    """Limit the libraries as this thread sees them, and return what they were."""
    before = _unlimited()
    _restore([(library, 1) for library, _ in before])
    return before


def _restore(limits: Limits) -> None:
    for library, count in limits:
        library.set_num_threads(count)


def _elsewhere(work: Callable[[], Result]) -> Result:
    with ThreadPoolExecutor(1) as passing:
        return passing.submit(work).result()


class _Limit:
    """OpenMP's and MKL's limits belong to a thread, and OpenBLAS's usually to the whole process.

    The first holder sets the process's limits and the last lifts them, each from a passing thread:
    that leaves no thread's own limit changed, and threadpoolctl lets no other thread lift a limit
    that a living one has set. What is still unlimited, each holder limits for itself.
    """

    def __init__(self) -> None:
        self._lock, self._holders = threading.Lock(), 0
        self._shared: Limits = []

    @contextmanager
    def hold(self) -> Iterator[None]:
        with self._lock:
            if not self._shared and _unlimited():
                self._shared = _elsewhere(_limit)
            self._holders += 1
            own = _limit()
        try:
            yield
        finally:
            with self._lock:
                _restore(own)
                self._holders -= 1
                if not self._holders and self._shared:
                    _elsewhere(partial(_restore, self._shared))
                    self._shared = []


one_thread = _Limit().hold

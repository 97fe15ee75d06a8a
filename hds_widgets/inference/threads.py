"""Holding the linear algebra libraries to one thread.

Rounding then does not depend on where a task runs. And their idle threads spin, on a core that the
browser needs while a slider moves.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


@cache
def _pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _Limit:
    """The limit belongs to the whole process, so the last to leave lifts it."""

    def __init__(self) -> None:
        self._lock, self._holders, self._held = threading.Lock(), 0, ExitStack()

    @contextmanager
    def hold(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._held.enter_context(_pools().limit(limits=1))
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._held.close()


one_thread = _Limit().hold

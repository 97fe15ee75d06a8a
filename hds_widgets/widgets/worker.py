"""Background work in which the latest request wins."""

import threading
import time
from collections.abc import Callable, Iterable

from ..analysis.scene import Check
from ..inference.threads import one_thread

REST_SECONDS = 0.3


class Superseded(BaseException):
    """The controls have moved on, and nobody wants this result. Like an interruption, it is no error."""


class Worker:
    """Runs one plan at a time on a thread that exists only while there is work.

    A plan is a generator. What it yields is drawn, under ``lock``, unless it has been superseded.
    """

    def __init__(self, lock: threading.RLock) -> None:
        self._lock = lock
        self._plan: Callable[[Check], Iterable[Callable[[], None]]] | None = None
        self._generation = 0
        self._thread: threading.Thread | None = None

    def submit(
        self, plan: Callable[[Check], Iterable[Callable[[], None]]], interrupt: bool = True
    ) -> None:
        with self._lock:
            if interrupt:
                self.cancel()
            self._plan = plan
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="hds_widgets", daemon=True)
                self._thread.start()

    def cancel(self) -> None:
        with self._lock:
            self._generation += 1
            self._plan = None

    def join(self, timeout: float | None = None) -> None:
        thread = self._thread
        if thread is not None and thread is not threading.current_thread():
            thread.join(timeout)

    def _run(self) -> None:
        while True:
            with self._lock:
                plan, generation, self._plan = self._plan, self._generation, None
                if plan is None:
                    self._thread = None
                    return

            def check(done: int = 0, total: int = 0, generation: int = generation) -> None:
                if generation != self._generation:
                    raise Superseded

            try:
                with one_thread():
                    for draw in plan(check):
                        with self._lock:
                            check()
                            draw()
            except Superseded:
                continue
            except BaseException:
                self._thread = None
                raise


def rest(check: Check) -> None:
    """Wait to see whether the controls stay put."""
    for _ in range(15):
        time.sleep(REST_SECONDS / 15)
        check(0, 0)

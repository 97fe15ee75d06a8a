"""The line that shows, once a call has taken a second, that work goes on and how far it has come."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import wraps
from typing import ParamSpec, TypeVar

from .notebook import in_notebook, is_running_a_cell

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Item = TypeVar("Item")
Progress = bool | Callable[[int, int], None]
"""True shows progress once the work has taken a second; a function gets (done, total) and may raise."""
Write = Callable[[str], None]

DELAY_SECONDS, TICK_SECONDS = 1.0, 0.25


@dataclass
class Count:
    """Some work that began at a ``time.monotonic``. Without a ``total``, only its time is known."""

    name: str
    total: int | None = None
    done: int = 0
    began: float = field(default_factory=time.monotonic)


_counts: ContextVar[list[Count] | None] = ContextVar("counts", default=None)
"""That of the user's call, and of each counted loop that is running inside it."""
_listener: ContextVar[Callable[[int, int], None] | None] = ContextVar("listener", default=None)


def _has_audience() -> bool:
    """A log is spared the line, and a widget shows its own."""
    if threading.current_thread() is not threading.main_thread():
        return False
    return is_running_a_cell() if in_notebook() else bool(sys.stderr and sys.stderr.isatty())


def _show(counts: list[Count], finished: threading.Event, line: Write | None) -> None:
    if not finished.wait(DELAY_SECONDS):
        from .progress_line import line_for, status_line

        with status_line(line) as write:
            while True:
                write(line_for(**vars(counts[:2][-1])))
                if finished.wait(TICK_SECONDS):
                    return


@contextmanager
def waiting(name: str, shown: bool = True, line: Write | None = None) -> Iterator[None]:
    """The outermost of these speaks for all the work inside it, or keeps it all silent.

    A widget gives a ``line`` of its own to write on.
    """
    if _counts.get() is not None:
        yield
        return
    counts, finished, ticker = [Count(name)], threading.Event(), None
    token = _counts.set(counts)
    try:
        if shown and (line or _has_audience()) and sys.platform != "emscripten":  # no threads there
            # The context tells a notebook which cell the line belongs to.
            ticker = threading.Thread(
                target=copy_context().run, args=(_show, counts, finished, line), daemon=True
            )
            ticker.start()
        yield
    finally:
        finished.set()
        _counts.reset(token)
        if ticker and ticker.is_alive():
            ticker.join()


def shows_progress(
    name: str,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """For what users call. A ``progress`` argument that is False, or a function, silences it."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(function)
        def call(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
            with waiting(name, options.get("progress") in (None, True)):
                return function(*args, **options)

        return call

    return decorate


@contextmanager
def reporter(progress: Progress, total: int, name: str) -> Iterator[Callable[[int], object]]:
    """A function to tell how many of the ``total`` are done."""
    with waiting(name, progress is True):
        if callable(progress):
            yield lambda done: progress(done, total)
            return
        counts, count = _counts.get() or [], Count(name, total)
        counts.append(count)
        try:
            yield lambda done: setattr(count, "done", done)
        finally:
            counts.pop()


@contextmanager
def listening(listener: Callable[[int, int], None]) -> Iterator[None]:
    """Tell a background thread's ``listener`` of the ``steps`` taken; it may raise to stop them."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def steps(items: Iterable[Item]) -> Iterator[Item]:
    """The items of a loop that can be long. No keyboard interrupts a background thread."""
    listed, listener = list(items), _listener.get()
    for done, item in enumerate(listed):
        if listener:
            listener(done, len(listed))
        yield item

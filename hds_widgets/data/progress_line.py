"""Drawing a line of progress that leaves nothing behind."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .notebook import in_notebook


def line_for(name: str, total: int | None, done: int, began: float) -> str:
    seconds = time.monotonic() - began
    line = f"{name}: {_clock(seconds)}"
    if total and done:
        left = _clock(seconds * (total - done) / done)
        line += f", {100 * done // total}% done, about {left} left"
    return line


def _clock(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


@contextmanager
def status_line(own: Callable[[str], None] | None = None) -> Iterator[Callable[[str], None]]:
    """A function that writes over its last line."""
    write = own or (_in_notebook() if in_notebook() else _in_terminal())
    try:
        yield write
    finally:
        write("")


def _in_notebook() -> Callable[[str], None]:
    """A notebook would keep the pink box of whatever went to stderr, so there it is a display."""
    from IPython.display import display

    nothing = {"text/html": ""}
    shown = display(nothing, raw=True, display_id=True)
    return lambda text: shown.update({"text/plain": text} if text else nothing, raw=True)


def _in_terminal() -> Callable[[str], None]:
    width = 0

    def write(text: str) -> None:
        nonlocal width
        width = max(width, len(text))
        print(f"\r{text:{width}}\r", end="", file=sys.stderr, flush=True)

    return write

"""Drawing a line of progress that leaves nothing behind."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from shutil import get_terminal_size

from tqdm import tqdm

from .notebook import in_notebook


def line_for(name: str, total: int | None, done: int, began: float) -> str:
    seconds = time.monotonic() - began
    if not total:
        return f"{name}: {tqdm.format_interval(seconds)}"
    width = min(get_terminal_size().columns - 1, 72)
    look = "{desc}: {percentage:3.0f}%|{bar}| {n}/{total} [{elapsed}, {remaining} left]"
    return tqdm.format_meter(done, total, seconds, width, name, bar_format=look)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """A function that writes over its last line."""
    write = _in_notebook() if in_notebook() else _in_terminal()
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

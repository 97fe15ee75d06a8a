"""The user's own line of code, however many of the package's calls lie between."""

import sys
import warnings
from collections.abc import Iterator
from types import FrameType

PACKAGE = __name__.partition(".")[0]


def frames_to_user() -> Iterator[FrameType]:
    """From this one outwards; the last is the user's."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        yield frame
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in (PACKAGE, "IPython"):
            return
        frame = frame.f_back


def warn(warning: Warning | str) -> None:
    warnings.warn(warning, stacklevel=len(list(frames_to_user())) - 1)

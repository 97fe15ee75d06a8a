"""Any panel as a matplotlib figure or a file, with no browser."""

from os import PathLike
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ..analysis.scene import scene_of
from ..drawing.matplotlib_renderer import figure_bytes, render
from .catalog import FIGURE_FORMATS, finished
from .saving import format_of, write_whole


def figure(source: Any, panel: str = "hds", **settings: Any) -> Figure:
    """One of the explorer's panels, drawn from the same numbers.

    Parameters
    ----------
    source
        An explorer, for its present view; or a cohort, with any of the explorer's traits as
        keywords.
    panel
        Any of the names that ``panels`` takes.
    """
    return render(finished(scene_of(source, **settings), panel))


def save_figure(
    source: Any, path: str | PathLike[str], panel: str = "hds", **settings: Any
) -> Path:
    """Write ``figure(source, panel)`` as PDF, SVG or PNG, by the file's ending."""
    format = format_of(path, FIGURE_FORMATS)
    return write_whole(path, figure_bytes(figure(source, panel, **settings), format))

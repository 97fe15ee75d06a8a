"""Any panel or result as a matplotlib figure or a file, with no browser."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..data.progress import shows_progress
from ..drawing.matplotlib_renderer import (
    draw_on,
    figure_bytes,
    in_columns,
    render,
    resize,
    set_note,
)
from ..drawing.paper.files import checked
from .catalog import FIGURE_FORMATS
from .describing import describe, require_no_choices
from .saving import format_of, write_whole


@shows_progress("Figure")
def figure(
    source: Any,
    panel: Any = None,
    *,
    width: str | float | None = None,
    height: float | None = None,
    dpi: float | None = None,
    note: bool | str = True,
    ax: Any = None,
    **settings: Any,
) -> Figure:
    """A result, or one of the explorer's panels, as a matplotlib figure at its size in print.

    Parameters
    ----------
    source : object
        An explorer, for its present settings, or a cohort. Any result, such as a curve, an ROC
        curve, a calibration or a scorecard. A dict of named results of one kind, to draw together,
        or a list of any, for a panel each. Or a matplotlib figure or axes that you have changed.
    panel : str or list of str, optional
        For an explorer or a cohort: "hds", the default, or any other name that ``panels`` takes,
        such as "kaplan_meier", "roc", "markers" or "overview". A list gives lettered panels. For a
        scorecard: the measures.
    width : {"single", "double"} or float, optional
        One column of a journal (85 mm), two (175 mm), or so many millimetres. By default one column,
        or two for several panels. The type is 7 to 9 points at any width.
    height : float, optional
        In millimetres. By default it suits the plot and its words.
    dpi : float, optional
        Dots per inch, for pixels. By default a file has 300, or 600 if it is a TIFF.
    note : bool or str, default True
        Whether to write the footnote, which says what the shading is and who the cases are; or words
        of your own for it.
    ax : Axes or list of Axes, optional
        Your own axes to draw on, one for each panel.
    **settings
        With a cohort: any of the explorer's traits, such as ``estimator="cox"`` or ``time=365``.
        With a result: its own choices, such as a scorecard's ``time``.

    Returns
    -------
    matplotlib.figure.Figure
        It needs no browser, and does not touch pyplot. Without ``ax``, its ``caption`` has the
        footnote's words.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> figure = hw.figure(hw.datasets.pbc(), "hds", estimator="cox")
    >>> figure.axes[0].get_ylabel(), round(figure.get_figwidth() * 25.4)
    ('HDS(t)', 85)
    """
    size, dpi = (checked("width", width), checked("height", height)), checked("dpi", dpi)
    if not isinstance(note, bool | str):
        raise TypeError(f"note is {note!r}. Give True, False or the footnote's words.")
    drawn: Any = _already_drawn(source)
    if drawn is not None:
        require_no_choices(Figure, [*filter(None, [panel, ax is not None and "ax"]), *settings])
        if note is not True:
            set_note(drawn, note)
    elif ax is not None:
        drawn = _already_drawn(draw_on(ax, describe(source, panel, **settings), note))
    else:
        description = describe(source, panel, **settings)
        drawn = render(description, size[0] or in_columns(description), size[1], note)
        size = None, None
    resize(drawn, *size)
    if dpi:
        drawn.set_dpi(dpi)
    return drawn


def _already_drawn(source: Any) -> Figure | None:
    """The figure that this is, or that these axes are in."""
    if isinstance(source, list | tuple | np.ndarray) and len(source):
        return _already_drawn(source[0])
    return source.figure.figure if isinstance(source, Figure | Axes) else None


@shows_progress("Figure")
def save_figure(
    source: Any,
    path: str | PathLike[str],
    panel: Any = None,
    *,
    width: str | float | None = None,
    height: float | None = None,
    dpi: float | None = None,
    note: bool | str = True,
    **settings: Any,
) -> Path:
    """Write a result, or one of the explorer's panels, to a file that a journal takes as it is.

    Parameters
    ----------
    source : object
        An explorer, for its present settings, or a cohort. Any result, such as a curve, an ROC
        curve, a calibration or a scorecard. A dict of named results of one kind, to draw together,
        or a list of any, for a panel each. Or a matplotlib figure or axes that you have changed.
    path : str or path
        Its ending gives the format: .pdf, .svg, .png, .tiff or .tif.
    panel : str or list of str, optional
        For an explorer or a cohort: "hds", the default, or any other name that ``panels`` takes,
        such as "kaplan_meier", "roc", "markers" or "overview". A list gives lettered panels. For a
        scorecard: the measures.
    width : {"single", "double"} or float, optional
        One column of a journal (85 mm), two (175 mm), or so many millimetres. By default one column,
        or two for several panels. The type is 7 to 9 points at any width.
    height : float, optional
        In millimetres. By default it suits the plot and its words.
    dpi : float, optional
        Dots per inch, for pixels. By default a file has 300, or 600 if it is a TIFF.
    note : bool or str, default True
        Whether to write the footnote, which says what the shading is and who the cases are; or words
        of your own for it.
    **settings
        With a cohort: any of the explorer's traits, such as ``estimator="cox"`` or ``time=365``.
        With a result: its own choices, such as a scorecard's ``time``.

    Returns
    -------
    Path
        The file written.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.save_figure(hw.datasets.pbc(), "hds.pdf").name
    'hds.pdf'
    >>> curves = {name: hw.roc(hw.datasets.pbc(name), 1100) for name in ("bili", "age")}
    >>> hw.save_figure(curves, "roc.tiff", width=89, dpi=300).name
    'roc.tiff'
    """
    format, dpi = format_of(path, (*FIGURE_FORMATS, "tif")), checked("dpi", dpi)
    drawn = figure(source, panel, width=width, height=height, note=note, **settings)
    return write_whole(path, figure_bytes(drawn, format, dpi))

"""Any result as a printed table, or as a file."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ..analysis.scene import Scene, has_scene, scene_of
from ..data.errors import listing
from ..data.progress import shows_progress
from ..drawing.frames import printed, require_printable
from ..drawing.side_by_side import side_by_side
from ..drawing.table import Printable, Table
from ..drawing.typeset.html import as_page
from ..drawing.typeset.latex import as_latex
from ..measures.curve import Curve, times_to_print
from ..measures.estimator import Estimator
from .catalog import TABLE_FORMATS
from .csv_tables import csv_text, frame_of
from .saving import format_of, write_whole
from .scene_tables import complete_table, printed_table


def _checked(result: Any, name: str | None, settings: dict[str, Any]) -> Any:
    """A scene, a dict of results, or one result."""
    if has_scene(result):
        return scene_of(result, **settings)
    if name is not None:
        raise TypeError(
            "A table's name goes with an explorer or a cohort. To choose a result's "
            "rows, give times=."
        )
    if isinstance(result, Mapping):
        if not result or len(set(map(str, result))) < len(result):
            raise ValueError("Give a dict with at least one result, each under its own name.")
        return {str(key): _single(one) for key, one in result.items()}
    return _single(result)


def _single(result: Any) -> Any:
    if isinstance(result, Estimator):
        return result.curve()
    if isinstance(result, pd.DataFrame | Table | Printable) or hasattr(result, "to_frame"):
        return result
    raise TypeError(
        f"There is no table of a {type(result).__name__}. Give a result such as a curve, a pandas "
        "DataFrame, a dict of those, or else one explorer or cohort."
    )


def _printed(result: Any, name: str | None, times: ArrayLike | None, **choices: Any) -> Table:
    if isinstance(result, Scene):
        return printed_table(result, name or "hds", times)
    if isinstance(result, dict):
        curves = [one for one in result.values() if isinstance(one, Curve)]
        times = times_to_print(curves) if times is None and len(curves) == len(result) else times
        return side_by_side(
            {key: _printed(one, None, times, **choices) for key, one in result.items()}
        )
    if isinstance(result, Table):
        if times is not None or choices:
            raise ValueError("This table's rows are chosen already. Give times= with the result.")
        return result
    return printed(result, times, **choices)


@shows_progress("Table")
def table(
    result: Any,
    name: str | None = None,
    *,
    times: ArrayLike | None = None,
    title: str | None = None,
    **settings: Any,
) -> Table:
    """A result as a journal prints it: a few rows, "estimate (95% CI)", and a footnote.

    Parameters
    ----------
    result : any result, DataFrame, dict of them, Explorer or Cohort
        What to print. The results in a dict stand side by side, under their names.
    name : str, optional
        With an explorer or a cohort: "hds", the default, "information", "model", "measure", "roc",
        "scorecard" or "sensitivity"; and if there are such, "contrasts", "causes", "groups" or "group_ratio".
    times : array-like of float, optional
        The times to show. By default they are a result's own if it has up to 25, and otherwise a
        few round ones, with an explorer's cursor. Each is computed, and never interpolated.
    title : str, optional
        In place of the table's own. Give "" for none.
    **settings
        With a cohort: any of the explorer's traits, such as ``estimator="cox"`` or ``time=365``.
        With a scorecard: ``against``, a model to set the others against.

    Returns
    -------
    Table
        A notebook shows it as HTML, and ``print`` as text.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> curve = hw.SmoothHDS().fit(hw.datasets.pbc()).curve()
    >>> hw.table(curve, times=[365, 1826]).lines[0]
    ('Time (days)', 'HDS (95% CI)', 'At risk')
    """
    made = _printed(_checked(result, name, settings), name, times, **settings)
    require_printable(len(made.lines) - 1, len(made.lines[0]))
    return made if title is None else replace(made, title=str(title))


def table_bytes(
    result: Any,
    format: str,
    name: str | None = None,
    *,
    times: ArrayLike | None = None,
    title: str | None = None,
    **settings: Any,
) -> bytes:
    if format == "csv":
        found = _checked(result, name, settings)
        if isinstance(found, Scene):
            return csv_text(complete_table(found, name or "hds", times)).encode()
        if settings:
            raise TypeError(
                f"A CSV file has a result's whole to_frame(), so leave out {listing(settings)}. A "
                "scorecard's contrasts() can be saved as a file of their own."
            )
        return csv_text(frame_of(found, times)).encode()
    made = table(result, name, times=times, title=title, **settings)
    if format == "docx":
        from ..drawing.typeset.word import as_word

        return as_word(made)
    return (as_latex if format == "tex" else as_page)(made).encode()


@shows_progress("Table")
def save_table(
    result: Any,
    path: str | PathLike[str],
    name: str | None = None,
    *,
    times: ArrayLike | None = None,
    title: str | None = None,
    **settings: Any,
) -> Path:
    """Write a result as CSV, or its printed table as LaTeX, Word or HTML.

    Users' text stays text: no cell can run as a spreadsheet formula, a LaTeX command or a script.

    Parameters
    ----------
    result : any result, DataFrame, dict of them, Explorer or Cohort
        What to write, as for ``table``.
    path : str or path
        Its ending gives the format. A .csv file has every row and column at full precision, and the
        definition if there are competing causes, weights or strata. A .tex, .docx or .html file has
        what ``table`` gives, fitted to a page. LaTeX needs no package.
    name : str, optional
        With an explorer or a cohort: which of its tables, as for ``table``.
    times : array-like of float, optional
        The times to write, as for ``table``. By default a .csv file has them all.
    title : str, optional
        In place of the printed table's own. Give "" for none.
    **settings
        With a cohort: any of the explorer's traits, such as ``estimator="cox"`` or ``time=365``.
        With a scorecard: ``against``, a model to set the others against.

    Returns
    -------
    Path
        The file written.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> curve = hw.SmoothHDS().fit(hw.datasets.pbc()).curve([365, 1100])
    >>> hw.save_table(curve, "hds.docx").name
    'hds.docx'
    """
    format = format_of(path, TABLE_FORMATS)
    return write_whole(
        path, table_bytes(result, format, name, times=times, title=title, **settings)
    )

"""One self-contained HTML page that reads like the results and methods of a paper."""

import base64
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..analysis import sentences
from ..analysis.design_text import columns_used
from ..analysis.results_text.findings import judged
from ..analysis.scene import Scene, scene_of
from ..data.errors import counted
from ..data.progress import shows_progress
from ..drawing.description import Chart, Sheet
from ..drawing.matplotlib_renderer import figure_bytes, render
from ..drawing.table import Table
from ..drawing.typeset.cells import is_heading
from ..drawing.typeset.html import as_html
from ..drawing.typeset.layout import Page, fitted
from .reporting.sections import write
from .saving import as_consent, format_of, write_whole

PAGE = Page(width=490, height=720, gap=10.2, ems={9: 9})
DPI = 200
PIXELS_PER_INCH = 120
"""On a screen, so that a figure's type is about as large as its caption's."""


def _image(picture: Chart | Sheet) -> dict[str, Any]:
    """Pixels, since a vector figure would carry the exact numbers of every point."""
    drawn = render(picture, note=False)
    return {
        "data": base64.b64encode(figure_bytes(drawn, "png", dpi=DPI)).decode(),
        "note": drawn.caption,
        "pixels": round(PIXELS_PER_INCH * drawn.get_figwidth()),
        "millimetres": round(25.4 * drawn.get_figwidth()),
    }


def _parts(table: Table) -> list[str]:
    """One that is too wide for a page is split by columns, as it would be in Word."""
    layout, parts = fitted(table, PAGE), []
    for block in layout.blocks:
        lines = tuple(
            line if is_heading(table, line) else tuple(line[at] for at in block.columns)
            for line in (table.lines[0], *layout.lines(block))
        )
        over = tuple(table.over[at] for at in block.columns if table.over)
        note = table.note * (block is layout.blocks[-1])
        parts.append(as_html(replace(table, lines=lines, over=over, note=note)))
    return parts


def report_html(scene: Scene, row_level: bool = False) -> str:
    scene = replace(
        scene,
        show_events=scene.show_events and row_level,
        band="pointwise" if scene.band == "none" else scene.band,
    )
    view, cohort = scene.view, scene.view.original
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined,
        trim_blocks=True,
    )  # fmt: skip
    templates.filters |= {"image": _image, "parts": _parts}
    title, about = f"How well {judged(view)} discriminates", sentences.heading(view)
    if scene.models is not None:
        title, about = f"Performance of {counted(len(scene.models), 'model')}", cohort.summary()
    return templates.get_template("report.html").render(
        title=f"{cohort.name}: " * bool(cohort.name) + title,
        heading=f"{about} · {columns_used(cohort)}",
        blocks=write(scene, row_level).blocks,
    )


@shows_progress("Report")
def report(
    source: Any, path: str | PathLike[str], *, row_level: bool = False, **settings: Any
) -> Path:
    """Write an HTML page that reads like the results and methods of a paper, and opens offline.

    It says who was analysed and with which columns, and gives the Kaplan-Meier curve, the conclusion
    at the cursor's time, whether other estimators and bandwidths agree, and the scorecard.

    Parameters
    ----------
    source : Explorer or Cohort
        An explorer, for its present settings, or a cohort.
    path : str or path
        The file, ending in .html.
    row_level : bool, default False
        Whether the page may hold subjects' own values and labels.
    **settings
        With a cohort: any of the explorer's traits, such as ``time=365`` or ``models={...}``.

    Returns
    -------
    Path
        The file written.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> hw.report(hw.datasets.veteran(), "report.html", time=60).name
    'report.html'
    """
    format_of(path, ("html", "htm"))
    return write_whole(
        path, report_html(scene_of(source, **settings), as_consent(row_level)).encode()
    )

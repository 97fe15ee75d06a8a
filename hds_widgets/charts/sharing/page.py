"""One HTML file in which the explorer's first tab still works, with no kernel and no network."""

import base64
import hashlib
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...analysis import methods_text, sentences
from ...analysis.design_text import columns_used
from ...analysis.scene import Scene, scene_of
from ...data.progress import Progress, shows_progress
from ...data.resources import shipped
from ...drawing.matplotlib_renderer import figure_bytes, render
from ...measures.catalog import applicable, hds_estimators
from ...survival.score import score_name
from ..explanations import EXPLANATIONS
from ..saving import as_consent, format_of, write_whole
from .contents import Contents
from .discretion import FEWEST
from .encoding import packed


def _digest(text: str) -> str:
    """By which the Content-Security-Policy allows this script or style sheet, and no other."""
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _fixed(scene: Scene) -> list[str]:
    """What the sender chose that the page has no control for, and that a reader must not miss."""
    settings = scene.view.settings
    remarks = ["The score is shuffled, so all that you see is noise"] * settings.shuffle
    remarks += ["Estimates are not corrected for bias"] * (not settings.bias_correction)
    return remarks + ["Each bandwidth is turned into a number of neighbours"] * settings.nearest


def page_html(scene: Scene, row_level: bool = False, progress: Progress = True) -> str:
    view, cohort = scene.view, scene.view.original
    contents = Contents(scene, row_level)
    contents.compute(progress)
    data, opening = contents.json(), contents.opening()
    offered = {estimator["name"] for estimator in data["estimators"]}
    absent = [hds_estimators()[name].label for name in applicable(cohort) if name not in offered]
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["digest"] = _digest
    is_alone, plain = len(cohort.marker_names) == 1, replace(scene, band="none")
    return templates.get_template("page.html").render(
        script=(shipped("js/bundles") / "page.js").read_text("utf-8"),
        style=Path(__file__).with_name("page.css").read_text("utf-8"),
        data=packed(data),
        picture=base64.b64encode(figure_bytes(render(opening.chart), "png", dpi=140)).decode(),
        name=cohort.name,
        markers=cohort.marker_names[0] if is_alone else f"{len(cohort.marker_names)} markers",
        is_alone=is_alone,
        heading=f"{sentences.heading(view)} · {columns_used(cohort)}",
        fixed=_fixed(scene),
        sentence=opening.words["sentences"][data["opening"]["time"]],
        score=score_name(view.cohort),
        explanations=EXPLANATIONS,
        row_level=row_level,
        fewest=FEWEST,
        absent=absent,
        audit=cohort.audit.lines(name_rows=row_level),
        methods=methods_text.paragraph(plain, first_tab=True),
        references=methods_text.references(plain, first_tab=True),
    )


@shows_progress("Page")
def share(
    source: Any, path: str | PathLike[str], *, row_level: bool = False, **settings: Any
) -> Path:
    """Write an interactive HTML page to send to someone who has no Python.

    It opens offline, at the present settings. The estimator, both bandwidths and the time cursor
    drive HDS(t) with its interval, the hazard strips, the information and the sentence. They snap to
    a grid that is computed here, so every number on the page is Python's.

    Parameters
    ----------
    source : Explorer or Cohort
        An explorer, for its present settings, or a cohort.
    path : str or path
        The file, ending in .html.
    row_level : bool, default False
        Whether the page may hold subjects' own values and labels. It then plots every subject.
    **settings
        With a cohort: any of the explorer's traits, such as ``estimator="cox"`` or ``time=365``.

    Returns
    -------
    Path
        The file written.

    Notes
    -----
    Intervals are pointwise. One that needs a bootstrap is computed only at the bandwidths at which
    its estimator opens, and elsewhere the page says that there is none. Above 2,000 rows, or with a
    cross-validated score, only your own estimator is bootstrapped.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> cohort = hw.scenarios.UShaped().sample(6000, seed=0)
    >>> hw.share(cohort, "page.html").name
    'page.html'
    """
    format_of(path, ("html", "htm"))
    return write_whole(
        path, page_html(scene_of(source, **settings), as_consent(row_level)).encode()
    )

"""One self-contained HTML page of an analysis."""

import base64
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from ..analysis import bandwidth_grid, cases_and_controls, cox_model, methods_text, sentences
from ..analysis.causes import has_causes
from ..analysis.design_text import columns_used, cox_remarks
from ..analysis.groups import Groups, has_groups
from ..analysis.scene import Scene, scene_of
from ..data.arrays import Floats
from ..data.errors import DataError
from ..drawing.matplotlib_renderer import figure_bytes
from ..drawing.style import round_ticks
from .axes import time_domain
from .catalog import PICTURES
from .export import figure
from .saving import as_consent, format_of, write_whole
from .scene_tables import causes_table, groups_table
from .tables import html_text

PACKAGES = ("hds_widgets", "numpy", "scipy", "pandas", "matplotlib", "lifelines")
# A report does not know from where it was asked for.
UNANSWERED = (
    "Follow-up also ends in other ways, and absolute risks depend on whether any of those is a "
    "competing event, such as death from another cause. Say which are: in the explorer, above the "
    "controls; in Python, with competing_value=; or on the command line, with --competing-value or "
    "--no-competing."
)


@dataclass(frozen=True)
class Section:
    """What stands under one heading of ``report.html``, in this order."""

    paragraphs: Sequence[str] = ()
    lines: Sequence[str] = ()
    figures: dict[str, Figure] = field(default_factory=dict)
    table: pd.DataFrame | None = None
    caption: str = ""


def _figures(scene: Scene, *names: str) -> dict[str, Figure]:
    return {PICTURES[name].label: figure(scene, name) for name in names}


def _data(scene: Scene, row_level: bool) -> Section:
    audit = scene.view.original.audit.lines(name_rows=row_level)
    return Section(lines=audit, figures=_figures(scene, "subjects") if row_level else {})


def _table_times(scene: Scene) -> Floats:
    view = scene.view
    ticks = round_ticks(*time_domain(view.original), 10)
    times = ticks[(ticks >= view.times[0]) & (ticks <= view.times[-1])]
    return times if len(times) else np.array([scene.time])


def _caption(*parts: str) -> str:
    return f"Table: {'; '.join(filter(None, parts))}."


def _hds(scene: Scene, row_level: bool) -> Section:
    view, hds = scene.view, scene.view.hds
    curve = hds.with_interval(_table_times(scene))
    if not hds.curve().interval:
        hds.band_at(scene.time)
    return Section(
        [sentences.sentence(view, scene.time), *hds.fitted().cautions(name_subjects=row_level)],
        figures=_figures(replace(scene, show_causes=False), "hds"),
        table=curve.to_frame(),
        caption=_caption(curve.title, curve.interval, *sentences.design_remarks(view)),
    )


def _causes(scene: Scene) -> Section:
    table = causes_table(scene, _table_times(scene))
    return Section(
        [f"Each cause is the event in turn, and the others compete. Causes other than "
         f"{scene.view.original.cause} have automatic bandwidths."],
        table.attrs["left_out"],
        {"HDS(t) of every cause": figure(replace(scene, show_causes=True), "hds")},
        table.drop(columns="definition", errors="ignore"),
        _caption("cause-specific HDS(t), with pointwise 95% intervals"),
    )  # fmt: skip


def _groups(scene: Scene) -> Section:
    table, scoring = groups_table(scene, _table_times(scene)), Groups(scene).scoring
    remarks = sentences.design_remarks(scene.view)
    return Section(
        lines=table.attrs["left_out"],
        figures=_figures(scene, "groups"),
        table=table.drop(columns="definition", errors="ignore"),
        caption=_caption("HDS(t), with pointwise 95% intervals", scoring, *remarks),
    )


def _group_ratio(scene: Scene) -> Section:
    found = Groups(scene)
    (new, old), figures = found.pair(), _figures(scene, "group_ratio")
    words = sentences.group_sentence(scene, new.label, old.label, found.ratio_at_cursor())
    ratio = found.ratio_with_interval(_table_times(scene))
    caption = _caption(ratio.title, ratio.interval, found.scoring)
    return Section([words], figures=figures, table=ratio.to_frame(), caption=caption)


def _information(scene: Scene) -> Section:
    view, running = scene.view, Figure(figsize=(6.4, 3.4), layout="constrained")
    view.information().curve().plot(running.subplots())
    table = view.information_interval()
    figures = {"Running integral of the information": running}
    return Section([f"{sentences.information_summary(view)}."], figures=figures, table=table)


def _sensitivity(scene: Scene) -> Section:
    verdict = bandwidth_grid.grid(scene.view).finish().sentence(scene.time)
    return Section([verdict], figures=_figures(scene, "fan", "cross_validation"))


def _other_measure(scene: Scene) -> Section:
    curve = cases_and_controls.measure_curves(scene)[0]
    notes = sorted(set("; ".join(curve.note[np.isfinite(curve.estimate)]).split("; ")) - {""})
    return Section(
        [f"{curve.measure} ({curve.title}): {curve.definition}."],
        [f"At some times: {note}" for note in notes],
        _figures(scene, "measure"),
    )


def _cox_model(scene: Scene) -> Section:
    table = cox_model.model(scene.view).table
    remarks = cox_remarks(scene.view.original)
    return Section(
        table=table.drop(columns=["coefficient", "se", "ph_statistic"]),
        caption=_caption(*remarks) * bool(remarks),
    )


def _methods(scene: Scene) -> Section:
    return Section([methods_text.paragraph(scene)], methods_text.references(scene))


def _versions(_: Scene) -> Section:
    packages = (f"{name} {version(name)}" for name in PACKAGES)
    return Section([", ".join([f"Python {platform.python_version()}", *packages])])


def _if_available(section: Callable[[Scene], Section], scene: Scene) -> Section:
    try:
        return section(scene)
    except DataError as error:
        question = scene.view.original.statuses.question
        return Section(
            [f"Not available. {UNANSWERED if question and question in str(error) else error}"]
        )


def _png(drawn: Figure) -> str:
    """Pixels, since a vector figure would carry the exact numbers of every point."""
    return base64.b64encode(figure_bytes(drawn, "png", dpi=130)).decode()


def report_html(scene: Scene, row_level: bool = False) -> str:
    scene = replace(
        scene,
        show_events=scene.show_events and row_level,
        band="pointwise" if scene.band == "none" else scene.band,
    )
    cohort, parts = scene.view.original, {}
    if has_causes(cohort):
        parts["Causes"] = _causes
    if has_groups(cohort):
        parts |= {"Groups": _groups, "Ratio between groups": _group_ratio}
    first = "Cumulative incidence" if has_causes(cohort) else "Survival"
    sections: dict[str, Callable[[Scene], Section]] = {
        "Data": partial(_data, row_level=row_level),
        f"{first} by score": lambda _: Section(figures=_figures(scene, "kaplan_meier")),
        "Hazard discrimination summary": partial(_hds, row_level=row_level),
        **parts,
        "Mutual information": _information,
        "Bandwidth sensitivity": _sensitivity,
        "Cases and controls": _other_measure,
        "Cox model": _cox_model,
        "Methods": _methods,
        "Versions": _versions,
    }
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {"png": _png, "table": html_text}
    return templates.get_template("report.html").render(
        title=scene.view.original.name or "HDS report",
        heading=f"{sentences.heading(scene.view)} · {columns_used(cohort)}",
        sections={name: _if_available(section, scene) for name, section in sections.items()},
    )


def report(
    source: Any, path: str | PathLike[str], *, row_level: bool = False, **settings: Any
) -> Path:
    """Write an HTML page that opens offline: audit, figures, tables, sensitivity and methods.

    Parameters
    ----------
    source : Explorer or Cohort
        An explorer, for its present settings, or a cohort.
    path : str or path
        The file, ending in .html.
    row_level : bool, default False
        Whether the page may hold subjects' own values and labels.
    **settings
        With a cohort: any of the explorer's traits, such as ``estimator="cox"`` or ``time=365``.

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

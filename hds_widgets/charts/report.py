"""One self-contained HTML page of an analysis."""

import base64
import platform
from collections.abc import Callable
from dataclasses import replace
from html import escape
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..analysis import bandwidth_grid, cases_and_controls, cox_model, methods_text, sentences
from ..analysis.scene import Scene, scene_of
from ..data.errors import DataError
from ..drawing.style import round_ticks
from ..inference.bootstrap import bootstrap
from . import geometry
from .catalog import FIGURES
from .export import figure, figure_bytes
from .saving import format_of, write_whole
from .tables import html_text

PACKAGES = ("hds_widgets", "numpy", "scipy", "pandas", "matplotlib")
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
img { max-width: 100%; width: 40rem; display: block }
table { border-collapse: collapse; margin: 1rem 0; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 2px 10px; border-bottom: 1px solid #ddd; text-align: right }
h2 { margin-top: 2rem; border-bottom: 1px solid #ddd }
"""


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _items(lines: Any) -> str:
    return "<ul>" + "".join(f"<li>{escape(line)}</li>" for line in lines) + "</ul>"


def _image(drawn: Figure, description: str) -> str:
    """Pixels, since a vector figure would carry the exact numbers of every point."""
    data = base64.b64encode(figure_bytes(drawn, "png", dpi=130)).decode()
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{data}">'


def _panels(scene: Scene, *names: str) -> str:
    return "".join(_image(figure(scene, name), FIGURES[name]) for name in names)


def _hds(scene: Scene, row_level: bool) -> str:
    view = scene.view
    picture = _panels(scene, "hds")
    ticks = round_ticks(*geometry.time_domain(view.original), 10)
    times = ticks[(ticks >= view.times[0]) & (ticks <= view.times[-1])]
    times = times if len(times) else np.array([scene.time])
    curve = view.hds.fitted().curve(times)
    if not curve.interval:
        view.hds.band_at(scene.time)
        curve = bootstrap(
            view.estimator(),
            view.cohort,
            times,
            replicates=view.replicates,
            seed=view.settings.seed,
            progress=False,
        )
    return (
        _paragraph(sentences.sentence(view, scene.time))
        + "".join(map(_paragraph, view.hds.fitted().cautions(name_subjects=row_level)))
        + picture
        + html_text(curve.to_frame())
        + _paragraph(f"Table: {curve.title}; {curve.interval}.")
    )


def _information(scene: Scene) -> str:
    table, running = (
        scene.view.information_interval(),
        Figure(figsize=(6.4, 3.4), layout="constrained"),
    )
    scene.view.information().curve().plot(running.subplots())
    return (
        _paragraph(sentences.information_summary(scene.view) + ".")
        + _image(running, "Running integral of the information")
        + html_text(table)
    )


def _cases(scene: Scene) -> str:
    curve = cases_and_controls.measure_curves(scene)[0]
    notes = sorted(set(curve.note[np.isfinite(curve.estimate)]) - {""})
    caption = _paragraph(f"{curve.measure} ({curve.title}): {curve.definition}.")
    return caption + _panels(scene, "measure") + _items(f"At some times: {note}" for note in notes)


def report_html(scene: Scene, row_level: bool = False) -> str:
    scene = replace(
        scene,
        show_events=scene.show_events and row_level,
        band="pointwise" if scene.band == "none" else scene.band,
    )
    view = scene.view
    sections: dict[str, Callable[[], str]] = {
        "Data": lambda: (
            _items(view.original.audit.lines(name_rows=row_level))
            + (_panels(scene, "subjects") if row_level else "")
        ),
        "Hazard discrimination summary": lambda: _hds(scene, row_level),
        "Mutual information": lambda: _information(scene),
        "Bandwidth sensitivity": lambda: (
            _paragraph(bandwidth_grid.grid(view).finish().sentence(scene.time))
            + _panels(scene, "fan", "cross_validation")
        ),
        "Cases and controls": lambda: _cases(scene),
        "Cox model": lambda: html_text(
            cox_model.model(view).table.drop(columns=["coefficient", "se", "ph_statistic"])
        ),
        "Methods": lambda: (
            _paragraph(methods_text.paragraph(scene)) + _items(methods_text.references(scene))
        ),
        "Versions": lambda: _paragraph(
            ", ".join(
                [
                    f"Python {platform.python_version()}",
                    *(f"{name} {version(name)}" for name in PACKAGES),
                ]
            )
        ),
    }
    body = [
        f"<h1>{escape(view.original.name or 'HDS report')}</h1>",
        _paragraph(sentences.heading(view)),
    ]
    for heading, content in sections.items():
        try:
            body.append(f"<h2>{heading}</h2>{content()}")
        except DataError as error:
            body.append(f"<h2>{heading}</h2>{_paragraph(f'Not available. {error}')}")
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    head = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}">'
    head += "<title>HDS report</title>"
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}<style>{STYLE}</style></head><body>\n'
        + "\n".join(body)
        + "\n</body></html>\n"
    )


def report(
    source: Any, path: str | PathLike[str], *, row_level: bool = False, **settings: Any
) -> Path:
    """Write an HTML page that opens offline: audit, figures, tables, sensitivity and methods.

    ``source`` and ``settings`` are as for ``figure``. The page holds no subject's values or labels
    unless ``row_level`` is true.
    """
    format_of(path, ("html", "htm"))
    return write_whole(path, report_html(scene_of(source, **settings), row_level).encode())

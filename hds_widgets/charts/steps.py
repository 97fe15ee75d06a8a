"""HDS and the mutual information, built up from single events (Liang 2015, Figures 4.10, 4.11)."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..analysis.scene import Scene
from ..analysis.view import View
from ..core.formatting import fixed, number
from ..data.arrays import Floats
from ..data.cohort import Cohort
from ..drawing.description import Axis, Chart, Line, Points, Segments, Sheet
from ..drawing.style import BLUE, GREY, INK, ORANGE, rate_unit, round_up, typical_top
from ..hazard.strips.kernel_hazard import marginal_hazards
from ..measures.hds.graphical import GraphicalHDS
from ..measures.hds.smooth import SmoothHDS
from ..measures.information.mutual_information import information_decimals
from .axes import follow_up_axis
from .information import LOG_RATIO, integral, log_ratio_axis
from .subjects import events_left_out, shown_events

RATIO = "Hazard ratio"
STEPS = {
    "hds_steps": ("1. Hazards", "2. Ratios", "3. Average"),
    "information_steps": ("1. Hazards", "2. Log ratios", "3. Area"),
}
CAPTIONS = {
    "1. Hazards": "At each event: the hazard of everyone (grey), and of those with a similar score "
    "(blue if higher, orange if lower).",
    "2. Ratios": "Divide the one by the other. That is the case's hazard ratio: their hazard over "
    "everyone's.",
    "3. Average": "Average the ratios of the events near each time. That is HDS(t).",
    "2. Log ratios": "Take the logarithm of each ratio. Their plain mean is {plain}. Weighted by each "
    "event's share of the cohort, which is larger once others have been censored, it is {mean}.",
    "3. Area": "Each event is as wide as that share. The signed area is the mutual information: mean "
    "log ratio {mean} × share with an event {share} = {total} nats.",
}


def hds_steps(scene: Scene) -> Sheet:
    view = scene.view
    kind = GraphicalHDS if view.settings.uses_strips else SmoothHDS
    fitted: Any = view.configure(kind).fit(view.cohort)
    ratios = fitted.event_values(shown_events(view.cohort)[0])
    divided = _events(view, ratios, ratios, _from_zero(RATIO, ratios), reference=1)
    mean = Line(view.times, fitted.values(view.times), colour=INK, width=3)
    averaged = replace(divided, marks=(mean, *divided.marks))
    return _sheet(scene, "HDS(t)", "hds_steps", _hazards(view, ratios), divided, averaged)


def information_steps(scene: Scene) -> Sheet:
    view = scene.view
    logs = view.information().event_values(shown_events(view.cohort)[0])
    logged = _events(view, np.exp(logs), logs, log_ratio_axis(logs), reference=0)
    area = replace(integral(view, with_events=True), running=None)  # the steps end in the total
    charts = _hazards(view, np.exp(logs)), logged, area
    sheet, sums = _sheet(scene, "Mutual information", "information_steps", *charts), _sums(view)
    filled = (replace(chart, caption=chart.caption.format(**sums)) for chart in sheet.charts)
    return replace(sheet, charts=tuple(filled))


def _sums(view: View) -> dict[str, str]:
    """The factors get a digit more than their product, so that a reader's own comes out the same."""
    fitted, decimals = view.information(), information_decimals(view.cohort)
    return {
        "plain": fixed(fitted.event_values().mean(), decimals + 1),
        "mean": fixed(fitted.estimate_ / fitted.incidence_, decimals + 1),
        "share": number(fitted.incidence_),
        "total": fixed(fitted.estimate_, decimals),
    }


def _sheet(scene: Scene, title: str, name: str, *charts: Chart) -> Sheet:
    view = scene.view
    steps = zip(STEPS[name], charts, strict=True)
    sample = events_left_out(view.cohort)
    named = (
        replace(chart, title=step, caption=_caption(view.cohort, step), footnote=sample)
        for step, chart in steps
    )
    if scene.interactive:
        return Sheet(title, tuple(named))
    # On paper the panels have letters, and the axes units.
    plain = {RATIO: RATIO, LOG_RATIO: f"{LOG_RATIO} (nats)"}
    plain["Hazard"] = f"Hazard ({rate_unit(view.original.time_unit)})"
    lettered = (
        replace(one, title=one.title[3:], y=replace(one.y, label=plain[one.y.label]))
        for one in named
    )
    return Sheet(title, tuple(lettered))


def _caption(cohort: Cohort, step: str) -> str:
    """With what the study's design changes in the step."""
    rows, caption = cohort.rows, CAPTIONS[step]
    if step == "1. Hazards" and rows.stratum is not None:
        return f"{caption} Both are within the subject's own stratum."
    if step == "3. Average" and rows.sampling_weight is not None:
        return f"{caption} Each event counts by its sampling weight."
    if step == "3. Area" and rows.has_competing:
        return caption.replace("is the mutual", "is this cause's part of the mutual")
    return caption


def _from_zero(label: str, values: Floats) -> Axis:
    return Axis(label, (0, round_up(typical_top(values) or 1)))


def _events(view: View, ratios: Floats, heights: Floats, y: Axis, **rest: Any) -> Chart:
    _, times, subjects = shown_events(view.cohort)
    marks = tuple(
        Points(times[own], heights[own], subjects[own], colour=colour)
        for own, colour in ((ratios > 1, BLUE), (ratios <= 1, ORANGE))
    )
    return Chart("", follow_up_axis(view.original), y, marks, **rest)


def _hazards(view: View, ratios: Floats) -> Chart:
    events, times, subjects = shown_events(view.cohort)
    marginal = marginal_hazards(view.strips(), events)
    own = marginal * ratios
    chart = _events(view, ratios, own, _from_zero("Hazard", own))
    points = Points(times, marginal, subjects, colour=GREY, radius=2)
    links = Segments(times, marginal, times, own, subjects, colour=GREY, opacity=0.5)
    return replace(chart, marks=(points, *chart.marks, links))

"""The mutual information as a signed area over the cumulative incidence, with a step for each event time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..analysis import sentences
from ..analysis.scene import Check, Scene
from ..analysis.view import View
from ..core.formatting import p_equals
from ..data.arrays import Floats, divide, running_sum
from ..data.cohort import Cohort
from ..drawing.description import Area, Axis, Chart, Line, Points, RunningTotal
from ..drawing.style import BLUE, GREY, INK, ORANGE, padded, round_up
from ..hazard.surface.dependence import dependence_p_value
from ..measures.information.mutual_information import information_decimals
from ..survival.score import score_kind
from .subjects import evenly, shown_events

LOG_RATIO = "Log hazard ratio"
MOST_STEPS = 320


def information(scene: Scene) -> Chart:
    """Only the screen has the events, which need a much taller axis than the area does."""
    view, chart = scene.view, integral(scene.view, with_events=scene.interactive)
    times, shares, _ = view.information().steps()
    positions = np.interp(view.times, times, np.cumsum(shares) - shares / 2)
    heights = view.information().decomposition(view.times).estimate
    smooth = Line(positions, heights, long_label="Smoothed", colour=INK, width=1.6)
    test = f"{p_equals(dependence_p_value(view.cohort))}; " * (scene.band == "noise")
    note = test + sentences.information_summary(view, brief=scene.interactive)
    y = replace(chart.y, label=LOG_RATIO + " (nats)" * (not scene.interactive))
    if not scene.interactive:
        kind = score_kind(view.cohort)
        note = (
            f"the signed area is the mutual information{f' ({kind})' * (kind != 'marker')}: {note}"
        )
    return replace(chart, y=y, marks=(smooth, *chart.marks), note=note)


def compute_information(scene: Scene, check: Check) -> Iterator[None]:
    if scene.interactive and scene.band != "none" and scene.view.settings.uses_strips:
        scene.view.information_interval(progress=check)
        yield


def integral(view: View, with_events: bool) -> Chart:
    fitted = view.information()
    times, shares, heights = fitted.steps()
    edges, running = running_sum(shares), running_sum(shares * heights)
    # Steps narrower than a pixel are merged, which keeps their area.
    kept = evenly(len(edges), MOST_STEPS + 1)
    merged, ends = divide(np.diff(running[kept]), np.diff(edges[kept]), 0), times[kept[1:] - 1]
    x, y = np.repeat(edges[kept], 2), np.concatenate([[0], np.repeat(merged, 2), [0]])
    totals = running[None, kept]
    if not fitted.uses_strips:
        curve = fitted.curve(ends)
        totals = np.vstack([totals, np.pad([curve.lower, curve.upper], ((0, 0), (1, 0)))])
    chart = Chart(
        "Mutual information",
        Axis(_incidence_label(view.cohort), (0, min(round_up(1.03 * edges[-1]), 1))),
        Axis(LOG_RATIO, padded(y.min(), y.max(), 0.1)),
        (
            Area(x, np.maximum(y, 0), colour=BLUE, opacity=0.5),
            Area(x, np.minimum(y, 0), colour=ORANGE, opacity=0.5),
        ),
        running=RunningTotal(ends, edges[kept], totals, information_decimals(view.cohort)),
    )
    if not with_events:
        return replace(chart, reference=0)
    events, event_times, subjects = shown_events(view.cohort)
    middles = (edges[1:] - shares / 2)[np.searchsorted(times, event_times)]
    points = Points(middles, fitted.event_values(events), subjects, colour=GREY, radius=1.6)
    return replace(chart, y=log_ratio_axis(points.y), marks=(*chart.marks, points))


def _incidence_label(cohort: Cohort) -> str:
    if cohort.rows.has_competing:
        return "Cumulative incidence of the event"
    return "Share who have had the event, 1 − S(t)"


def log_ratio_axis(heights: Floats) -> Axis:
    low, high = np.quantile(heights, [0.01, 0.99])
    limits = float(min(np.floor(low - 0.2), -1)), float(max(np.ceil(high + 0.2), 1))
    return Axis(LOG_RATIO, limits)

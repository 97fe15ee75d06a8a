"""The explorer's charts, less whatever would give away one subject's time or marker.

Unlike a report's pixels, the page's numbers can be read exactly by anyone who opens its source.
"""

import re
from dataclasses import replace

import numpy as np

from ...analysis.scene import Scene
from ...analysis.view import View
from ...core.risk_sets import risk_sets
from ...data.arrays import Bools, Floats, divide, running_sum
from ...data.errors import DataError
from ...drawing.description import Area, Chart, Line
from ...drawing.style import padded, round_up
from ...hazard.strips.kernel_hazard import everyone, strip_at
from ...survival.score import marker_axis
from .. import hazard_strips
from ..information import integral

FEWEST = 5
"""The events behind any point of a hazard, and behind any bar of the information."""
FEWEST_IN_STRIP = 10


def require_enough_events(view: View) -> None:
    if view.cohort.n_events < FEWEST:
        raise DataError(
            f"With under {FEWEST} events, every plot would show single subjects. If the reader may "
            "see those, include subjects' own values (row_level=True)."
        )


def on_round_times(chart: Chart, step: float) -> Chart:
    """The time axis ends at the last subject's exit, and the fading begins at another's."""
    low, high = chart.x.limits or (0, 1)
    limits = float(np.floor(low / step) * step), float(np.ceil(high / step) * step)
    ends = dict(zip((low, high), limits, strict=True))
    thin = [[ends.get(end, round(end / step) * step) for end in part] for part in chart.thin]
    return replace(chart, x=replace(chart.x, limits=limits), thin=tuple((a, b) for a, b in thin))


def _event_times(view: View, marker_value: float | None = None) -> Floats:
    """One for each event of everyone or of a strip, in order."""
    strips = view.strips()
    rows = risk_sets(strips.cohort).event_rows
    if marker_value is not None:
        level, (low, high) = marker_axis(strips.cohort).bin_of[rows], strips.bounds(marker_value)
        rows = rows[(low <= level) & (level < high)]
    return strips.cohort.rows.stop[rows]


def _has_enough_events(view: View, marker_value: float | None = None) -> Bools:
    events, reach = _event_times(view, marker_value), view.strips().time_reach(view.times)
    before = np.searchsorted(events, view.times - reach, side="right")
    return np.searchsorted(events, view.times + reach) - before >= FEWEST


def hazard(scene: Scene, row_level: bool) -> Chart:
    """A kernel over a lone event peaks at its very time, so such stretches are left blank."""
    view, centre = scene.view, scene.marker_value
    sheet = hazard_strips.strips(scene, times=view.times)
    # Everyone's numbers at risk would be taken for the strip's.
    chart = replace(sheet.charts[0], note=sheet.note, at_risk=(), risk_table=())
    strip = strip_at(view.strips(), centre)
    *fitted, observed, overall = (mark for mark in chart.marks if isinstance(mark, Line))
    lines = [*fitted, observed, overall]
    if not row_level:
        in_strip = (strip.at_risk(view.times) >= FEWEST) & (strip.size >= FEWEST_IN_STRIP)
        in_all = _has_enough_events(view) & (everyone(view.cohort).at_risk(view.times) >= FEWEST)
        shown = [in_strip & in_all] * len(fitted)
        shown += [in_strip & _has_enough_events(view, centre), in_all]
        lines = [
            replace(line, y=np.where(where, line.y, np.nan))
            for line, where in zip(lines, shown, strict=True)
        ]
        if strip.size < FEWEST_IN_STRIP:
            chart = replace(chart, note="")
        if not np.any(shown[:-1]):
            chart = replace(chart, message="Too few in this strip to show. Widen the bandwidths.")
    # A label goes on to count the strip's events, and two such counts can single a subject out.
    lines = [replace(line, label=re.split(r"\s*[\n(]", line.label)[0]) for line in lines]
    top = 1.05 * np.nan_to_num([line.y for line in lines]).max()
    return replace(chart, marks=tuple(lines), y=replace(chart.y, limits=(0, round_up(top or 1e-9))))


def information(view: View) -> tuple[Chart, Floats]:
    """The integral, and where each of the page's times lies on it.

    The explorer has a step for each event time. Here they are merged, which keeps their area, into
    bars that end at the page's times.
    """
    chart, (times, shares, heights) = integral(view, with_events=False), view.information().steps()
    edges, running = running_sum(shares), running_sum(shares * heights)
    passed, events = np.searchsorted(times, view.times, side="right"), _event_times(view)
    kept, last = [0], 0
    for place, count in zip(passed, np.searchsorted(events, view.times, side="right"), strict=True):
        if count - last >= FEWEST and len(events) - count >= FEWEST:
            kept, last = [*kept, place], count
    kept.append(len(times))
    merged = divide(np.diff(running[kept]), np.diff(edges[kept]), 0)
    x, y = np.repeat(edges[kept], 2), np.concatenate([[0], np.repeat(merged, 2), [0]])
    areas = [mark for mark in chart.marks if isinstance(mark, Area)]
    marks = [
        replace(area, x=x, y=side(y, 0))
        for area, side in zip(areas, (np.maximum, np.minimum), strict=True)
    ]
    up = replace(chart.y, limits=padded(y.min(), y.max(), 0.1))
    return replace(chart, marks=tuple(marks), y=up, running=None), edges[passed]

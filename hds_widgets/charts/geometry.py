"""What the panels show, as arrays and axis ranges, for widgets and static figures alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis.view import View
from ..core.cache import cached
from ..core.risk_sets import risk_sets
from ..core.time_grid import time_range, time_scale
from ..data.arrays import Floats, Ints, divide, running_sum
from ..data.cohort import Cohort
from ..drawing.style import log_range, round_step
from ..hazard.strips.kernel_hazard import everyone
from ..measures.curve import Curve
from ..measures.estimator import Estimator
from ..measures.hds.graphical import GraphicalHDS
from ..measures.hds.smooth import SmoothHDS
from ..survival.score import marker_axis, marker_quantile, score, score_name

Range = tuple[float, float]

MOST_POINTS = 4000
MOST_PATH_ROWS = 30_000
MOST_MARKERS = 12
MOST_OUTLIERS = 30
FEW_VALUES = 12


def padded(low: float, high: float, share: float = 0.05) -> Range:
    pad = (high - low) * share or abs(high) * share or 1.0
    return float(low - pad), float(high + pad)


def round_up(value: float) -> float:
    step = round_step(value, 12)
    return float(np.ceil(value / step) * step)


@cached
def time_domain(cohort: Cohort) -> Range:
    (first, last), span, rows = time_range(cohort), time_scale(cohort), cohort.rows
    low = rows.origin if rows.origin > first - span / 2 else first - span / 20
    return float(low), float(
        max(min(rows.stop[-1], last + 0.15 * span), low + span / 2) + span / 100
    )


@cached
def marker_domain(cohort: Cohort) -> Range:
    """All the markers, but for far outliers."""
    values = marker_axis(cohort).values
    low, high = marker_quantile(cohort, 0.005), marker_quantile(cohort, 0.995)
    low, high = padded(low, high, 0.2) if high > low else (-np.inf, np.inf)
    return padded(max(values[0], low), min(values[-1], high))


def typical_top(curves: list[Floats], least: float) -> float:
    """A height that shows every curve, short of a lone spike."""
    known = [values[np.isfinite(values)] for values in curves]
    return float(
        max(
            [
                least,
                *(
                    min(values.max(), 2 * np.quantile(values, 0.9))
                    for values in known
                    if len(values)
                ),
            ]
        )
    )


def hds_domain(curves: list[Curve], points: Floats) -> Range:
    """For a logarithmic axis: the curves, their intervals, and any events' points."""
    limits = [limit for curve in curves for limit in (curve.lower, curve.upper)]
    return log_range([curve.estimate for curve in curves], [*limits, points])


def steadied(present: Range, needed: Range) -> Range:
    """A logarithmic axis that grows to hold a curve, and shrinks only if half of it would be empty.

    Curves under nearby bandwidths can then be compared by eye.
    """
    low, high = min(present[0], needed[0]), max(present[1], needed[1])
    return needed if (needed[1] / needed[0]) ** 2 < high / low else (low, high)


def log_edges(grid: Floats) -> Range:
    """The base-10 logarithms of the outer edges of a geometric grid's cells."""
    low, high = np.log10(grid[[0, -1]])
    half = (high - low) / (len(grid) - 1) / 2
    return float(low - half), float(high + half)


def evenly(count: int, most: int = MOST_POINTS) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


@cached
def shown_events(cohort: Cohort) -> tuple[Ints, Floats, Ints]:
    """The events drawn as points: their numbers in order of time, their times and subjects."""
    events = evenly(cohort.n_events, 600)
    rows = risk_sets(cohort).event_rows[events]
    return events, cohort.rows.stop[rows], cohort.rows.subject[rows]


def shown_ratios(fitted: Estimator) -> Floats:
    """The hazard ratios of the shown events, if the estimator has any."""
    if not hasattr(fitted, "event_values"):
        return np.empty(0)
    ratios: Floats = fitted.event_values(shown_events(fitted.cohort_)[0])
    return ratios


def thin_ranges(cohort: Cohort, fewest: int) -> list[list[float]]:
    """The stretches at either end of the time axis in which few are at risk."""
    low, high = time_domain(cohort)
    times = np.linspace(low, high, 400)
    at_risk = risk_sets(cohort).size(times)
    thick = times[at_risk >= min(fewest, at_risk.max() / 3)]
    return [
        [start, end]
        for start, end in ([low, float(thick[0])], [float(thick[-1]), high])
        if start < end
    ]


def grouped_means(x: Floats, y: Floats, groups: int) -> tuple[Floats, Floats]:
    """The means of x and y within quantile groups of x."""
    group = np.unique(
        np.searchsorted(np.quantile(x, np.arange(1, groups) / groups), x), return_inverse=True
    )[1]
    return np.bincount(group, x) / np.bincount(group), np.bincount(group, y) / np.bincount(group)


@dataclass(frozen=True)
class Subjects:
    """The rows that end each subject's follow-up, the rows drawn as paths, and a crowd's density."""

    exits: Ints
    paths: Ints
    density: Floats | None
    """Counts of the censored and of events, by marker (lines) and time (columns)."""
    outliers: Ints
    """The exits furthest beyond the density's marker axis."""


def _is_jittered(cohort: Cohort) -> bool:
    return cohort.rows.is_baseline and 1 < len(marker_axis(cohort)) <= FEW_VALUES


def subjects_label(cohort: Cohort, longest: int | None = None) -> str:
    return score_name(cohort)[:longest] + ", jittered" * _is_jittered(cohort)


def subject_heights(cohort: Cohort) -> Floats:
    """Each row's score; a marker with few values is spread out, so that subjects do not hide."""
    if not _is_jittered(cohort):
        return score(cohort)
    values = marker_axis(cohort).values
    spread = min(0.6 * np.diff(values).min(), 0.08 * np.ptp(values))
    heights: Floats = score(cohort) + spread * np.random.default_rng(0).uniform(
        -0.5, 0.5, len(cohort.rows)
    )
    return heights


@cached
def subjects(cohort: Cohort) -> Subjects:
    rows = cohort.rows
    exits = rows.last_of_subject()
    paths = np.empty(0, dtype=int)
    if not rows.is_baseline:
        followed = np.zeros(cohort.n_subjects, dtype=bool)
        followed[
            evenly(
                cohort.n_subjects, min(500, max(MOST_PATH_ROWS * cohort.n_subjects // len(rows), 1))
            )
        ] = True
        paths = np.flatnonzero(followed[rows.subject])
        paths = paths[np.argsort(rows.subject[paths], kind="stable")]
    if len(exits) <= MOST_POINTS:
        return Subjects(exits, paths, None, exits[:0])
    shape, heights = (96, 240), subject_heights(cohort)[exits]
    line, column = (
        np.clip((values - low) / (high - low) * size + 1, 0, size + 1).astype(int)
        for values, (low, high), size in zip(
            (heights, rows.stop[exits]),
            (marker_domain(cohort), time_domain(cohort)),
            shape,
            strict=True,
        )
    )
    # Those beyond the axes fall into a border, which is cut off.
    bordered = 2, shape[0] + 2, shape[1] + 2
    cell = np.ravel_multi_index(
        (risk_sets(cohort).is_event[exits].astype(int), line, column), bordered
    )
    density = np.bincount(cell, minlength=np.prod(bordered)).reshape(bordered)[:, 1:-1, 1:-1] * 1.0
    beyond = np.flatnonzero((line == 0) | (line > shape[0]))
    furthest = np.argsort(-np.abs(heights[beyond] - np.mean(marker_domain(cohort))))
    return Subjects(exits[:0], paths, density, exits[beyond[furthest[:MOST_OUTLIERS]]])


@dataclass(frozen=True)
class Integral:
    """The information as an area over F = 1 - S(t): a step for each event time."""

    times: Floats
    edges: Floats
    heights: Floats
    running: Floats
    limits: Floats
    """The running integral's interval at the edges, in two lines; none for strips."""
    event_positions: Floats
    event_heights: Floats
    smooth_positions: Floats
    smooth: Floats

    def outline(self) -> tuple[Floats, Floats]:
        """The corners of the steps, beginning and ending on the axis."""
        return np.repeat(self.edges, 2), np.concatenate([[0], np.repeat(self.heights, 2), [0]])


def integral(view: View) -> Integral:
    information = view.information()
    times, shares, heights = information.steps()
    edges, running = running_sum(shares), running_sum(shares * heights)
    events, event_times, _ = shown_events(view.cohort)
    step = np.searchsorted(times, event_times)
    # Steps narrower than a pixel are merged, which keeps their area.
    kept = evenly(len(edges), 321)
    limits = np.empty((0, len(kept)))
    if not information.uses_strips:
        curve = information.curve(times[kept[1:] - 1])
        limits = np.pad([curve.lower, curve.upper], ((0, 0), (1, 0)))
    return Integral(
        times[kept[1:] - 1], edges[kept], divide(np.diff(running[kept]), np.diff(edges[kept]), 0), running[kept],
        limits,
        (edges[step] + edges[step + 1]) / 2, information.event_values(events),
        np.interp(view.times, times, edges[1:] - shares / 2), information.decomposition(view.times).estimate,
    )  # fmt: skip


def event_ratios(view: View, measure: str) -> tuple[Floats, Floats, Floats]:
    """At the shown events: everyone's hazard, and the ratio that a measure averages; then HDS."""
    events, times, _ = shown_events(view.cohort)
    marginal = everyone(view.cohort).hazard(view.strips(), times)
    if measure == "information":
        return marginal, np.exp(view.information().event_values(events)), np.empty(0)
    kind = GraphicalHDS if view.settings.uses_strips else SmoothHDS
    fitted: Any = view.configure(kind).fit(view.cohort)
    return marginal, fitted.event_values(events), fitted.values(view.times)


def log_ratio_domain(heights: Floats) -> Range:
    low, high = np.quantile(heights, [0.01, 0.99])
    return float(min(np.floor(low - 0.2), -1)), float(max(np.ceil(high + 0.2), 1))

"""A worked example on the screen: the subjects, a picture, the table of its arithmetic, and the result."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..analysis.teaching.worked_example import (
    Events,
    Instant,
    KernelStrips,
    Source,
    Subjects,
)
from ..core.formatting import fixed, number
from ..data.arrays import Floats
from ..drawing.description import Area, Axis, Chart, Line, Mark, Points, Table, Text, bundle
from ..drawing.style import BLUE, GREEN, GREY, INK, ORANGE, padded, round_up
from .outcomes import outcomes


class Working(NamedTuple):
    subjects: Chart
    picture: Chart
    table: Table
    result: Text


def last_time(subjects: Subjects) -> float:
    return float(1.08 * subjects.time.max())


def _time_axis(subjects: Subjects) -> Axis:
    return Axis("Time", (0, last_time(subjects)))


def _by_name(subjects: Subjects) -> tuple[Axis, Floats]:
    """One height a subject, the first at the top."""
    names = tuple(dict.fromkeys(subjects.names))[::-1]
    heights = np.array([names.index(name) for name in subjects.names], dtype=float)
    return Axis("", (-0.6, len(names) + 0.4), names=names), heights


def _follow_up(subjects: Subjects, y: Axis, heights: Floats, *behind: Mark) -> Chart:
    time, lines = subjects.time, np.arange(len(heights))
    begun = set(zip(subjects.names, subjects.start, strict=True))
    goes_on = np.array([end in begun for end in zip(subjects.names, time, strict=True)])
    ends = ~goes_on & ~subjects.is_competing
    marks = [*outcomes(time[ends], heights[ends], lines[ends], subjects.is_event[ends])]
    for own, label, colour, shape in (
        (subjects.is_competing, "Competing", GREEN, "square"),
        (goes_on, "Visit", BLUE, "diamond"),
    ):
        marks.append(Points(time[own], heights[own], label=label, colour=colour, shape=shape))
    points = [replace(one, radius=4) for one in marks if len(one.x)]
    spans = np.column_stack([subjects.start, time])
    followed = bundle(spans, np.repeat(heights, 2), colour=GREY, width=1.5)
    return Chart("Subjects", _time_axis(subjects), y, (*points, followed, *behind))


def _box(left: float, right: float, low: float, high: float, colour: str, opacity: float) -> Area:
    x, y = np.array([[left, right, right, left], [low, low, high, high]])
    return Area(x, y, colour=colour, opacity=opacity)


def _table(subjects: Subjects, last: str, *lines: tuple[str, Floats, float]) -> Table:
    """A column for each subject, and a last one for their mean or sum. NaN is left blank."""
    every = (("Marker", subjects.marker, np.nan), *lines)
    rows = (
        (label, *("" if np.isnan(value) else number(value) for value in (*values, total)))
        for label, values, total in every
    )
    return Table("", (("Subject", *subjects.names, last), *rows))


def hds(source: Source, time: float) -> Working:
    subjects, now = source.subjects, Instant.of(source, time)
    y, heights = _by_name(subjects)
    mean, square = now.mean(), now.mean(2)
    there = np.isfinite(now.hazards)
    spans = np.outer(now.hazards[there], [0, 1])
    bars = bundle(spans, np.repeat(heights[there], 2), width=8, opacity=0.6)
    upright = np.array(y.limits)
    means = [
        Line(np.full(2, value), upright, label=label, colour=colour, width=2, dashes=dashes)
        for value, label, colour, dashes in (
            (mean * now.hds, "Case", ORANGE, "solid"),
            (mean, "At risk", INK, "dashed"),
        )
        if np.isfinite(value)
    ]
    x = Axis("Hazard", (0, round_up(1.3 * float(np.nanmax(now.hazards, initial=0)) or 1)))
    table = _table(
        subjects,
        "Mean",
        ("Hazard", now.hazards, mean),
        ("Hazard²", now.hazards**2, square),
        ("Hazard ÷ mean", now.ratios, 1 if mean > 0 else np.nan),
        ("Chance to be next", now.ratios / max(now.at_risk, 1), np.nan),
    )
    if mean > 0:
        spread = np.nanstd(now.ratios)
        result = Text(
            f"= {number(square)} ÷ {number(mean)}² = 1 + {spread:.2f}², with {now.at_risk} at risk. "
            f"The case's mean hazard is {number(square / mean)}.",
            lead=f"HDS {now.hds:.2f}",
        )
    else:
        reason = "every hazard at this time is 0" if now.at_risk else "nobody is at risk"
        result = Text(f"There is no HDS, since {reason}.")
    picture = Chart("Hazards and means", x, y, (*means, bars))
    return Working(_follow_up(subjects, y, heights), picture, table, result)


def strip(strips: KernelStrips, time: float, centre: float) -> Working:
    subjects, end = strips.subjects, last_time(strips.subjects)
    bottom, top = padded(subjects.marker.min(), subjects.marker.max(), 0.15)
    y = Axis("Marker", (bottom, top))
    high, wide = strips.marker_bandwidth, strips.time_bandwidth
    shaded = (
        _box(0, end, centre - high, centre + high, BLUE, 0.2),
        _box(time - wide, time + wide, bottom, top, GREY, 0.2),
    )
    sizes, grid = strips.sizes(centre), np.linspace(0, end, 500)
    bumps = (strips.weights(grid) / sizes).T[np.isfinite(sizes)]
    curve = strips.hazard(centre, grid)
    marks = (
        bundle(grid, bumps, label="One event", colour=ORANGE, width=1.2),
        Line(grid, curve, label="Their sum", width=3),
    )
    up = Axis("Hazard", (0, round_up(1.2 * curve.max() or 1)))
    weights = np.where(np.isnan(sizes), np.nan, strips.weights(np.array([time]))[0])
    hazard = np.nansum(weights / sizes)
    table = _table(
        subjects,
        "Sum",
        ("At risk in the strip", sizes, np.nan),
        ("Step", 1 / sizes, np.nan),
        ("Kernel weight", weights, np.nan),
        ("Step × weight", weights / sizes, hazard),
    )
    inside = dict.fromkeys(np.array(subjects.names)[strips.members(centre)])
    result = Text(
        f"in the strip from {number(centre - high)} to {number(centre + high)}: "
        f"{', '.join(inside) or 'nobody'}.",
        lead=f"Hazard {number(hazard)}",
    )
    picture = Chart("The strip's hazard", _time_axis(subjects), up, marks)
    return Working(_follow_up(subjects, y, subjects.marker, *shaded), picture, table, result)


def information(source: Source) -> Working:
    subjects, events = source.subjects, Events.of(source)
    logs, widths = events.log_ratios, events.widths
    boxes, left = list[Mark](), 0.0
    for line in np.argsort(subjects.time, kind="stable"):
        if subjects.is_event[line]:
            colour = BLUE if logs[line] > 0 else ORANGE
            box = _box(left, left + widths[line], 0, logs[line], colour, 0.45)
            top = Line(box.x[2:], box.y[2:], label=subjects.names[line], colour=colour)
            boxes, left = [top, *boxes, box], left + widths[line]
    reach = round_up(max(np.nanmax(np.abs(logs)), 1))
    x, y = Axis("Share of all events", (0, 1)), Axis("Log ratio", (-reach, reach))
    total = events.information
    table = _table(
        subjects,
        "Sum",
        ("Own hazard", events.own, np.nan),
        ("Mean at risk", events.mean, np.nan),
        ("Height: log ratio", logs, np.nan),
        ("Width", widths, left),
        ("Area", logs * widths, total),
    )
    height = fixed(total / left, 3)
    words = f"from {left:.0%} of events; {height} extrapolated."
    if subjects.is_competing.any():
        words = f"from the {left:.0%} who have this event; {height} an event."
    result = Text(words, lead=f"Information {fixed(total, 3)} nats")
    picture = Chart("One rectangle an event", x, y, tuple(boxes), reference=0)
    return Working(_follow_up(subjects, *_by_name(subjects)), picture, table, result)


def incidence(subjects: Subjects, time: float) -> Working:
    steps, naive = (
        subjects.shares_of_events(competing_counts) for competing_counts in (True, False)
    )
    corners = np.concatenate([[0], np.repeat(np.sort(subjects.time), 2), [subjects.time.max()]])
    has_ended = subjects.time <= corners[::2, None]
    risk, overstated = (np.repeat(has_ended @ np.nan_to_num(one), 2) for one in (steps, naive))
    marks = (
        Line(corners, overstated, label="1 − Kaplan-Meier", colour=GREY, dashes="dashed"),
        Line(corners, risk, label="Incidence", colour=ORANGE),
    )
    counted = np.where(subjects.is_event & (subjects.time <= time), 1, np.nan)
    right, wrong = (float(np.nansum(counted * one)) for one in (steps, naive))
    table = _table(
        subjects,
        "Sum",
        ("At risk", counted * subjects.sizes, np.nan),
        ("Event-free before", counted * subjects.event_free(), np.nan),
        ("Step", counted * steps, right),
    )
    result = Text(
        f"by time {number(time)}. One minus Kaplan-Meier gives {wrong:.3f}.",
        lead=f"Cumulative incidence {right:.3f}",
    )
    picture = Chart("Risk of the event", _time_axis(subjects), Axis("Risk", (0, 1.05)), marks)
    return Working(_follow_up(subjects, *_by_name(subjects)), picture, table, result)

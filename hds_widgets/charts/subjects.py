"""Every subject's marker against time; and which subjects and events a crowded chart shows."""

from dataclasses import replace

import numpy as np

from ..analysis.causes import has_causes
from ..analysis.scene import Scene
from ..core.cache import cached
from ..core.formatting import number
from ..core.risk_sets import risk_sets
from ..data.arrays import Floats, Ints
from ..data.cohort import Cohort
from ..drawing.description import Chart, Cursor, Image, Mark, Segments, Strip
from ..drawing.style import GREY
from ..survival.score import marker_axis, score
from .axes import follow_up_axis, marker_domain, score_axis, time_domain
from .outcomes import ending_of, outcomes

MOST_POINTS = 4000
MOST_EVENTS = 600
MOST_PATHS, MOST_PATH_ROWS = 500, 30_000
MOST_OUTLIERS = 30
FEW_VALUES = 12
DENSITY_CELLS = 96, 240


def evenly(count: int, most: int = MOST_POINTS) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


@cached
def shown_events(cohort: Cohort) -> tuple[Ints, Floats, Ints]:
    """The events drawn as points: their numbers in order of time, their times and subjects."""
    events = evenly(cohort.n_events, MOST_EVENTS)
    rows = risk_sets(cohort).event_rows[events]
    return events, cohort.rows.stop[rows], cohort.rows.subject[rows]


def events_left_out(cohort: Cohort) -> str:
    shown = f"points: {MOST_EVENTS} of the {cohort.n_events:,} events, evenly through time"
    return shown * (cohort.n_events > MOST_EVENTS)


def subjects(scene: Scene, joined: bool = False, with_strip: bool = False) -> Chart:
    """Updated markers are steps, or with ``joined``, lines from each visit to the next.

    On paper the strip means something only beside its hazard.
    """
    cohort, strips = scene.view.cohort, scene.view.strips()
    strip = Strip(*strips.edges(scene.marker_value), label="Strip", opacity=0.16)
    marks = (*_marks(cohort, joined), *[strip] * (scene.interactive or with_strip))
    if scene.interactive:
        marks += (Cursor(scene.time, float(strips.time_reach(np.array([scene.time]))[0])),)
    y = score_axis(cohort)
    y = (
        replace(y, label=f"{y.label}, jittered", brief=f"{y.brief}, jittered")
        if _is_jittered(cohort)
        else y
    )
    remarks = ["shades: how many subjects, each kind on its own scale"] * (
        cohort.n_subjects > MOST_POINTS
    )
    if not cohort.rows.is_baseline:
        shown = _paths_shown(cohort)
        whom = "each subject" if shown == cohort.n_subjects else f"{shown:,} of the subjects"
        remarks.append(f"lines: the follow-up of {whom}")
    return Chart("Subjects", follow_up_axis(cohort), y, marks, footnote="; ".join(remarks))


def last_seen(cohort: Cohort, subject: int) -> str:
    """It names the subject, so it is no part of any description."""
    row = np.flatnonzero(cohort.rows.subject == subject)[-1]
    outcome = [*(cohort.causes if has_causes(cohort) else ["event"]), "censored"][
        ending_of(cohort)[row]
    ]
    return f"{cohort.subject_labels[subject]}: {outcome} at {number(cohort.rows.stop[row], 4)}"


def _is_jittered(cohort: Cohort) -> bool:
    return cohort.rows.is_baseline and 1 < len(marker_axis(cohort)) <= FEW_VALUES


def _heights(cohort: Cohort) -> Floats:
    """Each row's score; a marker with few values is spread out, so that subjects do not hide."""
    if not _is_jittered(cohort):
        return score(cohort)
    values = marker_axis(cohort).values
    spread = min(0.6 * np.diff(values).min(), 0.08 * np.ptp(values))
    return score(cohort) + spread * np.random.default_rng(0).uniform(-0.5, 0.5, len(cohort.rows))


@cached
def _marks(cohort: Cohort, joined: bool) -> tuple[Mark, ...]:
    rows, heights = cohort.rows, _heights(cohort)
    exits = rows.last_of_subject() if rows.has_updates else slice(None)
    ends = rows.stop[exits], heights[exits], rows.subject[exits], ending_of(cohort)[exits]
    is_crowded = cohort.n_subjects > MOST_POINTS
    marks = _density(cohort, *ends) if is_crowded else outcomes(*ends, cohort)
    own = marks[cohort.statuses.judged]  # it goes first, so that a rare cause lies on top
    marks = (own, *(mark for mark in marks if mark is not own))
    return marks if rows.is_baseline else (*marks, _paths(cohort, heights, joined))


def _density(
    cohort: Cohort, times: Floats, heights: Floats, subject: Ints, ending: Ints
) -> tuple[Mark, ...]:
    """The densities of each cause and of the censored, and the furthest of those beyond the axis."""
    across, up = time_domain(cohort), marker_domain(cohort)
    line, column = (
        np.clip((values - low) / (high - low) * size + 1, 0, size + 1).astype(np.int16)
        for values, (low, high), size in zip(
            (heights, times), (up, across), DENSITY_CELLS, strict=True
        )
    )
    # Those beyond the axes fall into a border, which is cut off.
    bordered = len(cohort.causes) + 1, DENSITY_CELLS[0] + 2, DENSITY_CELLS[1] + 2
    cell = np.ravel_multi_index((ending + 1, line, column), bordered)
    censored, *events = np.bincount(cell, None, np.prod(bordered)).reshape(bordered)[:, 1:-1, 1:-1]
    beyond = np.flatnonzero((line == 0) | (line > DENSITY_CELLS[0]))
    far = beyond[np.argsort(-np.abs(heights[beyond] - np.mean(up)))[:MOST_OUTLIERS]]
    outliers = outcomes(times[far], heights[far], subject[far], ending[far], cohort)
    labels = *(cohort.causes if has_causes(cohort) else ["Events"]), "Censored"
    return (
        *(
            Image(_shade(counts), across, up, label=label, colour=points.colour)
            for counts, label, points in zip((*events, censored), labels, outliers, strict=True)
        ),
        *(replace(points, label="") for points in outliers),
    )


def _shade(counts: Ints) -> Floats:
    """Each kind has its own scale, so that rare events show beside crowds of the censored."""
    fullness = np.minimum(counts / np.quantile(np.append(counts[counts > 0], 1), 0.99), 1)
    return np.where(counts > 0, 0.15 + 0.85 * np.sqrt(fullness), np.nan)


def _paths_shown(cohort: Cohort) -> int:
    count = cohort.n_subjects
    return min(count, MOST_PATHS, max(MOST_PATH_ROWS * count // len(cohort.rows), 1))


def _paths(cohort: Cohort, heights: Floats, joined: bool) -> Segments:
    rows, count = cohort.rows, cohort.n_subjects
    followed = np.zeros(count, dtype=bool)
    followed[evenly(count, _paths_shown(cohort))] = True
    shown = np.flatnonzero(followed[rows.subject])
    shown = shown[np.argsort(rows.subject[shown], kind="stable")]
    subject, first = rows.subject[shown], heights[shown]
    continues = np.append(subject[1:] == subject[:-1], False) & joined
    last = np.where(continues, np.roll(first, -1), first)
    starts = np.maximum(rows.start[shown], max(rows.origin, time_domain(cohort)[0]))
    stops = rows.stop[shown]
    return Segments(starts, first, stops, last, subject, colour=GREY, width=0.6, opacity=0.6)

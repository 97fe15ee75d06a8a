"""From one row a visit to (start, stop] rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .arrays import Bools, Floats, Ints, ordered_by
from .errors import DataError, counted
from .markers import MAX_CELLS
from .records import MAX_ROWS, Records, open_records
from .roles import Roles
from .rows import CENSORED, Rows
from .wording import field

INTERPOLATION_TIMES = 256


def read_visits(frame: pd.DataFrame, roles: Roles) -> Records:
    """Each visit starts a row that lasts until the next visit, or until follow-up ends."""
    if roles.identifier is None or roles.visit is None:
        raise DataError(
            f"Name the columns of the subject and the visit's time: {field('subject')} and "
            f"{field('visit')}."
        )
    records, follow_up = open_records(frame, roles)
    auditor, day, end, status = records.auditor, follow_up.begin, follow_up.stop, follow_up.status
    assert day is not None
    records.leave_out_missing_outcomes(follow_up)
    auditor.leave_out(np.isnan(day), f"visit {roles.visit!r} is missing")
    # Where follow-up is counted from zero, a visit before that gives the values at zero.
    records.start = np.maximum(day, 0) if (end[auditor.kept] >= 0).all() else day
    _refuse_events_before_any_visit(records, records.start < end, status > 0)
    auditor.leave_out(records.start >= end, "the visit is at or after the end of follow-up")

    order = np.flatnonzero(auditor.kept)
    order = order[ordered_by(records.subject[order], day[order])]
    _refuse_conflicts(records, order, day)
    carried = records.covariates.iloc[order].groupby(records.subject[order]).ffill()
    filled = int(
        (carried.notna().to_numpy() & records.covariates.iloc[order].isna().to_numpy()).sum()
    )
    if filled:
        auditor.notes.append(
            f"{counted(filled, 'missing value')} carried forward from an earlier visit"
        )
    records.covariates = (
        carried.set_axis(order).reindex(np.arange(len(frame))).set_axis(auditor.shown)
    )

    followed = records.subject[order][1:] == records.subject[order][:-1]
    records.stop = end.copy()
    records.stop[order[:-1][followed]] = records.start[order[1:][followed]]
    records.cause[order[:-1][followed]] = CENSORED
    auditor.leave_out(
        records.start == records.stop, "another visit replaces it before any follow-up"
    )
    records.leave_out_missing_markers("marker {} has not been measured yet")
    records.account_for_losses(follow_up, frame.columns)
    return records


def _refuse_events_before_any_visit(records: Records, in_time: Bools, event: Bools) -> None:
    kept = records.auditor.kept
    stranded = records.subjects.only_in(kept & event, kept & in_time)
    if len(stranded):
        raise DataError(
            f"The event of {records.subjects.named(stranded)} is on or before the day of the first visit, so "
            "it would be lost. End their follow-up a little later (half a day, say), or remove them."
        )


def _refuse_conflicts(records: Records, order: Ints, day: Floats) -> None:
    subject, day = records.subject[order], day[order]
    repeats = (subject[1:] == subject[:-1]) & (day[1:] == day[:-1])
    shared = np.append(repeats, False) | np.append(False, repeats)
    if repeats.any():
        values = (
            records.covariates.iloc[order[shared]].groupby([subject[shared], day[shared]]).nunique()
        )
        conflicting = values.index[(values > 1).any(axis=1)].get_level_values(0).to_numpy()
        if len(conflicting):
            raise DataError(
                f"Two visits of {records.subjects.named(conflicting)} share a time but give different "
                "values. Keep one of them, or average them."
            )


def interpolated(rows: Rows) -> Rows:
    """Markers that move linearly from each visit to the next, in steps that end at event times.

    Estimates look at markers at event times, so up to 256 distinct ones of each cause this is
    exact there.
    """
    rows = rows.take(ordered_by(rows.subject, rows.stop))
    causes = np.unique(rows.cause[rows.cause != CENSORED])
    cuts = np.unique([_spread_over(rows.stop[rows.cause == cause]) for cause in causes])
    has_next = np.append(rows.subject[1:] == rows.subject[:-1], False)
    first = np.searchsorted(cuts, rows.start, side="right")
    pieces = 1 + has_next * (np.searchsorted(cuts, rows.stop) - first)
    if pieces.sum() > min(MAX_ROWS, MAX_CELLS // rows.markers.shape[1]):
        raise DataError(
            f"Interpolation would make {pieces.sum():,} rows, beyond the limit. Carry values forward."
        )
    row = np.repeat(np.arange(len(rows)), pieces)
    position = np.arange(len(row)) - np.repeat(np.cumsum(pieces) - pieces, pieces)
    is_last = position == pieces[row] - 1
    stop = np.where(is_last, rows.stop[row], cuts.take(first[row] + position, mode="clip"))
    start = np.where(position == 0, rows.start[row], np.roll(stop, 1))
    change = (np.roll(rows.markers, -1, axis=0) - rows.markers) * has_next[:, None]
    progress = (stop - rows.start[row]) / (rows.stop - rows.start)[row]
    markers = rows.markers[row] + progress[:, None] * change[row]
    return replace(
        rows.take(row), start=start, stop=stop, cause=rows.cause[row] * is_last, markers=markers
    )


def _spread_over(times: Floats) -> Floats:
    times = np.unique(times)
    return times[np.linspace(0, len(times) - 1, INTERPOLATION_TIMES).round().astype(int)]

"""The outcome of each row of a user's table: when follow-up ends, and how."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .arrays import Bools, Floats
from .audit import Auditor
from .columns import column
from .doubts.times import doubt_dates, doubt_times
from .errors import DataError, counted, listing
from .roles import Roles
from .status import Labels, read_status
from .time_scale import days_in, read_scale

Spread = Callable[[Floats, Hashable], Floats]


@dataclass(frozen=True)
class FollowUp:
    """NaN where unknown. ``begin`` is the start or the visit, if either has a column."""

    stop: Floats
    status: Floats
    begin: Floats | None
    unit: str


def read_follow_up(
    frame: pd.DataFrame, labels: Labels, roles: Roles, auditor: Auditor, spread: Spread
) -> FollowUp:
    """``spread`` puts what one of a subject's rows says of the outcome on all of them."""
    status = None
    if roles.status is not None:
        status = read_status(column(frame, roles.status, "event"), labels, roles, auditor)
        status = spread(status, roles.status)
    columns = _time_columns(frame, roles)
    numbers, in_days = read_scale(list(columns.values()), roles)
    read = {
        role: values if role == "begin" else spread(values, columns[role].name)
        for role, values in zip(columns, numbers, strict=True)
    }
    if roles.origin is not None:
        for role, values in zip(columns, numbers, strict=True):
            if in_days:
                doubt_dates(columns[role], values, roles)
        origin = read.pop("origin")
        dated = {role: ~np.isnan(values) for role, values in read.items()}
        read = {role: values - origin for role, values in read.items()}
    else:
        dated = {role: ~np.isnan(values) for role, values in read.items()}

    stop, source = read[0], np.zeros(len(frame), dtype=int)
    for number in range(1, len(roles.times)):
        source[np.isnan(stop)] = number
        stop = np.where(np.isnan(stop), read[number], stop)
    ends = [columns[number] for number in range(len(roles.times))]
    if status is None:
        status = dated[0].astype(float)
    if roles.closing is not None:
        # An event whose date is blank did not happen on the closing date.
        closed = np.isnan(stop) & (status == 0)
        if not roles.closes_by_column(frame):
            late = stop > read["closing"]
            _doubt_late_events(late & (status == 1), roles, auditor)
            closed, status = closed | late, np.where(late & (status == 1), 0, status)
        stop, source[closed] = np.where(closed, read["closing"], stop), len(ends)
        ends.append(columns["closing"])

    for number, values in enumerate(ends):
        if roles.origin is not None and (early := (stop < 0) & (source == number)).any():
            raise DataError(
                f"The date in {values.name!r} is before the one in {roles.origin!r} in rows "
                f"{listing(frame.index[early])}. Correct the dates, or swap the two columns."
            )
    doubt_times(stop, ends, source, roles, are_cells=roles.origin is None and not in_days)
    begin = read.get("begin")
    if begin is not None and roles.start is not None and roles.origin is None:
        doubt_times(begin, [columns["begin"]], np.zeros_like(source), roles, are_starts=True)
    if not in_days:
        return FollowUp(stop, status, begin, roles.time_unit)
    unit = roles.time_unit or "days"
    stop, begin = _in_unit(stop, unit), None if begin is None else _in_unit(begin, unit)
    return FollowUp(stop, status, begin, unit)


def _in_unit(days: Floats, unit: str) -> Floats:
    """By way of whole milliseconds, so that equal durations stay tied."""
    return np.round(days * 86_400_000) / round(days_in(unit) * 86_400_000)


def _time_columns(frame: pd.DataFrame, roles: Roles) -> dict[int | str, pd.Series]:
    """The origin first, if there is one. The columns of ``time`` go by their number."""
    columns: dict[int | str, pd.Series] = {}
    if roles.origin is not None:
        columns["origin"] = column(frame, roles.origin, "origin")
    columns |= {number: column(frame, name, "time") for number, name in enumerate(roles.times)}
    for role, name in (("start", roles.start), ("visit", roles.visit)):
        if name is not None:
            columns["begin"] = column(frame, name, role)
    if roles.closes_by_column(frame):
        columns["closing"] = column(frame, roles.closing, "closing date")
    elif roles.closing is not None:
        columns["closing"] = pd.Series(roles.closing, index=frame.index, name="closing=")
    return columns


def _doubt_late_events(late: Bools, roles: Roles, auditor: Auditor) -> None:
    if not late.any():
        return
    if not roles.allows("late_events"):
        raise roles.doubt(
            f"The event in rows {listing(auditor.shown[late])} is after the closing date, when "
            "those without one were no longer followed. Check closing=.",
            allow=("late_events", "Censor them at the closing date"),
        )
    auditor.notes.append(
        f"{counted(int(late.sum()), 'row')} with a later event censored at closing"
    )

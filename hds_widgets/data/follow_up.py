"""The outcome of each row of a user's table: when follow-up ends, and how."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .arrays import Floats, Ints
from .audit import Auditor
from .causes import Statuses
from .columns import column
from .doubts.endings import doubt_late_events, doubt_order, doubt_undated_events
from .doubts.times import doubt_dates, doubt_starts, doubt_times
from .errors import DataError, listing
from .roles import CLOSING, Roles
from .status import Labels, read_status
from .time_scale import in_unit, read_scale

Spread = Callable[[Floats, Hashable], Floats]
Part = int | str
"""A time column's number in ``time``, or "origin", "begin" or "closing"."""


@dataclass(frozen=True)
class FollowUp:
    """NaN where unknown. ``status`` is as ``Rows.cause``, and ``begin`` the start or the visit."""

    stop: Floats
    status: Floats
    begin: Floats | None
    unit: str
    statuses: Statuses


def read_follow_up(
    frame: pd.DataFrame, labels: Labels, roles: Roles, auditor: Auditor, spread: Spread
) -> FollowUp:
    """``spread`` puts what one of a subject's rows says of the outcome on all of them."""
    status, statuses = None, Statuses()
    if roles.status is not None:
        status, statuses = read_status(column(frame, roles.status, "event"), labels, roles, auditor)
        status = spread(status, roles.status)
    columns = _time_columns(frame, roles)
    numbers, in_days = read_scale(list(columns.values()), roles)
    read = {}
    for part, values in zip(columns, numbers, strict=True):
        if in_days and roles.origin is not None:
            doubt_dates(columns[part], values, roles)
        read[part] = values if part == "begin" else spread(values, columns[part].name)
    if status is None:
        doubt_undated_events(columns[0], np.isnan(read[0]), roles)
        status = (~np.isnan(read[0])).astype(float)
    if roles.origin is not None:
        origin = read.pop("origin")
        read = {part: values - origin for part, values in read.items()}

    stop, status, source = _ends(read, status, roles.closes_by_column(frame), roles, auditor)
    ends = [values for part, values in columns.items() if part not in ("origin", "begin")]
    for number, values in enumerate(ends):
        if roles.origin is not None and (early := (stop < 0) & (source == number)).any():
            raise DataError(
                f"The date in {values.name!r} is before the one in {roles.origin!r} in rows "
                f"{listing(frame.index[early])}. Correct the dates, or swap the two columns."
            )
    are_cells = roles.origin is None and not in_days
    doubt_times(stop, status, ends, source, roles, are_cells)
    begin = read.get("begin")
    if begin is not None and are_cells:
        doubt_starts(begin, columns["begin"], roles)
    if not in_days:
        return FollowUp(stop, status, begin, roles.time_unit, statuses)
    unit = roles.time_unit or "days"
    return FollowUp(
        in_unit(stop, unit), status, None if begin is None else in_unit(begin, unit), unit, statuses
    )


def _time_columns(frame: pd.DataFrame, roles: Roles) -> dict[Part, pd.Series]:
    """The origin comes first and the closing date last, where there are any."""
    columns: dict[Part, pd.Series] = {}
    if roles.origin is not None:
        columns["origin"] = column(frame, roles.origin, "origin")
    columns |= {number: column(frame, name, "time") for number, name in enumerate(roles.times)}
    for role, name in (("start", roles.start), ("visit", roles.visit)):
        if name is not None:
            columns["begin"] = column(frame, name, role)
    if roles.closes_by_column(frame):
        columns["closing"] = column(frame, roles.closing, "closing date")
    elif roles.closing is not None:
        columns["closing"] = pd.Series(roles.closing, index=frame.index, name=CLOSING)
    return columns


def _ends(
    read: dict[Part, Floats], status: Floats, closes_by_column: bool, roles: Roles, auditor: Auditor
) -> tuple[Floats, Floats, Ints]:
    """Each row's last time, its status then, and the number of the column that gave the time."""
    times = [read[number] for number in range(len(roles.times))]
    stop, source = times[0], np.zeros(len(status), dtype=int)
    for number, values in enumerate(times[1:], 1):
        source[np.isnan(stop)] = number
        stop = np.where(np.isnan(stop), values, stop)
    if len(times) > 1:
        doubt_order(times, stop, status, roles, auditor)
    if roles.closing is None:
        return stop, status, source
    # An event whose date is blank did not happen on the closing date.
    closed = np.isnan(stop) & (status == 0)
    if not closes_by_column:
        late = stop > read["closing"]
        doubt_late_events(late & (status > 0), roles, auditor)
        closed, status = closed | late, np.where(late & (status > 0), 0, status)
    return np.where(closed, read["closing"], stop), status, np.where(closed, len(times), source)

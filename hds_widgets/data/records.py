"""A user's table, read into follow-up records and checked."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .arrays import Bools, Floats, Ints
from .audit import Auditor
from .columns import column, numbers, text
from .dates import days_between
from .errors import DataError, counted, listing
from .markers import MarkerSpec, design, normalise, read_covariates, take_logs
from .rows import Rows
from .status import read_status

MAX_ROWS = 20_000_000


@dataclass
class Records:
    """One entry for each row of the table; ``auditor.kept`` says which are still in use."""

    start: Floats
    stop: Floats
    event: Bools
    subject: Ints
    labels: pd.Index
    table: pd.DataFrame
    covariates: pd.DataFrame
    markers: MarkerSpec
    auditor: Auditor
    log: Sequence[Hashable]

    def subjects(self, codes: Ints) -> str:
        """'subject 7' or 'subjects 7, 9', for an error message."""
        names = self.labels[np.unique(codes)]
        return f"subject{'s' * (len(names) > 1)} {listing(names)}"

    def leave_out_missing_markers(self, reason: str = "marker {} is missing") -> None:
        for name, values in self.covariates.items():
            self.auditor.leave_out(values.isna().to_numpy(), reason.format(repr(name)))

    def to_rows(self) -> tuple[Rows, tuple[str, ...]]:
        """The rows still in use, in the table's order, and the names of the markers."""
        kept = np.flatnonzero(self.auditor.kept)
        if not self.event[kept].any():
            raise DataError(
                "No row with an event is usable. Fill in the missing values or choose other "
                f"columns.\n{self.auditor.audit()}"
            )
        matrix, names = design(self.covariates.iloc[kept], self.markers)
        matrix, names = take_logs(matrix, names, self.log)
        stop = self.stop[kept]
        origin = 0.0 if stop.min() >= 0 else -np.inf
        rows = Rows(
            self.start[kept], stop, self.event[kept], matrix, self.subject[kept], kept,
            np.ones(len(kept)), origin,
        )  # fmt: skip
        return rows, names


@dataclass(frozen=True)
class Roles:
    """Which column plays which part."""

    time: Hashable
    event: Hashable
    markers: MarkerSpec
    event_value: object = None
    start: Hashable | None = None
    subject: Hashable | None = None
    origin: Hashable | None = None
    log: Sequence[Hashable] = ()


def read_outcome(frame: pd.DataFrame, roles: Roles, auditor: Auditor) -> tuple[Floats, Floats]:
    """Follow-up times, and statuses as 1 or 0; NaN where either is missing."""
    event, unknown = read_status(
        column(frame, roles.event, "event"), roles.event_value, auditor.notes
    )
    times = read_times(frame, roles.time, roles)
    if roles.origin is not None and (times < 0).any():
        raise DataError(
            f"The date in {roles.time!r} is before the one in {roles.origin!r} in rows "
            f"{listing(frame.index[times < 0])}. Correct the dates, or swap the two columns."
        )
    return times, np.where(unknown, np.nan, event)


def read_times(frame: pd.DataFrame, name: Hashable, roles: Roles) -> Floats:
    values = column(frame, name, "time")
    return (
        numbers(values)
        if roles.origin is None
        else days_between(column(frame, roles.origin, "origin"), values)
    )


def open_records(frame: pd.DataFrame, roles: Roles) -> tuple[Records, Floats]:
    """Read every column in use. Also returns the statuses, NaN where missing."""
    if not 0 < len(frame) <= MAX_ROWS:
        raise DataError(f"The table has {len(frame):,} rows. Give it between 1 and {MAX_ROWS:,}.")
    auditor = Auditor(frame.index)
    stop, status = read_outcome(frame, roles, auditor)
    markers = normalise(frame, roles.markers)
    covariates = read_covariates(frame, markers)
    for name in (roles.time, roles.event):
        if name in covariates.columns:
            raise DataError(f"Column {name!r} is the outcome, so it cannot be a marker. Remove it.")
    start = np.full(len(frame), -np.inf)
    if roles.start is not None:
        start = read_times(frame, roles.start, roles)
        auditor.leave_out(np.isnan(start), f"{roles.start!r} is missing")
    if roles.subject is None:
        subject = np.arange(len(frame))
        labels = frame.index if frame.index.is_unique else pd.RangeIndex(len(frame))
    else:
        ids = column(frame, roles.subject, "subject")
        if not pd.api.types.is_numeric_dtype(ids):
            ids = text(ids).replace("", None)
        subject, labels = pd.factorize(ids, sort=True)
        auditor.leave_out(subject < 0, f"{roles.subject!r} is missing")
    used = [roles.time, roles.event, roles.start, roles.subject, roles.origin, *covariates.columns]
    table = frame.loc[:, frame.columns.isin(used)].copy()
    return Records(
        start, stop, status == 1, subject, labels, table, covariates, markers, auditor, roles.log
    ), status


def read_records(frame: pd.DataFrame, roles: Roles) -> Records:
    """Read a table with one row a subject, or one row an interval."""
    records, status = open_records(frame, roles)
    auditor = records.auditor
    auditor.leave_out(np.isnan(records.stop), f"time {roles.time!r} is missing or infinite")
    auditor.leave_out(np.isnan(status), f"status {roles.event!r} is missing")
    if roles.start is not None:
        _check_intervals(records)
    elif roles.subject is not None:
        _check_one_row_each(records)
    records.leave_out_missing_markers()
    note_lost_events(records, int((records.event & ~auditor.kept).sum()))
    negative = int((records.stop[auditor.kept] < 0).sum())
    if negative and roles.start is None:
        auditor.notes.append(f"{counted(negative, 'negative time')} kept")
    return records


def note_lost_events(records: Records, lost: int) -> None:
    if lost:
        records.auditor.notes.append(f"the rows left out hold {counted(lost, 'event')}")


def _check_one_row_each(records: Records) -> None:
    repeated = np.flatnonzero(np.bincount(records.subject[records.auditor.kept]) > 1)
    if len(repeated):
        raise DataError(
            f"There are several rows for {records.subjects(repeated)}. For intervals, name the "
            "start= column; for one row a visit, use Cohort.from_visits."
        )


def _check_intervals(records: Records) -> None:
    kept = np.flatnonzero(records.auditor.kept)
    kept = kept[np.lexsort((records.start[kept], records.subject[kept]))]
    start, stop, subject = records.start[kept], records.stop[kept], records.subject[kept]
    followed = np.append(subject[1:] == subject[:-1], False)
    faults = [
        (stop < start, "ends before it starts", "Correct the times."),
        (
            stop == start,
            "is empty: it starts and ends at the same time",
            "Remove the row if it has no event. For a same-day event, move the event to the "
            "row before or end the row a little later.",
        ),
        (
            followed & (np.roll(start, -1) < stop),
            "overlaps the next",
            "Let each row end no later than the next one starts.",
        ),
        (
            followed & records.event[kept],
            "has an event but is followed by another row",
            "Keep each subject's rows up to the first event, with the event on the last only.",
        ),
    ]
    for wrong, fault, remedy in faults:
        if wrong.any():
            raise DataError(
                f"An interval of {records.subjects(subject[wrong])} {fault} "
                f"(rows {listing(records.auditor.labels[kept[wrong]])}). {remedy}"
            )

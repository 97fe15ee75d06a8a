"""A user's table, read into follow-up records and checked."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .arrays import Bools, Floats, Ints, ordered_by, repeated
from .audit import Auditor
from .causes import Statuses
from .columns import column, without_codes
from .doubts.identifiers import doubt_identifiers
from .doubts.rows import doubt_lost_rows, doubt_summary_rows
from .errors import DataError, counted, listing
from .file_notes import note_labels, shown_rows, value_labels
from .follow_up import FollowUp, read_follow_up
from .markers import design, marker_columns, normalise, read_covariates, take_logs
from .roles import DESIGN, MarkerSpec, Roles
from .rows import CENSORED, EVENT, Rows
from .study_design import StudyDesign, read_design
from .subjects import Subjects

MAX_ROWS = 20_000_000


@dataclass
class Records:
    """One entry for each row of the table; ``auditor.kept`` says which are still in use."""

    start: Floats
    stop: Floats
    cause: Ints
    subjects: Subjects
    table: pd.DataFrame
    covariates: pd.DataFrame
    markers: MarkerSpec
    auditor: Auditor
    roles: Roles
    time_unit: str
    statuses: Statuses
    design: StudyDesign
    stands_alone: Bools
    """False for a row that has been joined to an earlier one of its subject."""

    @property
    def subject(self) -> Ints:
        return self.subjects.codes

    @property
    def event(self) -> Bools:
        return self.cause == EVENT

    def leave_out_missing_outcomes(self, follow_up: FollowUp) -> None:
        roles, leave_out = self.roles, self.auditor.leave_out
        dated = "" if roles.origin is None else f" or {roles.origin!r}"
        leave_out(np.isnan(follow_up.stop), f"time {roles.time!r}{dated} is missing or infinite")
        leave_out(np.isnan(follow_up.status), f"status {roles.event!r} is missing")

    def leave_out_missing_markers(self, reason: str = "marker {} is missing") -> None:
        for name, values in self.covariates.items():
            self.auditor.leave_out(values.isna().to_numpy(), reason.format(repr(name)))

    def account_for_losses(self, follow_up: FollowUp, columns: pd.Index) -> None:
        if self.auditor.kept.all():
            return
        described = self.covariates.notna().any(axis=1).to_numpy()
        # The weights of the sample make up for those outside it.
        unsampled = self.design.unsampled(len(described))
        doubt_lost_rows(
            np.where(unsampled, -1, self.subject) if self.stands_for_others() else self.subject,
            follow_up.stop,
            follow_up.status,
            described,
            self.roles,
            self.auditor,
            columns,
        )
        had, kept = follow_up.status == 1, self.event & self.auditor.kept
        lost = len(self.subjects.only_in(had, kept))
        if lost:
            # The audit stays the same when another cause is judged.
            names = self.statuses.names
            cause = f" ({names[0]})" * (len(names) > 1)
            self.auditor.notes.append(f"the rows left out hold {counted(lost, 'event')}{cause}")

    def to_rows(self) -> tuple[Rows, tuple[str, ...]]:
        """The rows still in use, in the table's order, and the names of the markers."""
        kept = np.flatnonzero(self.auditor.kept & self.stands_alone)
        if not self.event[kept].any():
            raise DataError(
                "No row with an event is usable. Fill in the missing values or choose other "
                f"columns.\n{self.auditor.audit()}"
            )
        in_use = self.covariates if len(kept) == len(self.stop) else self.covariates.iloc[kept]
        matrix, names = design(in_use, self.markers)
        matrix, names = take_logs(matrix, names, self.roles.log)
        stop = self.stop[kept]
        origin = 0.0 if stop.min() >= 0 else -np.inf
        rows = Rows(
            self.start[kept], stop, self.cause[kept], matrix, self.subject[kept], kept,
            np.ones(len(kept)), origin,
        )  # fmt: skip
        return rows, names

    def causes_of(self, rows: Rows) -> Ints:
        """``Rows.cause`` by this reading, for rows that came from another of the same table."""
        ended = np.flatnonzero(self.auditor.kept & self.stands_alone & (self.cause != CENSORED))
        # Only a subject's last row has a cause.
        last = np.full(len(self.subjects.labels), -1)
        last[self.subject[ended]] = ended
        own = last[self.subject[rows.source]]
        return np.where((own >= 0) & (rows.stop == self.stop[own]), self.cause[own], CENSORED)

    def stands_for_others(self) -> bool:
        """Whether the sample has subjects without the event, whose weights can make up for the rest."""
        return len(self.subjects.only_in(self.auditor.kept, self.event)) > 0


def open_records(frame: pd.DataFrame, roles: Roles) -> tuple[Records, FollowUp]:
    """Read every column in use."""
    if not 0 < len(frame) <= MAX_ROWS:
        raise DataError(f"The table has {len(frame):,} rows. Give it between 1 and {MAX_ROWS:,}.")
    roles = roles.for_table(frame)
    auditor = Auditor(frame.index, shown_rows(frame))
    doubt_summary_rows(frame, roles, auditor.shown)
    markers = normalise(frame, roles.markers)
    names = marker_columns(frame, markers)
    table = _columns_in_use(frame, roles, names)
    cells = table.copy(deep=False)
    cells.index = auditor.shown
    subjects = Subjects.of(table, roles)
    auditor.leave_out(subjects.codes < 0, f"{roles.subject!r} is missing")
    # Intervals have an outcome each; otherwise all of a subject's rows speak of the same one.
    spread = subjects.spread if roles.start is None else lambda values, _: values
    follow_up = read_follow_up(cells, value_labels(frame, roles.event), roles, auditor, spread)
    records = Records(
        repeated(-np.inf, len(frame)), follow_up.stop, np.nan_to_num(follow_up.status).astype(np.int8),
        subjects, table, read_covariates(cells, names), markers, auditor, roles, follow_up.unit,
        follow_up.statuses, read_design(cells, roles, subjects, auditor),
        np.ones(len(frame), dtype=bool),
    )  # fmt: skip
    return records, follow_up


def _columns_in_use(frame: pd.DataFrame, roles: Roles, markers: list[Hashable]) -> pd.DataFrame:
    """A copy of them, without the codes that mean missing."""
    for name in (*roles.times, roles.event):
        if name in markers:
            raise DataError(f"Column {name!r} is the outcome, so it cannot be a marker. Remove it.")
    parts = {"time": roles.times, "missing codes": list(roles.missing), "marker": markers}
    singles = {"event": roles.status, "start": roles.start, "visit": roles.visit}
    singles |= {"subject": roles.identifier, "origin": roles.origin}
    parts |= {role: [name] for role, name in singles.items() if name is not None}
    parts |= {role: roles.columns_of(role) for role in DESIGN}
    if isinstance(roles.closing, str) and not any(map(str.isdigit, roles.closing)):
        parts["closing date"] = [roles.closing]
    for role, names in parts.items():
        for name in names:
            column(frame, name, role)
    used = {*roles.outcome_columns(frame), *roles.design_columns, *markers}
    table = frame.take([at for at, name in enumerate(frame.columns) if name in used], axis=1)
    table.attrs = {}
    labels = {name: value_labels(frame, name) for name in (roles.status, *roles.design_columns)}
    if any(labels.values()):
        note_labels(table, {str(name): pairs for name, pairs in labels.items() if pairs})
    for name, codes in roles.missing.items():
        if name in used:
            table[name] = without_codes(table[name], codes, value_labels(frame, name))
    return table


def read_records(frame: pd.DataFrame, roles: Roles) -> Records:
    """Read a table with one row an interval, or one subject to a row or to a few."""
    records, follow_up = open_records(frame, roles)
    auditor, roles = records.auditor, records.roles
    if follow_up.begin is not None:
        records.start = follow_up.begin
        auditor.leave_out(np.isnan(records.start), f"{roles.start!r} is missing")
    elif records.subjects.repeat:
        _join_rows(records)
    records.leave_out_missing_outcomes(follow_up)
    if follow_up.begin is not None:
        _check_intervals(records)
    records.leave_out_missing_markers()
    if roles.subject is None:
        counting = auditor.kept if (auditor.kept & records.event).any() else records.stands_alone
        used = [*roles.outcome_columns(frame), *roles.design_columns, *records.covariates.columns]
        doubt_identifiers(
            frame,
            used,
            records.covariates,
            counting,
            records.start,
            records.stop,
            records.event,
            auditor.shown,
        )
    records.account_for_losses(follow_up, frame.columns)
    negative = int((records.stop[auditor.kept] < 0).sum())
    if negative and roles.start is None:
        auditor.notes.append(f"{counted(negative, 'negative time')} kept")
    return records


def _join_rows(records: Records) -> None:
    """Let each subject's first row hold what any of their rows says."""
    subjects = records.subjects
    for name, values in list(records.covariates.items()):
        numbers = values.cat.codes.where(values.notna()) if values.dtype == "category" else values
        rows = subjects.telling_rows(numbers.to_numpy(dtype=float), name)
        records.covariates[name] = values.array[rows]
        records.table[name] = records.table[name].array[rows]
    records.stands_alone = ~pd.Series(subjects.codes).duplicated().to_numpy()
    records.auditor.notes.append(
        f"{counted(int((subjects.codes >= 0).sum()), 'row')} joined into "
        f"{counted(len(subjects.labels), 'subject')}"
    )


def _check_intervals(records: Records) -> None:
    kept = np.flatnonzero(records.auditor.kept)
    kept = kept[ordered_by(records.subject[kept], records.start[kept])]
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
            followed & (records.cause[kept] != CENSORED),
            "has an event but is followed by another row",
            "Keep each subject's rows up to the first event of any cause, with the event on the last only.",
        ),
    ]
    for wrong, fault, remedy in faults:
        if wrong.any():
            named = records.roles.identifier is not None
            whose = f" of {records.subjects.named(subject[wrong])}" if named else ""
            raise DataError(
                f"An interval{whose} {fault} "
                f"(rows {listing(records.auditor.shown[kept[wrong]])}). {remedy}"
            )

"""The one validated, immutable input of everything else."""

import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from .audit import Audit
from .cautions import cautions
from .errors import DataError, DataWarning, counted
from .frames import as_frame, with_columns
from .markers import check_rank, take_logs
from .records import Records, read_records
from .roles import MarkerSpec, Roles
from .rows import Rows
from .visits import interpolated, read_visits


class Cohort:
    """Subjects with a follow-up time, a status and one or more markers.

    It is the checked, unchangeable input of everything else. Rows that cannot be used are left out
    and listed in ``audit``. A table that is probably not what it seems is refused, with the remedy.

    Parameters
    ----------
    frame : DataFrame, file, array or pair, optional
        A pandas or polars frame, a file, or a pair (X, y) as in scikit-survival. It is not
        modified, and later changes to it do not reach the cohort. Without it, ``time``, ``event``
        and ``markers`` are arrays.
    time : column or list of columns, optional
        The follow-up time. Of a list, each row takes the first that is not missing.
    event : column, optional
        The status at the end of follow-up.
    markers : list of columns, or str, optional
        Column names, taken literally, or a formula such as ``"log(bili) + age"``. Text columns are
        categories.
    event_value : scalar or list, optional
        The status value or values that count as the event. It is required unless the status is 0/1
        or boolean.
    start : column, optional
        The start of (start, time] rows, for updated markers and late entry.
    subject : column or False, optional
        What identifies subjects. Without ``start``, a subject's rows are joined into one. False
        says that rows are independent although an identifier repeats.
    origin : column, optional
        The dates at which follow-up begins, when ``time`` holds dates too.
    closing : date or column, optional
        When those whose ``time`` is blank are censored. Without ``event``, the others have had the
        event.
    log : list of columns, optional
        Those of the listed markers to take the logarithm of.
    missing : dict, optional
        The codes that mean missing, by column, as in ``{"status": [9]}``.
    allow : str or list of str, optional
        The doubts to overrule, as their errors name them: "times", "status", "lost_rows",
        "summary_rows" or "late_events".
    name : str, optional
        A name for plots and reports.
    time_unit : str, optional
        The unit on the axes. Dates and durations are converted to it, by default to days.

    Attributes
    ----------
    n_subjects, n_events : int
        How many are in use.
    marker_names : tuple of str
        One for each coefficient of a Cox model.
    audit : Audit
        Which rows were left out, and why.

    Notes
    -----
    A row is at risk at t if start < t ≤ time. At a tied time, events come before censorings. Each
    subject has at most one event, and any other status counts as censoring.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> table = hw.datasets.table("pbc")[:312]
    >>> hw.Cohort(table, time="time", event="status", event_value=2, markers="log(bili) + age")
    <Cohort: 312 subjects · 125 events · markers: log(bili), age>
    """

    rows: Rows
    marker_names: tuple[str, ...]
    subject_labels: pd.Index
    table: pd.DataFrame
    """The columns in use, as the user gave them; ``rows.source`` holds positions in it."""
    roles: Roles
    """Which of those columns plays which part."""
    audit: Audit
    name: str
    time_unit: str
    provenance: str
    """Where a single marker came from: "marker", or any other value of ``Curve.score``."""
    predictions: Any = None
    """For a supplied model's score: that model's own risks, which follow the rows' ``source``."""
    landmark_time: float | None = None
    """The time that ``landmark`` has conditioned on."""
    source: str
    """A Python expression that builds this cohort again, or "" if none is known."""
    fitted_from: "tuple[Cohort, Callable[[Cohort], Cohort]] | None"
    """For a score that resampling must fit again: the cohort it was made from, and how."""

    def __init__(
        self,
        frame: Any = None,
        *,
        time: Any = None,
        event: Any = None,
        markers: Any = None,
        event_value: object = None,
        start: Hashable | None = None,
        subject: Hashable | None = None,
        origin: Hashable | None = None,
        closing: Any = None,
        log: Sequence[Hashable] = (),
        missing: Mapping[Hashable, object] | None = None,
        allow: str | Sequence[str] = (),
        name: str = "",
        time_unit: str = "",
    ) -> None:
        frame, time, event, markers = with_columns(frame, time, event, markers)
        roles = Roles(
            time, event, markers, event_value, start=start, subject=subject, origin=origin,
            closing=closing, log=log, missing=missing or {}, allow=allow, time_unit=time_unit,
        )  # fmt: skip
        records = read_records(frame, roles)
        self._adopt(records, *records.to_rows(), name)

    @classmethod
    def from_visits(
        cls,
        frame: Any,
        *,
        subject: Hashable,
        visit: Hashable,
        time: Hashable | list[Hashable],
        event: Hashable | None = None,
        markers: MarkerSpec,
        event_value: object = None,
        origin: Hashable | None = None,
        closing: Any = None,
        log: Sequence[Hashable] = (),
        missing: Mapping[Hashable, object] | None = None,
        allow: str | Sequence[str] = (),
        interpolate: bool = False,
        name: str = "",
        time_unit: str = "",
    ) -> "Cohort":
        """A cohort from one row a visit.

        A visit's values hold until the next visit, and a missing value is carried forward.

        Parameters
        ----------
        frame : DataFrame or file
            The visits. The final ``time`` and ``event`` may be on any or all of a subject's rows.
        subject : column
            What identifies subjects.
        visit : column
            The time of the visit.
        time : column or list of columns
            The follow-up time. Of a list, each row takes the first that is not missing.
        event : column, optional
            The status at the end of follow-up.
        markers : list of columns, or str
            Column names, taken literally, or a formula such as ``"log(bili) + age"``. Text columns
            are categories.
        event_value : scalar or list, optional
            The status value or values that count as the event. It is required unless the status is
            0/1 or boolean.
        origin : column, optional
            The dates at which follow-up begins, when ``time`` holds dates too.
        closing : date or column, optional
            When those whose ``time`` is blank are censored. Without ``event``, the others have had
            the event.
        log : list of columns, optional
            Those of the listed markers to take the logarithm of.
        missing : dict, optional
            The codes that mean missing, by column, as in ``{"status": [9]}``.
        allow : str or list of str, optional
            The doubts to overrule, as their errors name them: "times", "status", "lost_rows",
            "summary_rows" or "late_events".
        interpolate : bool, default False
            Move values linearly towards those of the next visit. That looks ahead: it uses
            measurements not yet made, and the fact that the subject lived to have them. So it
            describes a marker, but overstates what it could predict.
        name : str, optional
            A name for plots and reports.
        time_unit : str, optional
            The unit on the axes. Dates and durations are converted to it, by default to days.

        Returns
        -------
        Cohort
            With one (start, stop] row for each stretch between visits.

        Examples
        --------
        >>> import hds_widgets as hw
        >>> hw.Cohort.from_visits(
        ...     hw.datasets.table("pbcseq"), subject="id", visit="day", time="futime",
        ...     event="status", event_value=2, markers="log(bili)",
        ... )
        <Cohort: 312 subjects · 140 events · markers: log(bili)>
        """
        roles = Roles(
            time, event, markers, event_value, visit=visit, subject=subject, origin=origin,
            closing=closing, log=log, missing=missing or {}, allow=allow, time_unit=time_unit,
        )  # fmt: skip
        records = read_visits(as_frame(frame), roles)
        rows, names = records.to_rows()
        if interpolate:
            rows = interpolated(rows)
            records.auditor.notes.append(
                "markers are interpolated between visits, which looks ahead"
            )
        cohort = object.__new__(cls)
        cohort._adopt(records, rows, names, name)
        return cohort

    def _adopt(self, records: Records, rows: Rows, names: tuple[str, ...], name: str) -> None:
        check_rank(rows.markers, names)
        rows, labels = _numbered(rows.canonical(), records.subjects.labels)
        records.auditor.notes += cautions(rows, names)
        audit = records.auditor.audit()
        vars(self).update(
            rows=rows, marker_names=names, subject_labels=labels, table=records.table,
            audit=audit, name=name, time_unit=records.time_unit, provenance="marker", source="",
            roles=records.roles, fitted_from=None,
        )  # fmt: skip
        if records.auditor.needs_warning:
            warnings.warn(records.auditor.warning(), DataWarning, stacklevel=3)

    @property
    def n_subjects(self) -> int:
        return len(self.subject_labels)

    @property
    def n_events(self) -> int:
        return self.rows.n_events

    @property
    def has_updates(self) -> bool:
        """Whether any subject has more than one row."""
        return self.rows.has_updates

    def to_frame(self) -> pd.DataFrame:
        """The rows in use, as a table.

        Returns
        -------
        DataFrame
            Indexed by subject: ``start``, ``stop``, ``event`` and the markers.
        """
        rows = self.rows
        outcome = {
            "start": np.maximum(rows.start, rows.origin),
            "stop": rows.stop,
            "event": rows.event,
        }
        markers = pd.DataFrame(rows.markers, columns=list(self.marker_names))
        table = pd.concat([pd.DataFrame(outcome), markers], axis=1)
        order = np.argsort(rows.source[rows.first_of_subject()][rows.subject], kind="stable")
        return table.set_axis(self.subject_labels[rows.subject]).iloc[order]

    def select(self, markers: list[str], log: Sequence[str] = ()) -> "Cohort":
        """The same subjects with only some of the markers.

        Parameters
        ----------
        markers : list of str
            Some of ``marker_names``.
        log : list of str, optional
            Those of them to take the logarithm of.

        Returns
        -------
        Cohort
            A new cohort.
        """
        unknown = [name for name in markers if name not in self.marker_names]
        if unknown or not markers:
            raise DataError(f"Choose markers from {list(self.marker_names)}, not {unknown}.")
        markers = list(dict.fromkeys(markers))
        columns = [self.marker_names.index(name) for name in markers]
        matrix, names = take_logs(self.rows.markers[:, columns], tuple(markers), log)
        renamed = self.derive(marker_names=names, source=self.source)
        call = f"select({markers!r}, log={list(log)!r})" if log else f"select({markers!r})"
        return renamed._reshaped(replace(self.rows, markers=matrix), call)

    def baseline(self) -> "Cohort":
        """The same follow-up with each subject's first markers kept throughout.

        Returns
        -------
        Cohort
            A new cohort.
        """
        rows = self.rows
        first = rows.first_of_subject()[rows.subject]
        frozen = replace(rows, markers=rows.markers[first], source=rows.source[first])
        return self._reshaped(frozen, "baseline()")

    def landmark(self, time: float) -> "Cohort":
        """Those still followed after a time, from then on, with the markers that they had then.

        Parameters
        ----------
        time : float
            The landmark.

        Returns
        -------
        Cohort
            Its times stay on the original scale. A gap in a subject's follow-up ends it.
        """
        rows = self.rows
        current = np.flatnonzero((np.maximum(rows.start, rows.origin) <= time) & (time < rows.stop))
        last = rows.last_unbroken()[current]
        if not rows.event[last].any():
            raise DataError(
                f"Nobody who is followed at {time:g} has the event later. Choose another landmark."
            )
        frozen = replace(
            rows.take(current), start=np.full(len(current), -np.inf), stop=rows.stop[last],
            cause=rows.cause[last], origin=float(time),
        )  # fmt: skip
        reached = self._reshaped(frozen, f"landmark({float(time)!r})")
        return reached.derive(landmark_time=float(time), source=reached.source)

    def _reshaped(self, rows: Rows, call: str) -> "Cohort":
        if self.fitted_from is not None:
            raise DataError(
                f"Take {call} first and cross-validate that, so that resampling can repeat it."
            )
        check_rank(rows.markers, self.marker_names)
        rows, labels = _numbered(rows.canonical(), self.subject_labels)
        return self.derive(
            rows=rows, subject_labels=labels, source=self.source and f"{self.source}.{call}"
        )

    def derive(self, **changes: Any) -> "Cohort":
        """A copy with some attributes replaced, unchecked: for the package's own transformations."""
        copy = object.__new__(Cohort)
        vars(copy).update({**vars(self), "source": "", "fitted_from": None, **changes})
        vars(copy).pop("_cache", None)  # what was derived from the original does not hold for it
        return copy

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Cohort cannot be changed. Make a new one.")

    def summary(self) -> str:
        parts = [self.name, counted(self.n_subjects, "subject"), counted(self.n_events, "event")]
        return " · ".join(filter(None, parts))

    def __repr__(self) -> str:
        return f"<Cohort: {self.summary()} · markers: {', '.join(self.marker_names)}>"

    def _repr_html_(self, name_rows: bool = False) -> str:
        heading = (
            f"<b>{escape(self.summary())}</b><br>Markers: {escape(', '.join(self.marker_names))}"
        )
        return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{self.audit._repr_html_(name_rows)}</div>'


def _numbered(rows: Rows, labels: pd.Index) -> tuple[Rows, pd.Index]:
    """Number subjects as they appear, so that folds and resamples ignore the table's order."""
    subject, seen = pd.factorize(rows.subject)
    return replace(rows, subject=subject), labels[seen]


def require_cohort(cohort: object) -> None:
    if not isinstance(cohort, Cohort):
        raise TypeError(
            f"Expected a Cohort, not {type(cohort).__name__}. "
            "Build one with Cohort(frame, time=..., event=..., markers=...)."
        )

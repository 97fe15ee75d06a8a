"""The one validated, immutable input of everything else."""

from collections.abc import Hashable, Mapping, Sequence
from html import escape
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd

from .caller import warn
from .cautions import cautions
from .errors import DataWarning, counted
from .frames import as_frame, free_name, with_arrays, with_columns
from .markers import check_rank
from .progress import shows_progress
from .records import Records, read_records
from .roles import MarkerSpec, Roles
from .rows import EVENT, Rows
from .subcohorts import Subcohorts, numbered
from .visits import interpolated, read_visits


class Cohort(Subcohorts):
    """Subjects with a follow-up time, a status and one or more markers.

    It is the checked, unchangeable input of everything else. Rows that cannot be used are left out
    and listed in ``audit``. A table that is probably not what it seems is refused, with the remedy.

    Parameters
    ----------
    frame : DataFrame, file, array or pair, optional
        A pandas or polars frame, a file, or a pair (X, y) as in scikit-survival. It is not
        modified, and later changes to it do not reach the cohort. Without it, ``time``, ``event``
        and ``markers`` are arrays, and so are any ``weight``, ``strata`` and ``group``.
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
    competing_value : scalar or list, optional
        The statuses that end follow-up by another cause, after which the event cannot happen. Each
        is a cause of its own, and ``[]`` says that there are none. If several statuses are not the
        event and this is not given, measures of absolute risk refuse the cohort.
    weight : column, optional
        Sampling weights, one a subject, as from a survey or a case-cohort study. They are not counts:
        their scale changes nothing, and standard errors allow for them.
    strata : column or list of columns, optional
        Classes with their own baseline hazards. HDS and the information are then within strata.
    group : column or list of columns, optional
        Subgroups to show side by side; see ``groups``. They change no estimate for the whole cohort.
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
    causes : tuple of str
        The names of the event and of any competing causes.
    cause : str
        The one of them that is the event here; see ``for_cause``.
    audit : Audit
        Which rows were left out, and why.
    n_screened : int
        How many markers these were picked from, or 0 if that is not known; see ``picked_from``.

    Notes
    -----
    A row is at risk at t if start < t ≤ time. At a tied time, events come before censorings. Each
    subject has at most one event. A status that is neither the event nor a competing one is censoring.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> table = hw.datasets.table("pbc")[:312]
    >>> hw.Cohort(table, time="time", event="status", event_value=2, markers="log(bili) + age")
    <Cohort: 312 subjects · 125 events · markers: log(bili), age>
    """

    n_screened = 0

    @shows_progress("Checking the table")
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
        competing_value: object = None,
        weight: Any = None,
        strata: Any = None,
        group: Any = None,
        name: str = "",
        time_unit: str = "",
    ) -> None:
        are_arrays = frame is None or isinstance(frame, tuple)
        frame, time, event, markers = with_columns(frame, time, event, markers)
        if are_arrays:
            frame, (weight, strata, group) = with_arrays(
                frame, weight=weight, strata=strata, group=group
            )
        roles = Roles(
            time, event, markers, event_value, start=start, subject=subject, origin=origin,
            closing=closing, log=log, missing=missing or {}, allow=allow, time_unit=time_unit,
            competing_value=competing_value, weight=weight, strata=strata, group=group,
        )  # fmt: skip
        records = read_records(frame, roles)
        self._adopt(records, *records.to_rows(), name)

    @classmethod
    @shows_progress("Checking the table")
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
        competing_value: object = None,
        weight: Hashable | None = None,
        strata: Hashable | list[Hashable] | None = None,
        group: Hashable | list[Hashable] | None = None,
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
        competing_value : scalar or list, optional
            The statuses that end follow-up by another cause, after which the event cannot happen. Each
            is a cause of its own, and ``[]`` says that there are none. If several statuses are not the
            event and this is not given, measures of absolute risk refuse the cohort.
        weight : column, optional
            Sampling weights, one a subject, as from a survey or a case-cohort study. They are not counts:
            their scale changes nothing, and standard errors allow for them.
        strata : column or list of columns, optional
            Classes with their own baseline hazards. HDS and the information are then within strata.
        group : column or list of columns, optional
            Subgroups to show side by side; see ``groups``. They change no estimate for the whole cohort.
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
            competing_value=competing_value, weight=weight, strata=strata, group=group,
            interpolate=interpolate,
        )  # fmt: skip
        records = read_visits(as_frame(frame), roles)
        rows, names = records.to_rows()
        notes = ["markers are interpolated between visits, which looks ahead"] * bool(interpolate)
        cohort = object.__new__(cls)
        cohort._adopt(records, interpolated(rows) if interpolate else rows, names, name, *notes)
        return cohort

    def _adopt(
        self, records: Records, rows: Rows, names: tuple[str, ...], name: str, *notes: str
    ) -> None:
        rows = records.design.applied_to(rows)
        check_rank(rows.markers, names, rows.stratum)
        rows, labels = numbered(rows.canonical(), records.subjects.labels)
        audit = records.auditor.audit().noting(*notes, *cautions(rows, names))
        vars(self).update(
            rows=rows, marker_names=names, subject_labels=labels, table=records.table,
            audit=audit, name=name, time_unit=records.time_unit, provenance="marker", source="",
            roles=records.roles, fitted_from=None, statuses=records.statuses, design=records.design,
            _is_as_read=True,
        )  # fmt: skip
        if records.auditor.needs_warning:
            warn(DataWarning(records.auditor.warning(audit)))

    def picked_from(self, screened: int) -> Self:
        """The same cohort, on record that its markers were picked from many on these subjects.

        No estimate changes. The report, the methods text, figures and tables then say that the
        markers were selected, and so look better than they are. ``MarkerScreen`` does this itself.

        Parameters
        ----------
        screened : int
            How many markers were screened, these included.

        Returns
        -------
        Cohort
            A new cohort.

        Examples
        --------
        >>> import hds_widgets as hw
        >>> hw.datasets.veteran().picked_from(200)
        <Cohort: Veteran · 137 subjects · 128 events · picked from 200 markers · markers: karno>
        """
        if not isinstance(screened, Integral) or screened < 2:
            raise ValueError(
                f"screened is {screened!r}. Give the number of markers that were screened, 2 or more."
            )
        return self.derive(
            n_screened=int(screened),
            source=self.source and f"{self.source}.picked_from({int(screened)})",
            fitted_from=self.fitted_from,
        )

    def to_frame(self) -> pd.DataFrame:
        """The rows in use, as a table.

        Returns
        -------
        DataFrame
            Indexed by subject: ``start``, ``stop``, ``event`` and the markers. Before the markers come
            ``cause`` (empty if censored), ``weight``, ``stratum`` and ``group``, where there are any.
            If a marker has one of those four names, the other column ends in an underscore.
        """
        rows = self.rows
        outcome = {
            "start": np.maximum(rows.start, rows.origin),
            "stop": rows.stop,
            "event": rows.event,
        }
        design = self.design.columns(rows.source)
        if len(self.causes) > 1:
            causes = np.array([*self.causes, ""], dtype=object)
            design = {"cause": causes[self.statuses.cause_of_code[rows.cause]], **design}
        outcome |= {free_name(name, self.marker_names): values for name, values in design.items()}
        markers = pd.DataFrame(rows.markers, columns=list(self.marker_names))
        table = pd.concat([pd.DataFrame(outcome), markers], axis=1)
        order = np.argsort(rows.source[rows.first_of_subject()][rows.subject], kind="stable")
        return table.set_axis(self.subject_labels[rows.subject]).iloc[order]

    def summary(self) -> str:
        rows, events = self.rows, counted(self.n_events, "event")
        parts = [self.name, self.selection, counted(self.n_subjects, "subject"), events]
        if len(self.causes) > 1:
            parts[-1] += f" ({self.cause})"
            parts.append(f"{np.count_nonzero(rows.cause > EVENT):,} competing")
        parts.append("weighted" * (rows.sampling_weight is not None))
        if rows.stratum is not None:
            parts.append(f"{np.count_nonzero(np.bincount(rows.stratum))} strata")
        parts.append("score refitted" * bool(self.selection and len(self.marker_names) > 1))
        parts.append(f"picked from {self.n_screened:,} markers" * bool(self.n_screened))
        return " · ".join(filter(None, parts))

    @property
    def has_design(self) -> bool:
        """Whether other statuses, weights or strata enter a measure."""
        return bool(self.design_remarks(within_strata=True))

    def design_remarks(self, within_strata: bool) -> list[str]:
        """How other statuses, weights, strata and screening enter a measure, for its definition."""
        remarks, strata = [self.statuses.remark], self.design.strata
        if self.n_screened:
            remarks.append(f"picked from {self.n_screened:,} screened markers, so optimistic")
        if self.rows.sampling_weight is not None:
            remarks.append(f"weighted by {self.roles.weight}")
        if strata is not None and self.rows.stratum is not None:
            remarks.append(f"{'within' if within_strata else 'across'} strata of {strata.name}")
        return list(filter(None, remarks))

    def __repr__(self) -> str:
        return f"<Cohort: {self.summary()} · markers: {', '.join(self.marker_names)}>"

    def _repr_html_(self, name_rows: bool = False) -> str:
        heading = (
            f"<b>{escape(self.summary())}</b><br>Markers: {escape(', '.join(self.marker_names))}"
        )
        return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{self.audit._repr_html_(name_rows)}</div>'


def require_cohort(cohort: object) -> None:
    if not isinstance(cohort, Cohort):
        raise TypeError(
            f"Expected a Cohort, not {type(cohort).__name__}. "
            "Build one with Cohort(frame, time=..., event=..., markers=...)."
        )

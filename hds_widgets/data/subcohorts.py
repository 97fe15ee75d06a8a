"""What a cohort holds, and the cohorts that can be taken from it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .arrays import Bools, Floats
from .audit import Audit
from .caller import warn
from .causes import Statuses
from .columns import as_values
from .errors import DataError, DataWarning, counted
from .markers import check_rank, redundant_markers, take_logs
from .matching import chosen_rows
from .records import read_records
from .roles import Roles
from .rows import Rows
from .study_design import StudyDesign
from .visits import interpolated, read_visits


class Subcohorts:
    """All of ``Cohort`` but the reading of its table."""

    rows: Rows
    marker_names: tuple[str, ...]
    subject_labels: pd.Index
    table: pd.DataFrame
    """The columns in use, as the user gave them; ``rows.source`` holds positions in it."""
    roles: Roles
    """Which of those columns plays which part."""
    statuses: Statuses
    design: StudyDesign
    selection: str = ""
    """For a subset or a group: which subjects it holds, such as "sex = f"."""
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
    fitted_from: tuple[Self, Callable[[Self], Self]] | None
    """For a score that resampling must fit again: the cohort it was made from, and how."""
    _is_as_read: bool = False
    """Whether its rows are all that its table gave, unchanged."""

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

    @property
    def causes(self) -> tuple[str, ...]:
        """The names of the event and of each competing cause, in an order that never changes."""
        return self.statuses.names

    @property
    def cause(self) -> str:
        """The one of ``causes`` that is the event here."""
        return self.causes[self.statuses.judged]

    def select(self, markers: list[str], log: Sequence[str] = ()) -> Self:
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
        call = f"select({markers!r}, log={list(log)!r})" if log else f"select({markers!r})"
        return self._reshaped(replace(self.rows, markers=matrix), call, marker_names=names)

    def with_markers(self, matrix: Floats, names: tuple[str, ...]) -> Self:
        """The same subjects with other markers, a line for each row: for the package's own use."""
        plain = {"provenance": "marker", "predictions": None, "source": ""}
        rows = replace(self.rows, markers=matrix)
        return self._reshaped(rows, "other markers", marker_names=names, **plain)

    def baseline(self) -> Self:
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

    def landmark(self, time: float) -> Self:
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
        return self._reshaped(frozen, f"landmark({float(time)!r})", landmark_time=float(time))

    def subset(self, mask: Any) -> Self:
        """Some of the subjects.

        The Cox score of several markers is fitted again on them, without any marker that no longer
        varies. To judge the whole cohort's score in them, take ``fixed_score(cohort)`` first.

        Parameters
        ----------
        mask : Series or array of bool
            True for those to keep. A Series has the index of the cohort's table, or subject ids. An
            array has one entry for each row of that table, in its order.

        Returns
        -------
        Cohort
            Its ``repr`` and ``audit`` say whether the score was refitted.
        """
        return self._part(chosen_rows(self, mask), "subset", "subset(mask)").derive()

    def groups(self) -> dict[Hashable, Self]:
        """A cohort for each value of the column ``group``, as ``subset`` makes them.

        Returns
        -------
        dict
            By that value. A group that cannot be analysed, such as one without an event, is left
            out with a warning.
        """
        found, left_out = self.usable_groups()
        if left_out:
            warn(DataWarning(" ".join(left_out)))
        return found

    def usable_groups(self) -> tuple[dict[Hashable, Self], list[str]]:
        """``groups()``, and a sentence on each that was left out."""
        groups, found, left_out = self.design.groups, {}, []
        if groups is None:
            raise DataError("This cohort has no groups. Name their column with Cohort(group=...).")
        self._refuse_if_cross_validated("groups()")
        codes = groups.codes[self.rows.source]
        sizes = np.bincount(codes[self.rows.first_of_subject()] + 1)[1:]
        # A value that only one subject has may be a note on them, and so is not quoted.
        if singles := int((sizes == 1).sum()):
            left_out.append(f"Left out: {counted(singles, 'group')} of a single subject.")
        for code in np.flatnonzero(sizes > 1).tolist():
            value, label = groups.values[code], groups.label(code)
            try:
                found[value] = self._part(codes == code, label, f"groups()[{value!r}]")
            except DataError as error:
                left_out.append(f"The group {label} is left out. {error}")
        return found, left_out

    def _part(self, chosen: Bools, selection: str, call: str) -> Self:
        rows = self.rows.take(chosen)
        if not rows.n_events:
            raise DataError("None of those subjects has the event, so nothing can be estimated.")
        redundant = redundant_markers(rows.markers, rows.stratum)
        # If no marker is left, all are kept, so that the error names one.
        kept = [at for at in range(len(self.marker_names)) if at not in redundant] or [0]
        dropped = [repr(name) for at, name in enumerate(self.marker_names) if at not in kept]
        size = np.count_nonzero(np.bincount(rows.subject))
        notes = [f"{selection}: {size:,} of {counted(self.n_subjects, 'subject')}"]
        notes += ["the Cox score is refitted on these subjects"] * (len(kept) > 1)
        notes += [f"marker {name} is left out, since it adds nothing here" for name in dropped]
        return self._reshaped(
            replace(rows, markers=rows.markers[:, kept]), call,
            marker_names=tuple(self.marker_names[at] for at in kept),
            selection=", ".join(filter(None, [self.selection, selection])),
            audit=self.audit.noting(*notes),
        )  # fmt: skip

    def for_cause(self, cause: object) -> Self:
        """The same subjects with another of the ``causes`` as the event. The rest then compete.

        Parameters
        ----------
        cause : str or scalar
            Its name in ``causes``, or its status value.

        Returns
        -------
        Cohort
            The Cox score of several markers is fitted again, for that cause.
        """
        statuses = replace(self.statuses, judged=self.statuses.find(cause))
        if statuses.judged == self.statuses.judged:
            return self
        name = self.causes[statuses.judged]
        if self.predictions is not None:
            raise DataError(
                f"This cohort's predictions are for {self.cause}. Take for_cause({name!r}) first, "
                "and then give the model for that cause."
            )
        code = np.argsort(statuses.cause_of_code)[self.statuses.cause_of_code + 1]
        rows = replace(self.rows, cause=code[self.rows.cause])
        return self._reshaped(rows, f"for_cause({name!r})", statuses=statuses)

    def with_competing(self, values: object) -> Self:
        """The same subjects, as if the cohort had been built with this ``competing_value``.

        Parameters
        ----------
        values : scalar, list or None
            The statuses that end follow-up by another cause. ``[]`` says that there are none, and
            None leaves that open.

        Returns
        -------
        Cohort
            Its event is the one that the cohort was built with.
        """
        known = self.statuses
        given = None if values is None else [known.key_of(value) for value in as_values(values)]
        if unknown := [key for key in given or () if key not in sum(known.causes, known.censored)]:
            raise DataError(f"No subject has the status {unknown[0]!r}. Check its spelling.")
        if known.judged and self.predictions is not None:
            raise DataError("Take with_competing() first, and then give the model.")
        roles = replace(self.roles, competing_value=given)
        # The table has lost its missing codes, and the other columns by which its rows were doubted.
        reading = replace(
            roles, event_value=list(known.causes[0]), missing={},
            allow=[*as_values(roles.allow), "summary_rows"],
            subject=False if roles.subject is None else roles.subject,
        )  # fmt: skip
        records = (read_records if roles.visit is None else read_visits)(self.table, reading)
        audit = records.auditor.audit()
        if [one.rows for one in audit.exclusions] != [one.rows for one in self.audit.exclusions]:
            raise DataError(
                "That changes which rows can be used: a blank time is put at the closing date for "
                "the censored, but not for a competing event. Fill in those times, or build the "
                f"cohort again with competing_value={given!r}."
            )
        rows, labels = replace(self.rows, cause=records.causes_of(self.rows)), self.subject_labels
        if roles.interpolate and set(records.statuses.causes) != set(known.causes):
            if not self._is_as_read:
                raise DataError(
                    "Interpolated markers move in steps that end at the times of every cause, so "
                    "name the causes first: take with_competing() of the cohort as it was built."
                )
            rows, labels = interpolated(records.to_rows()[0]), records.subjects.labels
        return self._reshaped(
            rows, f"with_competing({given!r})", labels, roles=roles, audit=self.audit.read_as(audit),
            statuses=records.statuses, _is_as_read=self._is_as_read,
        )  # fmt: skip

    def _refuse_if_cross_validated(self, call: str) -> None:
        if self.fitted_from is not None:
            raise DataError(
                f"Take {call} first and cross-validate that, so that resampling can repeat it."
            )

    def _reshaped(
        self, rows: Rows, call: str, labels: pd.Index | None = None, **changes: Any
    ) -> Self:
        """``labels`` are those of ``rows.subject``, if that is not numbered as in this cohort."""
        self._refuse_if_cross_validated(call)
        if not rows.n_events:
            statuses = changes.get("statuses", self.statuses)
            name = statuses.names[statuses.judged]
            raise DataError(f"None of these subjects has the cause {name!r}. Choose another.")
        rows = self.design.applied_to(rows)
        check_rank(rows.markers, changes.get("marker_names", self.marker_names), rows.stratum)
        rows, labels = numbered(rows.canonical(), self.subject_labels if labels is None else labels)
        changes = {"source": self.source and f"{self.source}.{call}", **changes}
        return self.derive(rows=rows, subject_labels=labels, **changes)

    def derive(self, **changes: Any) -> Self:
        """A copy with some attributes replaced, unchecked: for the package's own transformations."""
        copy = object.__new__(type(self))
        lost = {
            "source": "",
            "fitted_from": None,
            "_is_as_read": self._is_as_read and "rows" not in changes,
        }
        vars(copy).update({**vars(self), **lost, **changes})
        vars(copy).pop("_cache", None)  # what was derived from the original does not hold for it
        return copy

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Cohort cannot be changed. Make a new one.")


def numbered(rows: Rows, labels: pd.Index) -> tuple[Rows, pd.Index]:
    """Number subjects as they appear, so that folds and resamples ignore the table's order."""
    if rows.has_updates:
        subject, seen = pd.factorize(rows.subject)
    else:
        subject, seen = np.arange(len(rows)), rows.subject
    return replace(rows, subject=subject), labels[seen]

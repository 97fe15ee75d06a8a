"""The numbers under a cohort: weighted (start, stop] rows in one canonical order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Bools, Floats, Ints, ordered_by, repeated, running_sum

CENSORED, EVENT = 0, 1


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows sorted by ``stop``. A row under observation from ``origin`` has ``start`` -inf.

    ``subject`` indexes the cohort's subject labels, and ``source`` its table of covariates.
    ``origin`` is when follow-up begins, or -inf on a time scale that has no beginning.
    ``cause`` says how a row ends: ``CENSORED``, ``EVENT``, or any higher number for another cause.
    ``weight`` is what a row adds to a sum: the number of times that a resample drew it, times its
    ``sampling_weight`` if the rows have any. ``stratum`` numbers the strata, if there are several;
    a number may be unused.
    """

    start: Floats
    stop: Floats
    cause: Ints
    markers: Floats
    subject: Ints
    source: Ints
    weight: Floats
    origin: float
    sampling_weight: Floats | None = None
    stratum: Ints | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "cause", self.cause.astype(np.int8, copy=False))
        for values in self._arrays().values():
            values.flags.writeable = False

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {name: values for name in _ARRAYS if (values := getattr(self, name)) is not None}

    def __len__(self) -> int:
        return len(self.stop)

    @cached_property
    def is_baseline(self) -> bool:
        """Whether everyone is followed from the origin with markers that never change."""
        return bool(np.isneginf(self.start).all())

    @cached_property
    def event(self) -> Bools:
        return self.cause == EVENT

    @cached_property
    def has_competing(self) -> bool:
        return bool((self.cause > EVENT).any())

    @cached_property
    def draws(self) -> Floats:
        """``weight`` without the sampling weights: 1, or how often a resample drew the row."""
        return self.weight if self.sampling_weight is None else self.weight / self.sampling_weight

    @cached_property
    def n_events(self) -> int:
        return int(np.count_nonzero(self.event))

    @cached_property
    def has_updates(self) -> bool:
        return bool(len(self) > np.count_nonzero(np.bincount(self.subject)))

    def take(self, which: NDArray[Any]) -> "Rows":
        which = np.flatnonzero(which) if which.dtype == bool else which
        taken: dict[str, Any] = {
            name: values.take(which, axis=0)
            if name != "start" or not self.is_baseline
            else repeated(-np.inf, len(which))
            for name, values in self._arrays().items()
        }
        return replace(self, **taken)

    @cached_property
    def at_risk(self) -> "RiskSum":
        """A function of time: the weight of the rows with ``start < t <= stop``."""
        return self.risk_sum(self.weight)

    def risk_sum(self, values: Floats) -> "RiskSum":
        """A function of time: the sum of ``values``, one a row, over the rows then at risk."""
        return RiskSum(self, values)

    @cached_property
    def late_entries(self) -> tuple[Ints, Floats]:
        """The rows that start after the origin, in order of entry, and their times of entry."""
        late = np.flatnonzero(self.start > -np.inf)
        late = late[np.argsort(self.start[late])]
        return late, self.start[late]

    def first_of_subject(self) -> Ints:
        """The earliest row of each subject."""
        first = np.full(self.subject.max() + 1, len(self) - 1)
        np.minimum.at(first, self.subject, np.arange(len(self)))
        return first

    def last_of_subject(self) -> Ints:
        last = np.zeros(self.subject.max() + 1, dtype=int)
        np.maximum.at(last, self.subject, np.arange(len(self)))
        return last

    def last_unbroken(self) -> Ints:
        """For each row, the last of its subject's rows that follows on from it without a gap."""
        if self.is_baseline:
            return np.arange(len(self))
        order = np.argsort(self.subject, kind="stable")
        this, following = order[:-1], order[1:]
        joined = (self.subject[this] == self.subject[following]) & (
            self.stop[this] == self.start[following]
        )
        ends, last = np.flatnonzero(np.append(~joined, True)), np.empty_like(order)
        last[order] = order[ends[np.searchsorted(ends, np.arange(len(self)))]]
        return last

    def canonical(self) -> "Rows":
        """The same follow-up in a form that ignores how the rows were split and ordered."""
        rows = self if self.is_baseline else self._merged()
        order: Ints = np.argsort(rows.stop)
        tied = np.diff(rows.stop[order]) == 0
        if tied.any():
            # Any fixed mixture of the markers breaks ties in time without looking at row order.
            mixture = (rows.markers * np.sqrt(np.arange(2.0, rows.markers.shape[1] + 2))).sum(
                axis=1
            )
            entries = None if rows.is_baseline else rows.start
            causes = rows.cause if rows.has_competing else None
            keys = causes, rows.stratum, mixture, rows.sampling_weight, entries
            present = [key for key in keys if key is not None]
            order = ordered_by(rows.stop, rows.cause == CENSORED, *present)
        return rows.take(order)

    def _merged(self) -> "Rows":
        """Join a subject's adjoining rows that hold the same markers."""
        rows = self.take(ordered_by(self.subject, self.stop))
        continues = (
            (rows.subject[1:] == rows.subject[:-1])
            & (rows.start[1:] == rows.stop[:-1])
            & (rows.markers[1:] == rows.markers[:-1]).all(axis=1)
            & (rows.cause[:-1] == CENSORED)
        )
        first, last = np.append(True, ~continues), np.append(~continues, True)
        merged = replace(rows.take(first), stop=rows.stop[last], cause=rows.cause[last])
        entry = float(merged.start.min())
        if entry == -np.inf:
            return merged
        return replace(
            merged, start=np.where(merged.start == entry, -np.inf, merged.start), origin=entry
        )


class RiskSum:
    """Sums over those at risk: all who have not left, less all who have not entered.

    The rows run along the last axis of ``values``, so leading axes can hold a batch.
    """

    def __init__(self, rows: Rows, values: Floats) -> None:
        late, self._entries = rows.late_entries
        self._exits, self._origin = rows.stop, rows.origin
        # Summed from the last row back, so that the small sums of late times keep their digits.
        self._staying = running_sum(values[..., ::-1])
        self._waiting = running_sum(values.take(late[::-1], axis=-1)) if len(late) else None

    def __call__(self, times: Floats) -> Floats:
        total = self.after(
            np.searchsorted(self._exits, times), np.searchsorted(self._entries, times)
        )
        return np.where(times < self._origin, 0.0, total)

    def after(self, exits: Ints, entries: Ints) -> Floats:
        """The sums once this many rows have left, and this many of the late ones have entered."""
        total: Floats = self._staying.take(len(self._exits) - exits, axis=-1)
        if self._waiting is not None:
            total -= self._waiting.take(len(self._entries) - entries, axis=-1)
        return total


_ARRAYS = (
    "start",
    "stop",
    "cause",
    "markers",
    "subject",
    "source",
    "weight",
    "sampling_weight",
    "stratum",
)

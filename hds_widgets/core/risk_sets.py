"""The risk sets of a cohort: who is at risk when, and every sum over them.

This is the one place that knows about late entry, weights and causes. An estimator asks it for sums,
counts and curves, and reads no row's status or time of entry itself.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..data.arrays import (
    Bools,
    Floats,
    Ints,
    divide,
    ordered_by,
    repeated,
    run_numbers,
    run_starts,
    running_sum,
)
from ..data.cohort import Cohort
from ..data.rows import CENSORED, EVENT, Rows
from .cache import cached
from .stable_sums import StableSums

FEWEST_AT_RISK = 10


class RiskSets:
    """The distinct event ``times`` of some rows, and who is at risk at each.

    A row is at risk at t if ``start < t <= stop``. Sums run along the last axis, so leading axes can
    hold a batch.

    Attributes
    ----------
    weight
        What each row adds to a sum.
    is_event, is_competing, is_censored
        How each row ends.
    event_rows, time_of_event
        The events in order of time: each one's row, and the number of its time.
    first_row
        At each time, the first row that has not yet left.
    """

    def __init__(self, rows: Rows) -> None:
        self.rows, self.weight, self.is_event = rows, rows.weight, rows.event
        self.event_rows: Ints = np.flatnonzero(self.is_event)
        event_times = rows.stop[self.event_rows]
        self._first_event = self._first_of_each_time(event_times)
        self.times: Floats = event_times[self._first_event]
        self.time_of_event: Ints = run_numbers(self._first_event, len(event_times))
        self.first_row = np.searchsorted(rows.stop, self.times)
        self.has_ties = len(self.times) < len(event_times)

    def _first_of_each_time(self, event_times: Floats) -> Ints:
        return run_starts(event_times)

    def among(self, members: Ints | Bools) -> "RiskSets":
        """The risk sets of some of the rows alone, such as a stratum's. Give them in order."""
        return type(self)(self.rows.take(members))

    # Rows and their weights

    @property
    def ending(self) -> Ints:
        """How each row ends, as ``Rows.cause`` numbers it: for building other rows from these."""
        return self.rows.cause

    @cached_property
    def is_censored(self) -> Bools:
        return self.rows.cause == CENSORED

    @cached_property
    def is_competing(self) -> Bools:
        return self.rows.cause > EVENT

    @cached_property
    def event_weight(self) -> Floats:
        return self.weight[self.event_rows]

    @cached_property
    def unweighted(self) -> bool:
        return bool((self.weight == 1).all())

    def variance(self, influence: Floats) -> Floats:
        """The sandwich variance of an estimate whose error is ``influence @ weight``."""
        summed, squared_weight = self.by_subject(influence)
        return np.square(summed) @ squared_weight

    def by_subject(self, influence: Floats) -> tuple[Floats, Floats]:
        """The sum over each subject's rows, and their ``squared_weight``: only subjects are independent."""
        if self.rows.is_baseline or not self.rows.has_updates:
            return influence, self.squared_weight
        order = np.argsort(self.rows.subject, kind="stable")
        first = run_starts(self.rows.subject[order])
        summed = np.add.reduceat(influence[..., order], first, axis=-1)
        return summed, self.squared_weight[order[first]]

    def errors(self, influence: Floats) -> Floats:
        """Each subject's part of the error, by their number. The squares add up to ``variance``."""
        return np.bincount(self.rows.subject, influence * np.sqrt(self.squared_weight)).astype(
            float
        )

    @cached_property
    def squared_weight(self) -> Floats:
        """What a row adds to a variance: 2 if it was drawn twice, but 4 for a sampling weight of 2."""
        design = self.rows.sampling_weight
        return self.weight if design is None else self.weight * design

    def effective_number(self, members: Ints | slice = slice(None)) -> float:
        """How many unweighted subjects these rows are worth (Kish)."""
        total = self.weight[members].sum()
        if self.rows.sampling_weight is None:
            return float(total)
        return float(divide(total**2, self.squared_weight[members].sum(), 0).round(9))

    @property
    def strata(self) -> dict[int, Ints]:
        """The rows of each stratum that has any, in order, by its number. Without strata, 0 has all."""
        return {0: np.arange(len(self.rows))} if self.rows.stratum is None else _members(self.rows)

    @cached_property
    def strata_end(self) -> Floats:
        """When each of ``strata`` loses its last subject to censoring; inf if that one has an event."""
        last = np.array([members[-1] for members in self.strata.values()])
        return np.where(self.is_censored[last], self.rows.stop[last], np.inf)

    def by_stratum(self) -> dict[int, tuple[Ints, "RiskSets"]]:
        """``strata``, each with the risk sets of its own rows."""
        return {0: (self.strata[0], self)} if self.rows.stratum is None else _of_strata(self.rows)

    @cached_property
    def stratum(self) -> Ints:
        """Each row's; 0 without strata."""
        stratum = self.rows.stratum
        return repeated(0, len(self.rows)) if stratum is None else stratum.astype(int)

    # At the event times

    @property
    def tied(self) -> Ints:
        """How many rows have the event at each time."""
        return np.diff(self._first_event, append=len(self.event_rows))

    @cached_property
    def stratum_of_time(self) -> Ints:
        """The stratum of the first event at each time."""
        return self.stratum[self.event_rows[self._first_event]]

    @cached_property
    def events(self) -> Floats:
        """The weight of the events at each time."""
        return self.over_ties(self.event_weight)

    @cached_property
    def one_event(self) -> Floats:
        """``events`` over their effective number: 1 without sampling weights."""
        return self.over_ties(self.squared_weight[self.event_rows]) / self.events

    @cached_property
    def at_risk(self) -> Floats:
        """The weight at risk at each time."""
        return self.total(self.weight)

    @cached_property
    def span(self) -> tuple[Ints, Ints]:
        """Each row is at risk at the event times numbered ``first <= k < end``."""
        return self._span(self.times, self.first_row)

    def span_at(self, times: Floats, event_column: Ints | None = None) -> tuple[Ints, Ints]:
        """``span`` among other sorted times.

        Where they stand for bins of events, each event is at risk at its own ``event_column`` too.
        """
        first, end = self._span(times, np.searchsorted(self.rows.stop, times))
        events = self.event_rows
        if event_column is not None:
            first = first.copy()
            first[events] = np.minimum(first[events], event_column)
            end[events] = np.maximum(end[events], event_column + 1)
        return first, end

    def _span(self, times: Floats, first_row: Ints) -> tuple[Ints, Ints]:
        rows = self.rows
        end = np.cumsum(np.bincount(first_row, minlength=len(rows))[: len(rows)])
        if rows.is_baseline:
            return repeated(0, len(rows)), end
        return times.searchsorted(rows.start, "right"), end

    @cached_property
    def tie_share(self) -> Floats:
        """Efron's 0, 1/d, ..., (d-1)/d across the d events of each time."""
        position = np.arange(len(self.event_rows)) - self._first_event[self.time_of_event]
        return position / self.tied[self.time_of_event]

    def over_ties(self, values: Floats) -> Floats:
        """From a value for each event to its sum at each time."""
        return np.add.reduceat(values, self._first_event, axis=-1) if self.has_ties else values

    def total(self, values: Floats, stable: bool = False) -> Floats:
        """From a value for each row to its sum over each risk set.

        ``stable`` is slower, but stays right when a late entrant's value dwarfs all the others.
        """
        if stable:
            return self._stable.total(values)
        return self.rows.risk_sum(values).after(self.first_row, self._entered)

    @cached_property
    def _entered(self) -> Ints:
        if self.rows.is_baseline:
            return repeated(0, len(self.times))
        return np.searchsorted(self.rows.late_entries[1], self.times)

    def while_at_risk(self, values: Floats, stable: bool = False) -> Floats:
        """From a value for each time to its sum over the times at which each row is at risk."""
        if stable:
            return self._stable.while_at_risk(values)
        (first, end), running = self.span, running_sum(values)
        sums: Floats = running.take(end, axis=-1)
        return sums if self.rows.is_baseline else sums - running.take(first, axis=-1)

    @cached_property
    def _stable(self) -> StableSums:
        return StableSums(*self.span, len(self.times))

    def exposure(
        self,
        group: Ints,
        groups: int,
        clock: Floats | Ints,
        event_clock: Floats | Ints,
    ) -> Floats:
        """A life table's person-time: one line a group, one column for each unit of a clock.

        The ``clock`` starts at zero. It is read before each event time, and after the last. An event
        leaves at its own ``event_clock``. ``group`` has an entry for each row, or several
        lines of them, which are all counted.
        """
        (first, end), width = self.span, int(np.ceil(clock[-1]))
        exits = clock[end]
        exits[self.event_rows] = event_clock
        entries = None if self.rows.is_baseline else clock[first]
        return self._tabulate(group, (groups, width), entries, exits)

    def size_by_group(
        self, group: Ints, groups: int, times: Floats, event_column: Ints | None = None
    ) -> Floats:
        """The weight at risk in each group (lines) at each of the sorted times, in one pass.

        ``group`` is as for ``exposure``, and ``event_column`` as for ``span_at``.
        """
        first, end = self.span_at(times, event_column)
        entries = None if self.rows.is_baseline else first
        return self._tabulate(group, (groups, len(times)), entries, end)

    def size_at_exit(self, group: Ints, times: Floats) -> Floats:
        """The weight at risk in each row's group, at the first of the sorted times from its exit on."""
        sizes = self.size_by_group(group, group.max() + 1, times)
        return sizes[group, np.searchsorted(times[:-1], self.rows.stop)]

    def _tabulate(
        self,
        group: Ints,
        shape: tuple[int, int],
        entries: Floats | Ints | None,
        exits: Floats | Ints,
    ) -> Floats:
        weight, width = None if self.unweighted else self.weight, shape[1] + 1

        def tally(cell: Ints, values: Floats | None) -> Floats | Ints:
            flat = None if values is None else np.broadcast_to(values, group.shape).ravel()
            return np.bincount(cell, flat, shape[0] * width).reshape(-1, width)

        def before(moments: Floats | Ints) -> Floats:
            whole = moments.astype(int, copy=False)
            cell, part = (group * width + whole).ravel(), moments - whole
            total: Floats = np.cumsum(tally(cell, weight)[:, :0:-1], axis=1, dtype=float)[:, ::-1]
            if part.any():
                total += tally(cell, part if weight is None else weight * part)[:, :-1]
            return total

        return before(exits) if entries is None else np.maximum(before(exits) - before(entries), 0)

    # At any times

    def size(self, times: Floats) -> Floats:
        """The weight at risk."""
        return self.rows.at_risk(times)

    def count(self, times: Floats) -> Floats:
        """How many are at risk, whatever their sampling weights."""
        return self.size(times) if self.rows.sampling_weight is None else self._counts(times)[0]

    @cached_property
    def head_count(self) -> Callable[[Floats], Floats]:
        """``count``, as a function that holds on to nothing but the times."""
        rows = self.rows
        return rows.at_risk if rows.sampling_weight is None else rows.risk_sum(rows.draws)

    def effective_size(self, times: Floats) -> Floats:
        """How many unweighted subjects would give a mean as precise as those at risk (Kish)."""
        if self.rows.sampling_weight is None:
            return self.size(times)
        return divide(self.size(times) ** 2, self._counts(times)[1], 0).round(9)

    @cached_property
    def _counts(self) -> Callable[[Floats], Floats]:
        return self.rows.risk_sum(np.array([self.rows.draws, self.squared_weight]))

    def sum_of(self, values: Floats) -> Callable[[Floats], Floats]:
        """A function of time: the weighted sum of ``values``, one a row, over those then at risk."""
        return self.rows.risk_sum(self.weight * values)

    def members(self, times: Floats, rows: Ints | slice = slice(None)) -> Bools:
        """Whether each of these rows (columns) is at risk at each time (lines)."""
        present = times[:, None] <= self.rows.stop[rows]
        if not self.rows.is_baseline:
            present &= times[:, None] > self.rows.start[rows]
        return present

    @cached_property
    def period(self) -> tuple[float, float]:
        """The first and the last time at which anyone is at risk."""
        rows = self.rows
        return max(rows.start.min(initial=np.inf), rows.origin), rows.stop.max(initial=-np.inf)

    def first_to_enter(self, count: int) -> Ints:
        """So many of the rows, the earliest first; none if all are followed from the origin."""
        start = self.rows.start
        if self.rows.is_baseline:
            return np.arange(0)
        early = np.flatnonzero(start <= np.partition(start, count)[count])
        return early[np.argsort(start[early], kind="stable")[:count]]

    def first_entries(self, group: Ints, groups: int) -> Floats:
        """When each group of rows first has someone at risk."""
        first = np.full(groups, np.inf)
        np.minimum.at(first, group, self.rows.start)
        return np.maximum(first, self.rows.origin)

    def last_exits(self, group: Ints, groups: int) -> Floats:
        """When each group of rows last has someone at risk."""
        last = np.full(groups, -np.inf)
        np.maximum.at(last, group, self.rows.stop)
        return last

    def events_by(self, times: Floats, before: bool = False) -> Floats:
        """The weight of the events up to, or strictly before, each time."""
        return self._step(running_sum(self.events), times, before)

    def events_at(self, times: Floats) -> Floats:
        """The weight of the events at exactly these times."""
        nearest = np.minimum(np.searchsorted(self.times, times), len(self.times) - 1)
        return self.events[nearest] * (self.times[nearest] == times)

    # Kaplan-Meier and Aalen-Johansen

    @cached_property
    def well_followed(self) -> Bools:
        """Where 10, and 1% of the largest risk set, are at risk; less is asked of a tiny cohort."""
        size = (
            self.at_risk if self.rows.sampling_weight is None else self.effective_size(self.times)
        )
        largest = size.max(initial=0)
        return size >= min(max(FEWEST_AT_RISK, largest / 100), largest / 3)

    @cached_property
    def hazard(self) -> Floats:
        """The Nelson-Aalen steps.

        With late entry, an event among the first few would wipe out the curve for all who enter
        later. Small risk sets before the last well followed one therefore take no step.
        """
        steps = np.minimum(self.events / self.at_risk, 1)
        if self.rows.is_baseline:
            return steps
        last = self.times[self.well_followed].max(initial=-np.inf)
        return steps * (self.well_followed | (self.times > last))

    def survival(self, times: Floats, before: bool = False) -> Floats:
        """The Kaplan-Meier chance of being free of every cause at, or just before, these times."""
        sets = self._of_any_cause or self
        return sets._step(np.append(1.0, np.cumprod(1 - sets.hazard)), times, before)

    @cached_property
    def incidence_steps(self) -> Floats:
        """Aalen and Johansen's chance of having the event at each of the event times."""
        return self.survival(self.times, before=True) * self.hazard

    def incidence(self, times: Floats) -> Floats:
        """The cumulative incidence. With a single cause it is one less ``survival``."""
        return self._step(running_sum(self.incidence_steps), times)

    @cached_property
    def _of_any_cause(self) -> "RiskSets | None":
        if not self.rows.has_competing:
            return None
        return RiskSets(replace(self.rows, cause=np.sign(self.rows.cause)))

    def _step(self, curve: Floats, times: Floats, before: bool = False) -> Floats:
        return curve[np.searchsorted(self.times, times, side="left" if before else "right")]


@cached
def _members(rows: Rows) -> dict[int, Ints]:
    assert rows.stratum is not None
    parts = np.split(ordered_by(rows.stratum), np.cumsum(np.bincount(rows.stratum))[:-1])
    return {number: members for number, members in enumerate(parts) if len(members)}


@cached
def _of_strata(rows: Rows) -> dict[int, tuple[Ints, RiskSets]]:
    """Kept on the rows, so that the pooled and the stratified risk sets share them."""
    return {
        number: (members, RiskSets(rows.take(members)))
        for number, members in _members(rows).items()
    }


@cached
def risk_sets(cohort: Cohort) -> RiskSets:
    """The risk sets of all of a cohort's rows."""
    return RiskSets(cohort.rows)

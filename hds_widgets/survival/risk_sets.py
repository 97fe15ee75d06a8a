"""Sums over the risk set of each event time, for many weightings at once."""

from functools import cached_property

import numpy as np

from ..data.arrays import Bools, Floats, Ints, remaining_sum, run_starts, running_sum
from ..data.cohort import Cohort, per_cohort
from ..data.rows import Rows

FEWEST_AT_RISK = 10


class RiskSets:
    """The distinct event ``times`` of some rows, and who is at risk at each.

    The methods work along the last axis, so leading axes can hold a batch.
    """

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.event_rows: Ints = np.flatnonzero(rows.event)
        event_times = rows.stop[self.event_rows]
        self._first_event = run_starts(event_times)
        self.times: Floats = event_times[self._first_event]
        self.tied: Ints = np.diff(self._first_event, append=len(event_times))
        self.time_of_event: Ints = np.repeat(np.arange(len(self.times)), self.tied)
        self.first_row = np.searchsorted(rows.stop, self.times)
        self.has_ties = len(self.times) < len(event_times)

    @cached_property
    def event_weight(self) -> Floats:
        return self.rows.weight[self.event_rows]

    @cached_property
    def unweighted(self) -> bool:
        return bool((self.rows.weight == 1).all())

    @cached_property
    def events(self) -> Floats:
        """The weight of the events at each time."""
        return self.over_ties(self.event_weight)

    @cached_property
    def at_risk(self) -> Floats:
        return self.total(self.rows.weight)

    @cached_property
    def thick(self) -> Bools:
        """Where 10, and 1% of the largest risk set, are at risk; less is asked of a tiny cohort."""
        largest = self.at_risk.max()
        return self.at_risk >= min(max(FEWEST_AT_RISK, largest / 100), largest / 3)

    @cached_property
    def hazard(self) -> Floats:
        """The Kaplan-Meier steps.

        With late entry, an event among the first few would wipe out the curve for all who enter
        later. Thin risk sets before the last thick one therefore take no step.
        """
        steps = np.minimum(self.events / self.at_risk, 1)
        if self.rows.is_baseline:
            return steps
        return steps * (self.thick | (self.times > self.times[self.thick][-1]))

    @cached_property
    def tie_share(self) -> Floats:
        """Efron's 0, 1/d, ..., (d-1)/d across the d events of each time."""
        position = np.arange(len(self.event_rows)) - self._first_event[self.time_of_event]
        return position / self.tied[self.time_of_event]

    @cached_property
    def span(self) -> tuple[Ints, Ints]:
        """Each row is at risk at the event times numbered ``first <= k < end``."""
        end = np.cumsum(np.bincount(self.first_row, minlength=len(self.rows)))
        if self.rows.is_baseline:
            return np.zeros_like(end), end
        return np.searchsorted(self.times, self.rows.start, side="right"), end

    @cached_property
    def _entries(self) -> tuple[Ints, Ints]:
        late = np.flatnonzero(self.span[0])
        late = late[np.argsort(self.rows.start[late])]
        return late, np.searchsorted(self.rows.start[late], self.times)

    def total(self, values: Floats) -> Floats:
        """From a value for each row to its sum over each risk set."""
        total = remaining_sum(values)[..., self.first_row]
        if not self.rows.is_baseline:
            late, first_waiting = self._entries
            total -= remaining_sum(values[..., late])[..., first_waiting]
        return total

    def over_ties(self, values: Floats) -> Floats:
        """From a value for each event to its sum at each time."""
        return np.add.reduceat(values, self._first_event, axis=-1) if self.has_ties else values

    def while_at_risk(self, values: Floats) -> Floats:
        """From a value for each time to its sum over the times at which each row is at risk."""
        first, end = self.span
        running = running_sum(values)
        return (
            running[..., end] if self.rows.is_baseline else running[..., end] - running[..., first]
        )

    def survival(self, times: Floats, before: bool = False) -> Floats:
        """The Kaplan-Meier curve at, or just before, these times."""
        curve = np.append(1.0, np.cumprod(1 - self.hazard))
        return curve[np.searchsorted(self.times, times, side="left" if before else "right")]


@per_cohort
def risk_sets(cohort: Cohort) -> RiskSets:
    return RiskSets(cohort.rows)

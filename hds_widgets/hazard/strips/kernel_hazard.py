"""The hazard of one strip, from its own rows; and of many at a glance, from the table."""

from copy import copy
from functools import cached_property

import numpy as np

from ...core.cache import cached
from ...core.kernels import Series, within
from ...data.arrays import Floats, Ints, divide, remaining_sum, run_starts, running_sum
from ...data.cohort import Cohort
from ...data.rows import Rows
from ...survival.score import marker_axis
from ..marker_time_table import marker_time_table
from .strips import Strips

_MOST_DRAWN_ROWS = 50_000


class Strip:
    """The Nelson-Aalen steps of some rows, given in order, and when any of them is followed."""

    def __init__(self, rows: Rows, members: Ints) -> None:
        self._stop, self._origin, weight = rows.stop[members], rows.origin, rows.weight[members]
        self._staying = remaining_sum(weight)
        self._start: Floats = np.empty(0)
        self._waiting: Floats = np.zeros(1)
        if not rows.is_baseline:
            order = np.argsort(rows.start[members])
            self._start, self._waiting = rows.start[members[order]], remaining_sum(weight[order])
        cases = np.flatnonzero(rows.event[members])
        self._times, events = self._stop[cases], weight[cases]
        self._squares = events**2
        if (self._times[1:] == self._times[:-1]).any():
            first = run_starts(self._times)
            cases, self._times = cases[first], self._times[first]
            events, self._squares = np.add.reduceat([events, self._squares], first, axis=1)
        # Events come first among the rows that end together.
        self._at_risk = self._staying[cases] - self._not_entered(self._times)
        self.steps = Series(self._times, events / self._at_risk)
        self.size, self.events = float(self._staying[0]), float(events.sum())
        self.begins = max(self._start[0] if len(self._start) else -np.inf, rows.origin)
        self.ends = self._stop[-1] if len(members) else -np.inf

    @cached_property
    def variances(self) -> Series:
        return Series(self._times, self._squares / self._at_risk**2)

    def at_risk(self, times: Floats) -> Floats:
        at_risk = self._staying[np.searchsorted(self._stop, times)] - self._not_entered(times)
        return np.where(times < self._origin, 0.0, at_risk)

    def hazard(self, strips: Strips, times: Floats, error: bool = False) -> Floats:
        """The kernel hazard or its standard error; NaN where nobody is at risk.

        It is divided by the share of the kernel that falls within the strip's own follow-up, so
        that a constant hazard reads the same at either end.
        """
        kernel, reach = strips.kernel, strips.time_reach(times)
        exposure = (
            kernel.mass(times, self.begins, self.ends, reach) * reach * (self.at_risk(times) > 0)
        )
        if error:
            return divide(np.sqrt(self.variances.sums(times, reach, kernel, power=2)), exposure)
        return divide(self.steps.sums(times, reach, kernel), exposure)

    def cumulative(self, times: Floats, error: bool = False) -> Floats:
        """The cumulative hazard or its standard error; NaN once everyone has left."""
        values = np.sqrt(self.variances.until(times)) if error else self._until(times)
        return np.where(times <= self.ends, values, np.nan)

    def with_steps(self, steps: Series) -> "Strip":
        """The same follow-up with other steps, such as a model's."""
        strip = copy(self)
        strip.steps = steps
        return strip

    def _until(self, times: Floats) -> Floats:
        return self.steps.until(times)

    def _not_entered(self, times: Floats) -> Floats | float:
        return self._waiting[np.searchsorted(self._start, times)] if len(self._start) else 0.0


@cached
def everyone(cohort: Cohort) -> Strip:
    return Strip(cohort.rows, np.arange(len(cohort.rows)))


@cached
def _latest(cohort: Cohort) -> dict[tuple[int, int], Strip]:
    return {}


@cached
def _rows_by_level(cohort: Cohort) -> tuple[Ints, Ints]:
    """The rows in order of their level, and where each level begins among them."""
    level = marker_axis(cohort).bin_of
    return np.argsort(level).astype(np.int32), np.append(0, np.cumsum(np.bincount(level)))


def strip_at(strips: Strips, centre: float | None) -> Strip:
    """The rows within a marker bandwidth of a centre in the data's units; with None, everyone."""
    if centre is None:
        return everyone(strips.given)
    cohort, (low, high) = strips.cohort, strips.bounds(centre)
    latest = _latest(cohort)
    strip = latest.get((low, high))
    if strip is None:
        order, first = _rows_by_level(cohort)
        members = np.sort(order[first[low] : first[high]]).astype(np.intp)
        latest.clear()
        strip = latest[low, high] = Strip(cohort.rows, members)
    return strip


class _BinnedStrip(Strip):
    """A strip of whole bins of the table, whose cost does not grow with its rows."""

    def __init__(self, cohort: Cohort, low: int, high: int) -> None:
        table, (first, last), axis = (
            marker_time_table(cohort),
            _followed(cohort),
            marker_axis(cohort),
        )
        # Each end moves to the nearest edge of a bin.
        edges = table.levels.cumulative_weight
        begin, end = np.abs(edges - axis.cumulative_weight[[low, high], None]).argmin(axis=1)
        self._table, self._bins = table, slice(min(begin, max(end - 1, 0)), max(end, 1))
        block = table.block(np.array([self._bins.start]), np.array([self._bins.stop]))
        self.steps, self.events = (
            Series(table.columns.values, block.steps[0]),
            float(block.events.sum()),
        )
        self.size = float(axis.cumulative_weight[high] - axis.cumulative_weight[low])
        self.begins, self.ends = first[self._bins].min(), last[self._bins].max()

    def at_risk(self, times: Floats) -> Floats:
        return self._table.by_level.size(times)[self._bins].sum(axis=0)

    def _until(self, times: Floats) -> Floats:
        return self._table.columns.running_total(np.diff(self.steps.running), times)


def drawn_strip(strips: Strips, centre: float) -> Strip:
    """``strip_at`` for a picture: a strip too full to keep up with a slider is binned."""
    (low, high), weight = strips.bounds(centre), marker_axis(strips.cohort).cumulative_weight
    if weight[high] - weight[low] <= _MOST_DRAWN_ROWS:
        return strip_at(strips, centre)
    return _BinnedStrip(strips.cohort, low, high)


def hazard_map(strips: Strips, centres: Floats, times: Floats) -> Floats:
    """``Strip.hazard`` for many centres (lines), on the bins of a large cohort: for colours."""
    table, kernel = marker_time_table(strips.cohort), strips.kernel
    levels, centres = table.levels, strips.positions(centres)
    low, high = within(
        levels.values, centres, marker_axis(strips.cohort).reach(strips.marker_width, centres)
    )
    # A strip that is narrower than its bin takes the whole of it.
    low = np.minimum(low, np.searchsorted(levels.highest, centres))
    high = np.maximum(high, np.searchsorted(levels.lowest, centres, side="right"))
    reach = strips.time_reach(times)
    sums = table.block(low, high).steps @ kernel.weights(times, table.columns.values, reach).T
    below = running_sum(table.by_level.size(times), axis=0)
    first, last = _followed(strips.cohort)
    inside = (low[:, None] <= np.arange(len(levels))) & (np.arange(len(levels)) < high[:, None])
    begins = np.where(inside, first, np.inf).min(axis=1, keepdims=True)
    ends = np.where(inside, last, -np.inf).max(axis=1, keepdims=True)
    return divide(
        sums, kernel.mass(times, begins, ends, reach) * reach * (below[high] > below[low])
    )


@cached
def _followed(cohort: Cohort) -> tuple[Floats, Floats]:
    """When each of the table's levels first and last has someone at risk."""
    rows, levels = cohort.rows, marker_time_table(cohort).levels
    first, last = np.full(len(levels), np.inf), np.full(len(levels), -np.inf)
    np.minimum.at(first, levels.bin_of, rows.start)
    np.maximum.at(last, levels.bin_of, rows.stop)
    return np.maximum(first, rows.origin), last

"""Observed and expected events in boxes of marker and time: from the table, or counted exactly."""

from dataclasses import dataclass

import numpy as np

from ...core.binning import Axis, event_axis
from ...core.cache import cached
from ...core.kernels import within
from ...core.thresholds import MOST_COUNTED_EVENTS
from ...data.arrays import Floats, Ints, running_sum
from ...data.cohort import Cohort
from ...hazard.marker_time_table import marker_time_table
from ...hazard.strips.sampled_risk_sets import with_squared_weights
from ...survival.score import marker_axis


@dataclass(frozen=True)
class Counts:
    """For each box; ``everyone`` is observed in the whole of its time window.

    ``expected`` has one line, and with sampling weights a second in which they are squared.
    """

    observed: Floats
    expected: Floats
    everyone: Floats


@cached
def areas(cohort: Cohort) -> Floats:
    """Observed, then expected events, summed over all earlier columns (lines) and lower levels.

    With sampling weights, the expected events follow again with the weights squared.
    """
    table = marker_time_table(cohort)
    marginal_steps = table.columns.weight / table.at_risk[-1]
    tables = [table.events, table.at_risk * marginal_steps]
    if cohort.rows.sampling_weight is not None:
        tables.append(table.running_weight(with_squared_weights(table.sets)) * marginal_steps)
    return np.array([running_sum(terms.T, axis=0) for terms in tables])


def _flat(tables: Floats) -> Floats:
    return tables.reshape(len(tables), -1)


def _bounds(points: Floats, centres: Floats, reach: Floats, which: Ints) -> tuple[Ints, Ints]:
    """``within`` for some of the centres, by whichever way searches less."""
    if len(which) < len(centres):
        return within(points, centres[which], reach[which])
    low, high = within(points, centres, reach)
    return low[which], high[which]


class TableBoxes:
    """A box around each cell of the table that holds events.

    Box i is at ``markers[level[i]]`` and ``columns.values[column[i]]``. ``own`` is the weight of one
    of its events, and ``of_event`` gives each event's box.
    """

    def __init__(self, cohort: Cohort) -> None:
        table = marker_time_table(cohort)
        self.markers, self.columns, cells = table.levels.values, table.columns, table.cells
        self.level, self.column, self.of_event = cells.line, cells.column, cells.of_item
        weight = table.sets.event_weight
        self.own, self._areas = cells.total(weight**2) / cells.total(weight), areas(cohort)

    def count(self, boxes: Ints | slice, marker_reach: Floats, time_reach: Floats) -> Counts:
        times, width = self.columns.values, self._areas.shape[2]
        level, column = self.level[boxes], self.column[boxes]
        if 4 * len(level) > self._areas[0].size:
            return self._count_densely(level, column, marker_reach, time_reach)
        low, high = _bounds(self.markers, self.markers, marker_reach, level)
        first, end = _bounds(times, times, time_reach, column)
        before, after = first * width, end * width
        corners = after + high, before + high, after + low, before + low
        a, b, c, d = (_flat(self._areas).take(at, axis=1) for at in corners)
        sums, passed = a - b - c + d, self._areas[0, :, -1]
        return Counts(sums[0], sums[1:], passed[end] - passed[first])

    def _count_densely(
        self, level: Ints, column: Ints, marker_reach: Floats, time_reach: Floats
    ) -> Counts:
        times = self.columns.values
        low, high = within(self.markers, self.markers, marker_reach)
        first, end = within(times, times, time_reach)
        line = column * self._areas.shape[2]
        below, above = line + low[level], line + high[level]
        periods = (area[end] - area[first] for area in self._areas)
        observed, *expected = (period.take(above) - period.take(below) for period in periods)
        passed = self._areas[0, :, -1]
        return Counts(observed, np.array(expected), (passed[end] - passed[first])[column])


class EventBoxes:
    """The same with a box around each event. Only what it expects is read from the table."""

    def __init__(self, cohort: Cohort) -> None:
        table, self._levels = marker_time_table(cohort), marker_axis(cohort)
        sets = table.sets
        distinct, self.level = np.unique(self._levels.bin_of[sets.event_rows], return_inverse=True)
        self.markers, self.columns = self._levels.values[distinct], event_axis(cohort)
        self.column, self.of_event, self.own = (
            sets.time_of_event,
            np.arange(len(self.level)),
            sets.event_weight,
        )
        self._expected, self._first_event = areas(cohort)[1:], np.append(0, np.cumsum(sets.tied))
        self._ranks = _RankCounter(self.level, self.own)
        self._cases_below = np.searchsorted(distinct, np.arange(len(self._levels) + 1)).astype(
            np.int32
        )
        self._table_levels, self._table_columns = table.levels, table.columns

    def count(self, boxes: Ints | slice, marker_reach: Floats, time_reach: Floats) -> Counts:
        levels, times = self._levels, self.columns
        level, column = self.level[boxes], self.column[boxes]
        _, cases, line, up = _edges(
            levels, self._table_levels, self._cases_below, self.markers, marker_reach, level
        )
        (first, end), events, column, on = _edges(
            times, self._table_columns, self._first_event, times.values, time_reach, column
        )
        (e, f), (g, h) = self._ranks.below(cases[:, None], events[None])
        line, up = line[:, None], up[:, None]
        area, width = _flat(self._expected), self._expected.shape[2]
        cell = column * width + line
        here, above = (
            area.take(at, axis=1) * (1 - on) + area.take(at + width, axis=1) * on
            for at in (cell, cell + 1)
        )
        (a, b), (c, d) = np.moveaxis(here + (above - here) * up, 0, 2)
        everyone = times.cumulative_weight[end] - times.cumulative_weight[first]
        return Counts(e - f - g + h, np.maximum(a - b - c + d, 1e-9), everyone)


def _edges(
    exact: Axis, bins: Axis, events_below: Ints, centres: Floats, reach: Floats, which: Ints
) -> tuple[Ints, Ints, Ints, Floats]:
    """Both ends of some boxes: on the exact axis, in events, as a bin, and as a share of that."""
    if len(which) < len(centres):
        centres, reach, which = centres[which], reach[which], np.arange(len(which))
    ends = np.array(within(exact.values, centres, reach))
    position = np.interp(
        exact.cumulative_weight[ends], bins.cumulative_weight, np.arange(len(bins) + 1)
    )
    ends, position = ends.take(which, axis=1), position.take(which, axis=1)
    whole = np.minimum(position.astype(int), len(bins) - 1)
    return ends, events_below[ends], whole, position - whole


class _RankCounter:
    """The weight of the ranks below a limit among the first so many, in three look-ups.

    A rank is two digits. One table counts by the first; another by the second, among equal firsts.
    """

    def __init__(self, ranks: Ints, weight: Floats) -> None:
        self._base = int(np.sqrt(ranks.max() + 1)) + 1
        digits, (first, second) = np.arange(self._base), np.divmod(ranks, self._base)
        order = np.argsort(first, kind="stable")
        self._lower = running_sum((first[:, None] < digits) * weight[:, None], axis=0)
        self._group = np.searchsorted(first[order], digits)
        self._place = running_sum(first[:, None] == digits, axis=0).astype(
            np.int32
        ) + self._group.astype(np.int32)
        self._within = running_sum((second[order, None] < digits) * weight[order, None], axis=0)

    def below(self, limit: Ints, count: Ints) -> Floats:
        base = self._base
        first, second = np.divmod(limit, base)
        at = count * base + first
        before = self._within.take(self._group[first] * base + second)
        total: Floats = (
            self._lower.take(at) + self._within.take(self._place.take(at) * base + second) - before
        )
        return total


@cached
def boxes_of(cohort: Cohort) -> TableBoxes | EventBoxes:
    table = marker_time_table(cohort)
    binned = not (table.levels.exact and table.columns.exact)
    return (
        EventBoxes(cohort)
        if binned and cohort.n_events <= MOST_COUNTED_EVENTS
        else TableBoxes(cohort)
    )

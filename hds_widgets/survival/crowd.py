"""The rows of a large cohort that are not counted singly: a table, less the singles."""

from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, divide, running_sum
from .bandwidths import Width
from .binning import Axis
from .singles import Singles
from .table import Block, Table


class Crowd:
    """A strip around each of the table's bins. ``levels`` are the cohort's distinct markers."""

    def __init__(self, table: Table, singles: Singles, levels: Axis, width: Width) -> None:
        self.table, self._singles, self._levels = table, singles, levels
        self.first_level = np.searchsorted(levels.values, table.levels.lowest)
        self._low, self._high = table.bounds(levels.reach(width, table.levels.values))
        # Counts of single rows are small enough to be added up in half the width.
        self._precision = np.float32 if table.sets.unweighted else float
        self._column_of_single = table.columns.bin_of[singles.events]
        self._bin_weight = table.levels.weight - np.bincount(
            table.levels.bin_of[singles.rows], singles.weight, len(table.levels)
        )

        below = running_sum(self._bin_weight)
        self._strip_weight = below[self._high] - below[self._low]

    def bin_of(self, levels: Ints) -> Ints:
        return np.searchsorted(self.first_level, levels, side="right") - 1

    @cached_property
    def with_singles(self) -> Block:
        """The strips as the table has them."""
        return self.table.block(self._low, self._high)

    @cached_property
    def block(self) -> Block:
        """The strips' events without the singles', among everyone at risk."""
        whole, weight = self.with_singles, self._singles.times.weight
        events = self._without(whole.events, weight)
        unweighted = whole.squares is whole.events
        return Block(
            whole.at_risk, events, events if unweighted else self._without(whole.squares, weight**2)
        )

    def column_totals(self, power: int = 1) -> Floats:
        """The sum in each column of this power of the events' weights, 1 or 2."""
        table, singles = self.table, self._singles
        totals: Floats = (table.events if power == 1 else table.squares)[-1]
        return totals - np.bincount(
            self._column_of_single, singles.times.weight**power, len(totals)
        )

    def at_single_events(self, centres: Ints, low: Ints, high: Ints, entries: Ints) -> Floats:
        """The weight at risk at some of the singles' events, in strips with exact bounds.

        It is that of the strips around the bins of the levels ``centres``, scaled to the exact
        sizes of the strips and of the whole risk set.
        """
        bins = self.bin_of(centres)
        at_risk, by_time = self._at_risk
        by_strip = divide(self._weight(low, high), self._strip_weight[bins], 0)
        near = slice(bins.min(), bins.max() + 1)
        values = at_risk[near].take(self._column_of_single[entries], axis=1)
        values *= by_time[entries]
        values = values[bins - near.start]
        values *= by_strip[:, None]
        return values

    def at_risk(self, low: Ints, high: Ints, times: Floats) -> Floats:
        """The weight at risk in ranges of levels, none of which spans two bins."""
        ends = np.append(self.first_level[1:], len(self._levels))
        in_bins = self.table.level_at_risk(times)
        if len(self._singles.rows):
            in_bins = np.maximum(in_bins - self._singles.at_risk(self.first_level, ends, times), 0)
        bins = self.bin_of(low)
        return in_bins[bins] * divide(self._weight(low, high), self._bin_weight[bins], 0)[:, None]

    def _weight(self, low: Ints, high: Ints) -> Floats:
        below = self._levels.cumulative_weight
        return below[high] - below[low] - self._singles.total_weight(low, high)

    def _without(self, sums: Floats, values: Floats) -> Floats:
        """The strips' ``sums`` less the ``values`` of the singles' events."""
        if not len(values):
            return sums
        singles = self._singles
        order = np.argsort(singles.event_level)
        terms = np.zeros((len(values), sums.shape[1]), self._precision)
        terms[np.arange(len(order)), self._column_of_single[order]] = values[order]
        return self._less(sums, running_sum(terms, 0, self._precision), singles.event_level[order])

    def _less(self, sums: Floats, below: Floats, level: Ints) -> Floats:
        """The strips' ``sums``, less those of some terms that ``below`` adds up by level."""
        rank = np.append(np.searchsorted(level, self.first_level), len(level))
        rest = below[rank[self._low]]
        rest -= below[rank[self._high]]
        return sums + rest

    @cached_property
    def _at_risk(self) -> tuple[Floats, Floats]:
        """By strip and column; and the factor that makes the total exact at each single event."""
        table, singles, sets = self.table, self._singles, self.table.sets
        below = running_sum(table.presence(singles.rows), 0, self._precision)
        at_risk = self._less(self.with_singles.at_risk, below, singles.level)
        at_risk -= table.half_step
        exact = sets.at_risk[sets.time_of_event[singles.events]]
        exact = exact - singles.total(slice(None), singles.times.values)
        binned = (table.at_risk[-1] - below[-1])[self._column_of_single]
        return at_risk, divide(exact, binned * (binned > 0.01), 0)

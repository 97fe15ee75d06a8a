"""The rows of a large cohort that are not counted singly: a table, less the singles."""

from functools import cached_property

import numpy as np

from ...core.bandwidths import Width
from ...core.binning import Axis
from ...data.arrays import Floats, Ints, divide, running_sum
from ..marker_time_table import Block, Table
from .singles import Singles


class Remainder:
    """The table's running sums without the singles. ``levels`` are the cohort's distinct markers."""

    def __init__(self, table: Table, singles: Singles, levels: Axis) -> None:
        self.table, self.singles, self.levels = table, singles, levels
        self.first_level = np.searchsorted(levels.values, table.levels.lowest)
        self.column_of_single = table.columns.bin_of[singles.events]
        self.bin_weight = table.levels.weight - np.bincount(
            table.levels.bin_of[singles.rows], singles.weight, len(table.levels)
        )
        weight = singles.times.weight
        self.events = running_sum(table.cell_events - table.tally(singles.events, weight), axis=0)
        self.squares = self.events
        if not table.sets.unweighted:
            self.squares = running_sum(
                table.cell_squares - table.tally(singles.events, weight**2), axis=0
            )

    @cached_property
    def at_risk(self) -> Floats:
        return self.table.at_risk - running_sum(self.table.cell_at_risk(self.singles.rows), axis=0)

    @cached_property
    def to_exact(self) -> Floats:
        """The factor that makes the weight at risk exact at each of the singles' events."""
        singles, sets = self.singles, self.table.sets
        exact = sets.at_risk[sets.time_of_event[singles.events]]
        exact = exact - singles.total(slice(None), singles.times.values)
        binned = self.at_risk[-1, self.column_of_single]
        return divide(exact, binned * (binned > 0.01), 0)

    def weight(self, low: Ints, high: Ints) -> Floats:
        """Of the rows in ranges of levels."""
        below = self.levels.cumulative_weight
        return below[high] - below[low] - self.singles.total_weight(low, high)


class Crowd:
    """A strip of the remainder around each of the table's bins."""

    def __init__(self, remainder: Remainder, width: Width) -> None:
        self._rest, self.table, self.first_level = remainder, remainder.table, remainder.first_level
        self._low, self._high = self.table.bounds(
            remainder.levels.reach(width, self.table.levels.values)
        )
        self._strip_weight = self._in_strips(running_sum(remainder.bin_weight))

    def bin_of(self, levels: Ints) -> Ints:
        return np.searchsorted(self.first_level, levels, side="right") - 1

    @cached_property
    def with_singles(self) -> Block:
        """The strips as the table has them."""
        return self.table.block(self._low, self._high)

    @cached_property
    def block(self) -> Block:
        """The strips' events without the singles', among everyone at risk."""
        rest, events = self._rest, self._in_strips(self._rest.events)
        squares = events if rest.squares is rest.events else self._in_strips(rest.squares)
        return Block(self.table.strips_at_risk(self._low, self._high), events, squares)

    def column_totals(self, power: int = 1) -> Floats:
        """The sum in each column of this power of the events' weights, 1 or 2."""
        totals: Floats = (self._rest.events if power == 1 else self._rest.squares)[-1]
        return totals

    def at_single_events(self, centres: Ints, low: Ints, high: Ints, entries: Ints) -> Floats:
        """The weight at risk at some of the singles' events, in strips with exact bounds.

        It is that of the strips around the bins of the levels ``centres``, scaled to the exact
        sizes of the strips and of the whole risk set.
        """
        rest, bins = self._rest, self.bin_of(centres)
        near = slice(bins.min(), bins.max() + 1)
        values = self._at_risk[near].take(rest.column_of_single[entries], axis=1)
        values *= rest.to_exact[entries]
        values = values[bins - near.start]
        values *= divide(rest.weight(low, high), self._strip_weight[bins], 0)[:, None]
        return values

    def at_risk(self, low: Ints, high: Ints, times: Floats) -> Floats:
        """The weight at risk in ranges of levels, none of which spans two bins."""
        rest, in_bins = self._rest, self.table.by_level.size(times)
        if len(rest.singles.rows):
            ends = np.append(self.first_level[1:], len(rest.levels))
            in_bins = np.maximum(in_bins - rest.singles.at_risk(self.first_level, ends, times), 0)
        bins = self.bin_of(low)
        return in_bins[bins] * divide(rest.weight(low, high), rest.bin_weight[bins], 0)[:, None]

    @cached_property
    def _at_risk(self) -> Floats:
        return self._in_strips(self._rest.at_risk)

    def _in_strips(self, running: Floats) -> Floats:
        sums = running[self._high]
        sums -= running[self._low]
        return sums

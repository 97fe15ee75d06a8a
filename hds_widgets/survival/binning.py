"""The two axes of the marker-by-time table: distinct values, or bins when there are too many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, divide, run_starts, running_sum
from ..data.cohort import Cohort, per_cohort
from .bandwidths import Width, reach
from .risk_sets import risk_sets
from .score import score

EXACT_VALUES = 2000


@dataclass(frozen=True, eq=False)
class Axis:
    """Sorted bins: their mean ``values``, ``weight`` and extent, and the bin of each item."""

    values: Floats
    weight: Floats
    lowest: Floats
    highest: Floats
    bin_of: Ints

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def exact(self) -> bool:
        return bool((self.lowest == self.highest).all())

    def reach(self, width: Width, centres: Floats) -> Floats:
        return reach(width, centres, self.values, self._cumulative_weight)

    def totals(self, values: Floats) -> Floats:
        """From a value for each item to its sum in each bin."""
        return np.bincount(self.bin_of, values, len(self)).astype(float)

    def coarsened(self, most: int) -> "Axis":
        """At most ``most`` bins, narrow both where values crowd and in the sparse tails."""
        if len(self) <= most:
            return self
        quantile = (self._cumulative_weight[1:] - self.weight / 2) / self._cumulative_weight[-1]
        rulers = quantile, self.values, np.log(quantile / (1 - quantile))
        position = sum((ruler - ruler[0]) / (ruler[-1] - ruler[0]) for ruler in rulers) / len(
            rulers
        )
        # The offset keeps bin edges off round positions, where rounding would depend on the units.
        first = run_starts(np.floor(np.asarray(position) * (most - 1) + 0.4142))
        sizes = np.diff(first, append=len(self))
        weight = np.add.reduceat(self.weight, first)
        lowest, highest = self.lowest[first], self.highest[first + sizes - 1]
        means = np.clip(np.add.reduceat(self.values * self.weight, first) / weight, lowest, highest)
        return Axis(
            means, weight, lowest, highest, np.repeat(np.arange(len(first)), sizes)[self.bin_of]
        )

    def passed(self, at: Floats) -> Floats:
        """The share of each bin (lines) that lies at or before each point (columns)."""
        whole = self.highest[:, None] <= at
        if self.exact:
            return whole.astype(float)
        partly = divide(at - self.lowest[:, None], (self.highest - self.lowest)[:, None], 0)
        return np.where(whole, 1, np.maximum(partly, 0))

    def running_total(self, totals: Floats, at: Floats) -> Floats:
        """The sum of the bins' ``totals`` up to each point, spread evenly inside a bin."""
        last = np.searchsorted(self.lowest, at, side="right") - 1
        extent = (self.highest - self.lowest)[last]
        ahead = np.maximum(self.highest[last] - at, 0) / np.where(extent > 0, extent, np.inf)
        return np.where(last < 0, 0.0, np.cumsum(totals)[last] - ahead * totals[last])

    @cached_property
    def _cumulative_weight(self) -> Floats:
        return running_sum(self.weight)


@per_cohort
def marker_axis(cohort: Cohort) -> Axis:
    """The distinct values of the score; its items are the rows."""
    values, level = np.unique(score(cohort), return_inverse=True)
    return Axis(values, np.bincount(level, cohort.rows.weight).astype(float), values, values, level)


@per_cohort
def time_axis(cohort: Cohort, most: int = EXACT_VALUES) -> Axis:
    """The distinct event times, in at most ``most`` bins; its items are the events."""
    sets = risk_sets(cohort)
    return Axis(sets.times, sets.events, sets.times, sets.times, sets.time_of_event).coarsened(most)

"""The two axes of the marker-by-time table: distinct values, or bins when there are too many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Floats, Ints, divide, run_starts, running_sum
from ..data.cohort import Cohort
from .bandwidths import Nearest, Neighbourhoods, Width
from .cache import cached, cached_last
from .kernels import EDGE, Kernel, within
from .risk_sets import risk_sets
from .thresholds import EXACT_SUBJECTS


@dataclass(frozen=True, eq=False)
class Axis:
    """Sorted bins: their mean ``values``, ``weight`` and extent, and the bin of each item."""

    values: Floats
    weight: Floats
    lowest: Floats
    highest: Floats
    bin_of: Ints

    @classmethod
    def of_points(cls, values: Floats, weight: Floats, bin_of: Ints) -> "Axis":
        return cls(values, weight, values, values, bin_of)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def exact(self) -> bool:
        return bool((self.lowest == self.highest).all())

    def reach(self, width: Width, centres: Floats) -> Floats:
        """The half-width at each centre."""
        if not isinstance(width, Nearest):
            return np.full(len(centres), width)
        return self._neighbourhoods(width.count).reach(centres)

    @cached_last(2)
    def _neighbourhoods(self, count: int) -> Neighbourhoods:
        return Neighbourhoods(count, self.values, self.cumulative_weight)

    def bounds(self, width: Width, centres: Floats) -> tuple[Ints, Ints]:
        """The bins ``low <= i < high`` within reach of each centre."""
        return within(self.values, centres, self.reach(width, centres))

    def weight_under(self, kernel: Kernel, width: Width, centres: Floats) -> Floats:
        """The weight of the bins on which each centre's kernel is not zero."""
        # Only the box kernel counts a bin on the edge of its window.
        reach = self.reach(width, centres) / (EDGE**1.5 if kernel.power else 1)
        low, high = within(self.values, centres, reach)
        return self.cumulative_weight[high] - self.cumulative_weight[low]

    def quantiles(self, shares: Floats) -> Floats:
        weight = self.cumulative_weight
        return self.values[np.searchsorted(weight[1:], shares * weight[-1])]

    def coarsened(self, most: int, cuts: Ints | None = None) -> "Axis":
        """At most ``most`` bins, narrow both where values crowd and in the sparse tails.

        The values numbered ``cuts`` begin further bins.
        """
        if len(self) <= most:
            return self
        quantile = (self.cumulative_weight[1:] - self.weight / 2) / self.cumulative_weight[-1]
        rulers = quantile, self.values, np.log(quantile / (1 - quantile))
        position = sum((ruler - ruler[0]) / (ruler[-1] - ruler[0]) for ruler in rulers) / 3
        first = run_starts(bin_numbers(np.asarray(position) * (most - 1)))
        if cuts is not None:
            first = np.union1d(first, cuts[cuts < len(self)])
        sizes = np.diff(first, append=len(self))
        weight = np.add.reduceat(self.weight, first)
        lowest, highest = self.lowest[first], self.highest[first + sizes - 1]
        means = np.clip(np.add.reduceat(self.values * self.weight, first) / weight, lowest, highest)
        return Axis(
            means, weight, lowest, highest, np.repeat(np.arange(len(first)), sizes)[self.bin_of]
        )

    def passed(self, at: Floats, bins: Ints | slice = slice(None)) -> Floats:
        """The share of each of these bins (lines) that lies at or before each point (columns)."""
        lowest, highest = self.lowest[bins, None], self.highest[bins, None]
        whole = highest <= at
        if self.exact:
            return whole.astype(float)
        return np.where(whole, 1, np.maximum(divide(at - lowest, highest - lowest, 0), 0))

    def running_total(self, totals: Floats, at: Floats) -> Floats:
        """The sum of the bins' ``totals`` up to each point, spread evenly inside a bin."""
        last = np.searchsorted(self.lowest, at, side="right") - 1
        extent = (self.highest - self.lowest)[last]
        ahead = np.maximum(self.highest[last] - at, 0) / np.where(extent > 0, extent, np.inf)
        return np.where(last < 0, 0.0, np.cumsum(totals)[last] - ahead * totals[last])

    @cached_property
    def cumulative_weight(self) -> Floats:
        return running_sum(self.weight)


def bin_numbers(positions: Floats) -> Ints:
    """The offset keeps bin edges off round positions, where rounding would depend on the units."""
    return (positions + 0.4142).astype(int)


@cached
def event_axis(cohort: Cohort) -> Axis:
    """The distinct event times; its items are the events."""
    sets = risk_sets(cohort)
    return Axis.of_points(sets.times, sets.events, sets.time_of_event)


@cached
def time_axis(cohort: Cohort, most: int = EXACT_SUBJECTS) -> Axis:
    """The event times in at most ``most`` bins."""
    return event_axis(cohort).coarsened(most)

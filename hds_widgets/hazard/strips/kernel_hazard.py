"""The hazard of one strip, from its own rows; and of many at a glance, from the table."""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.cache import cached, cached_last
from ...core.kernels import Series, within
from ...core.risk_sets import RiskSets, risk_sets
from ...data.arrays import Floats, divide, running_sum
from ...data.cohort import Cohort
from ...survival.score import marker_axis
from ..marker_time_table import marker_time_table
from .strips import Strips


class Strip:
    """The Nelson-Aalen ``steps`` of some rows, whose weight is ``size``."""

    def __init__(self, sets: RiskSets) -> None:
        self._sets, self.size, self.events = (
            sets,
            float(sets.weight.sum()),
            float(sets.events.sum()),
        )
        self.steps = Series(sets.times, sets.events / sets.at_risk)

    @cached_property
    def variances(self) -> Series:
        sets = self._sets
        return Series(sets.times, sets.over_ties(sets.event_weight**2) / sets.at_risk**2)

    def at_risk(self, times: Floats) -> Floats:
        return self._sets.size(times)

    def hazard(self, strips: Strips, times: Floats, error: bool = False) -> Floats:
        """The kernel hazard or its standard error; NaN where nobody is at risk.

        It is divided by the share of the kernel that falls within the strip's own follow-up, so
        that a constant hazard reads the same at either end.
        """
        kernel, reach = strips.kernel, strips.time_reach(times)
        exposure = kernel.mass(times, *self._sets.period, reach) * reach * (self.at_risk(times) > 0)
        if error:
            return divide(np.sqrt(self.variances.sums(times, reach, kernel, power=2)), exposure)
        return divide(self.steps.sums(times, reach, kernel), exposure)

    def cumulative(self, times: Floats, error: bool = False) -> Floats:
        """The cumulative hazard or its standard error; NaN once everyone has left."""
        values = np.sqrt(self.variances.until(times)) if error else self.steps.until(times)
        return np.where(times <= self._sets.period[1], values, np.nan)

    def with_steps(self, steps: Series) -> "Strip":
        """The same follow-up with other steps, such as a model's."""
        strip = copy(self)
        strip.steps = steps
        return strip


@cached
def everyone(cohort: Cohort) -> Strip:
    return Strip(risk_sets(cohort))


def strip_at(strips: Strips, centre: float | None) -> Strip:
    """The rows within a marker bandwidth of a centre in the data's units; with None, everyone."""
    if centre is None:
        return everyone(strips.given)
    return _strip_of(strips.cohort, *strips.bounds(centre))


@cached_last(1)
def _strip_of(cohort: Cohort, low: int, high: int) -> Strip:
    level = marker_axis(cohort).bin_of
    # Copying the markers too would take longer than all the rest.
    outcomes = replace(cohort.rows, markers=cohort.rows.markers[:, :0])
    return Strip(RiskSets(outcomes.take((low <= level) & (level < high))))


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
    sets, levels = risk_sets(cohort), marker_time_table(cohort).levels
    groups = levels.bin_of, len(levels)
    return sets.first_entries(*groups), sets.last_exits(*groups)

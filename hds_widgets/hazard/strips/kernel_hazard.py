"""The hazard of one strip, from its own rows; and of many at a glance, from the table."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.cache import cached, cached_last, known
from ...core.kernels import Series, within
from ...core.risk_sets import RiskSets, risk_sets
from ...data.arrays import Floats, Ints, chunks, divide, running_sum
from ...data.cohort import Cohort
from ...survival.score import marker_axis, marker_order
from ..marker_time_table import marker_time_table
from .strips import Strips

_CELLS_AT_ONCE = 500_000


class Strip:
    """The Nelson-Aalen ``steps`` of some rows, whatever their strata.

    ``size``, ``events`` and ``at_risk`` count them, whatever their sampling weights.
    """

    def __init__(self, sets: RiskSets) -> None:
        self.sets, draws = sets, sets.rows.draws
        self.size, self.events = float(draws.sum()), float(draws[sets.event_rows].sum())
        self.steps = Series(sets.times, sets.events / sets.at_risk)

    @cached_property
    def _variances(self) -> Series:
        sets = self.sets
        return Series(sets.times, sets.over_ties(sets.event_weight**2) / sets.at_risk**2)

    def at_risk(self, times: Floats) -> Floats:
        return self.sets.count(times)

    def hazard(self, strips: Strips, times: Floats, error: bool = False) -> Floats:
        """The kernel hazard or its standard error; NaN where nobody is at risk.

        It is divided by the share of the kernel that falls within the strip's own follow-up, so
        that a constant hazard reads the same at either end.
        """
        kernel, reach = strips.kernel, strips.time_reach(times)
        exposure = kernel.mass(times, *self.sets.period, reach) * reach * (self.at_risk(times) > 0)
        if not error:
            return divide(self.steps.sums(times, reach, kernel), exposure)
        if self.sets.rows.sampling_weight is None:
            return divide(np.sqrt(self._variances.sums(times, reach, kernel, power=2)), exposure)
        errors = self._sandwich(
            len(times), lambda part: kernel.weights(times[part], self.sets.times, reach[part])
        )
        return divide(errors, exposure)

    def cumulative(self, times: Floats, error: bool = False) -> Floats:
        """The cumulative hazard or its standard error; NaN once everyone has left."""
        if not error:
            values = self.steps.until(times)
        elif self.sets.rows.sampling_weight is None:
            values = np.sqrt(self._variances.until(times))
        else:
            values = self._sandwich(
                len(times), lambda part: 1.0 * (self.sets.times <= times[part, None])
            )
        return np.where(times <= self.sets.period[1], values, np.nan)

    def _sandwich(self, count: int, factors: Callable[[slice], Floats]) -> Floats:
        """The standard errors of so many sums of the steps, with ``factors`` for a part of them."""
        sets, variances = self.sets, np.zeros(count)
        for part in chunks(count * bool(self.events), _CELLS_AT_ONCE // (len(sets.rows) + 1)):
            each = factors(part) / sets.at_risk
            influence = -sets.while_at_risk(each * sets.events / sets.at_risk)
            influence[:, sets.event_rows] += each[:, sets.time_of_event]
            variances[part] = sets.variance(influence)
        return np.sqrt(variances)

    def with_steps(self, steps: Series) -> "Strip":
        """The same follow-up with other steps, such as a model's."""
        strip = copy(self)
        strip.steps = steps
        return strip


@cached
def everyone(cohort: Cohort) -> Strip:
    return Strip(risk_sets(cohort))


def marginal_hazards(strips: Strips, events: Ints) -> Floats:
    """For some events, numbered in order of time, the hazard of everyone in their stratum then."""
    sets, hazards = risk_sets(strips.given), np.empty(len(events))
    times, stratum = sets.times[sets.time_of_event[events]], sets.stratum[sets.event_rows[events]]
    for part, own in strips.by_stratum():
        if (members := stratum == part.number).any():
            hazards[members] = everyone(part.cohort).hazard(own, times[members])
    return hazards


def strip_at(strips: Strips, centre: float | None) -> Strip:
    """The rows within a marker bandwidth of a centre in the data's units; with None, everyone."""
    if centre is None:
        return everyone(strips.given)
    return _strip_of(strips.cohort, *strips.bounds(centre))


@cached_last(1)
def _strip_of(cohort: Cohort, low: int, high: int) -> Strip:
    # Copying the markers too would take longer than all the rest.
    outcomes = replace(cohort.rows, markers=cohort.rows.markers[:, :0])
    return Strip(RiskSets(outcomes.take(np.sort(_rows_of(cohort, low, high)))))


def _rows_of(cohort: Cohort, low: int, high: int) -> Ints:
    order = marker_order(cohort)
    return order[slice(*marker_axis(cohort).bin_of.searchsorted([low, high], sorter=order))]


def rows_to_count(strips: Strips, centre: float) -> int:
    """How many rows ``strip_at`` would have to go through now."""
    place = strips.cohort, *strips.bounds(centre)
    return 0 if known(_strip_of, *place) else len(_rows_of(*place))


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
    anyone = below[high] - below[low] > 1e-12 * levels.cumulative_weight[-1]
    return divide(sums, kernel.mass(times, begins, ends, reach) * reach * anyone)


@cached
def _followed(cohort: Cohort) -> tuple[Floats, Floats]:
    """When each of the table's levels first and last has someone at risk."""
    sets, levels = risk_sets(cohort), marker_time_table(cohort).levels
    groups = levels.bin_of, len(levels)
    return sets.first_entries(*groups), sets.last_exits(*groups)

"""Each case's strip hazard over everyone's hazard, at its own time (Liang 2015, §4.3.3)."""

from functools import cached_property

import numpy as np

from ...core.bandwidths import Width
from ...core.cache import cached, cached_last
from ...core.kernels import Kernel, Regression, windows
from ...data.arrays import Floats, Ints, divide
from .binned_cohort import BinnedCohort
from .nelson_aalen import Block, all_strips
from .sampled_risk_sets import with_typical_case
from .strips import Strips

_CASES_AT_ONCE, _COLUMNS_AT_ONCE = 128, 12


class CaseRatios:
    """With ``leave_out``, each case is taken out of both hazards, and out of their risk sets.

    Both hazards are those of the case's own stratum. The ratio of a case that is then alone in its
    time window is NaN. Cases that share a cell of a binned cohort share a ratio. ``finest`` is as
    for ``all_strips``.
    """

    def __init__(self, strips: Strips, leave_out: bool, finest: Width | None = None) -> None:
        self._count = strips.cohort.n_events
        self._parts = [
            (stratum, _CellRatios(own, leave_out, finest)) for stratum, own in strips.by_stratum()
        ]

    def of(self, events: Ints | slice) -> Floats:
        """The ratios of these events, numbered in order of time."""
        if len(self._parts) == 1:
            return self._parts[0][1].of(events)
        ratios = np.empty(self._count)
        for stratum, part in self._parts:
            ratios[stratum.events] = part.of(slice(None))
        return ratios[events]

    @cached_property
    def regression(self) -> Regression:
        """Through the ratios, against time. Each stratum counts by its cases in the window."""
        times, totals, known, _ = self._columns
        return Regression(times, totals, known)

    @cached_property
    def share_known(self) -> Regression:
        """The share of the cases that have a ratio, against time."""
        times, _, known, everyone = self._columns
        return Regression(times, known, everyone)

    @cached_property
    def _columns(self) -> Floats:
        columns = np.hstack([part.by_column(stratum.scale) for stratum, part in self._parts])
        return columns[:, np.argsort(columns[0], kind="stable")]


class _CellRatios:
    """The ratios of one stratum."""

    def __init__(self, strips: Strips, leave_out: bool, finest: Width | None) -> None:
        every = all_strips(strips, finest, of_cases=True)
        self._binned = binned = every.binned
        smoothing = strips.time_reach(binned.columns.values), strips.kernel, leave_out
        cells, cases = binned.cases, _cases_by_cell(binned)
        hazards = np.empty(len(binned.events))
        for block in every.blocks():
            inside = cells.in_lines(block.centres[0], block.centres[-1] + 1)
            which = inside.start + np.argsort(cells.column[inside], kind="stable")
            own_strips = block.centres.searchsorted(cells.line[which])
            hazards[which] = cases.hazards(which, block, own_strips, *smoothing)
        self._ratios = divide(hazards, _marginal_hazards(binned, *smoothing)[cells.column])

    def of(self, events: Ints | slice) -> Floats:
        return self._ratios[self._binned.cases.of_item[events]]

    def by_column(self, scale: float) -> Floats:
        """The times; the weighted sum of the ratios; the weight of those known, and of all."""
        binned, known = self._binned, np.isfinite(self._ratios)
        totals, weights = (
            np.bincount(binned.cases.column, np.where(known, binned.events * values, 0))
            for values in (self._ratios, 1)
        )
        sums = scale * np.array([totals, weights, binned.columns.weight])
        return np.vstack([binned.columns.values, sums])


class _Cases:
    """The typical case of each ``group`` of events: its weight, and when it is at risk."""

    def __init__(self, binned: BinnedCohort, group: Ints, column: Ints) -> None:
        weight = binned.sets.event_weight
        total = np.bincount(group, weight)
        own, first, end = (
            np.bincount(group, weight * values) / total for values in (weight, *binned.case_span)
        )
        self._column, self._weight = column, own
        self._first, self._end = first.round().astype(int), end.round().astype(int)

    def hazards(
        self, which: Ints, block: Block, strip: Ints, reach: Floats, kernel: Kernel, leave_out: bool
    ) -> Floats:
        """For some cases in order of time, the kernel sum of the steps of a strip of the block."""
        binned, column, hazards = block.binned, self._column[which], np.empty(len(which))
        times, reach = binned.columns.values[column], reach[column]
        # Cases that crowd into few columns have nearly the same window, so more can go together.
        run = max(_CASES_AT_ONCE, _COLUMNS_AT_ONCE * len(which) // len(block.columns))
        for part, near in windows(block.times, times, reach, run):
            events, at_risk = block.events[strip[part], near], block.at_risk[strip[part], near]
            if leave_out:
                cases, columns, least = which[part], block.columns[near], binned.lightest_case
                self._take_out(cases, self._weight[cases], columns, events, at_risk)
                np.maximum(at_risk, least, out=at_risk)
                if binned.is_sampled:
                    squares = block.squares[strip[part], near]
                    squared_at_risk = block.squared_at_risk[strip[part], near]
                    self._take_out(
                        cases, self._weight[cases] ** 2, columns, squares, squared_at_risk
                    )
                    at_risk = with_typical_case(at_risk, squared_at_risk, events, squares, least)
            events /= at_risk
            weights = kernel.weights(times[part], block.times[near], reach[part])
            hazards[part] = np.vecdot(events, weights)
        return hazards

    def _take_out(
        self, which: Ints, weight: Floats, columns: Ints, events: Floats, at_risk: Floats
    ) -> None:
        """From each case's line of the events and of the weight at risk."""
        own = np.arange(len(which)), columns.searchsorted(self._column[which])
        left = events[own] - weight
        events[own] = left * (left > 1e-9 * weight)  # rounding must not pass for another case
        present = columns < self._end[which, None]
        if self._first[which].any():
            present &= columns >= self._first[which, None]
        at_risk -= present * weight[:, None]


@cached
def _cases_by_cell(binned: BinnedCohort) -> _Cases:
    return _Cases(binned, binned.cases.of_item, binned.cases.column)


@cached
def _cases_by_column(binned: BinnedCohort) -> _Cases:
    return _Cases(binned, binned.columns.bin_of, np.arange(len(binned.columns)))


@cached_last(1)
def _marginal_hazards(
    binned: BinnedCohort, reach: Floats, kernel: Kernel, leave_out: bool
) -> Floats:
    """For the cases of each column, the hazard in the one strip that holds everyone."""
    everyone = Block(binned, np.array([0]), np.array([0]), np.array([len(binned.levels)]))
    columns, cases = everyone.columns, _cases_by_column(binned)
    return cases.hazards(columns, everyone, np.zeros_like(columns), reach, kernel, leave_out)

"""A cohort as the strips count it: row by row if it is small, and otherwise partly in bins.

Markers and event times are put in bins much narrower than the bandwidths. Where many rows share a
window, the errors of that cancel. Where few do, they would show, so two kinds of row are not binned:
an event whose time window is sparse, and a row that leaves when few with a like marker are at risk.
The numbers are in core/thresholds.py.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core import thresholds
from ...core.bandwidths import Nearest, Width
from ...core.binning import Axis, bin_numbers, event_axis, time_axis
from ...core.cache import cached, cached_last
from ...core.cells import Cells
from ...core.competing import all_competing
from ...core.grouped_risk_sets import PooledRiskSets
from ...core.kernels import Kernel
from ...core.risk_sets import RiskSets, risk_sets
from ...data.arrays import Floats, Ints, divide, run_starts
from ...data.cohort import Cohort
from ...survival.score import marker_axis
from ..marker_time_table import half_steps
from .sampled_risk_sets import with_squared_weights


class BinnedCohort:
    """The rows in ``levels`` of the marker, and the events in ``columns`` of time.

    An event that is not binned has a column to itself, even if it is tied. A column's risk set is
    that at its mean time, with all of its own cases.

    Attributes
    ----------
    cases
        The cells, of a level and a column, that hold events.
    events, squares
        For each of those, the sum of its events' weights, and of their squares.
    case_span
        Each event's row is at risk in the columns ``first <= k < end``.
    is_sampled
        Whether there are sampling weights.
    """

    def __init__(self, cohort: Cohort, levels: Axis, columns: Axis) -> None:
        sets, rows = risk_sets(cohort), cohort.rows
        self.sets, self.levels, self.columns = sets, levels, columns
        self.is_sampled = rows.sampling_weight is not None
        self._others = all_competing(cohort) if rows.has_competing and rows.is_baseline else None
        first, end = sets.span_at(columns.values, columns.bin_of)
        self.at_risk = PooledRiskSets(sets, levels.bin_of, (first, end))
        self.case_span = first[sets.event_rows], end[sets.event_rows]
        self.cases = Cells(levels.bin_of[sets.event_rows], columns.bin_of)
        self.events = self.cases.total(sets.event_weight)
        self.squares = self.events if sets.unweighted else self.cases.total(sets.event_weight**2)
        self.half_step = half_steps(sets, columns)
        self.lightest_case = sets.event_weight.min()

    def tidied(self, sums: Floats) -> Floats:
        """Sums of weights, with zeros where sampling weights have cancelled but for rounding."""
        if self.is_sampled:
            sums *= sums > 1e-13 * self.levels.cumulative_weight[-1]
        return sums

    @cached_property
    def squared_at_risk(self) -> PooledRiskSets:
        """``at_risk`` with each weight squared."""
        span = self.sets.span_at(self.columns.values, self.columns.bin_of)
        return PooledRiskSets(with_squared_weights(self.sets), self.levels.bin_of, span)

    @cached_property
    def competing(self) -> "BinnedCohort | None":
        """The same levels with the competing events as cases, if survival needs those.

        Only their cumulative hazard is used, so their columns need not suit any bandwidth.
        """
        if self._others is None:
            return None
        others, order = self._others
        is_small = others.n_subjects <= thresholds.EXACT_SUBJECTS
        most = thresholds.EXACT_SUBJECTS if is_small else thresholds.TABLE_BINS[1]
        levels = replace(self.levels, bin_of=self.levels.bin_of[order])
        return BinnedCohort(others, levels, time_axis(others, most))

    @cached_last(2)
    def at_risk_at(self, times: Floats) -> PooledRiskSets:
        """``at_risk`` at other sorted times than the columns'."""
        return PooledRiskSets(self.sets, self.levels.bin_of, self.sets.span_at(times))

    @cached_last(1)
    def passed(self, times: Floats) -> Floats:
        """The share of each column (lines) that has passed by each time."""
        return self.columns.passed(times)

    @cached_property
    def last_exits(self) -> Floats:
        """When each level last has someone at risk."""
        return self.sets.last_exits(self.levels.bin_of, len(self.levels))


def binned_cohort(
    cohort: Cohort, marker_width: Width, time_width: Width, kernel: Kernel
) -> BinnedCohort:
    """The cohort in bins that are fine enough for these bandwidths."""
    if cohort.n_subjects <= thresholds.EXACT_SUBJECTS:
        return _unbinned(cohort)
    return _binned(
        cohort,
        _rounded(marker_width, marker_axis(cohort)),
        _rounded(time_width, event_axis(cohort)),
        thresholds.BINS_A_BANDWIDTH if kernel.power else thresholds.BOX_BINS_A_BANDWIDTH,
    )


def _rounded(width: Width, axis: Axis) -> Width:
    """To a power of two, so that one set of bins serves a stretch of a slider, in any units."""
    if isinstance(width, Nearest):
        return Nearest(2 ** round(np.log2(width.count)))
    unit = float(axis.values[-1] - axis.values[0]) or 1.0
    return float(unit * 2 ** np.round(np.log2(width / unit)))


@cached
def _unbinned(cohort: Cohort) -> BinnedCohort:
    return BinnedCohort(cohort, marker_axis(cohort), _each_event(risk_sets(cohort)))


@cached_last(4)
def _binned(cohort: Cohort, marker_width: Width, time_width: Width, fineness: int) -> BinnedCohort:
    sets, markers, times = risk_sets(cohort), marker_axis(cohort), event_axis(cohort)
    marker_shares = markers.weight / markers.weight.sum() / thresholds.MARKER_BIN_SHARE
    marker_bin = _bins(markers, marker_width, thresholds.BINS_A_BANDWIDTH, marker_shares)
    time_shares = sets.events / sets.at_risk / thresholds.TIME_BIN_SHARE
    time_bin = _bins(times, time_width, fineness, time_shares)

    # A band of bins, up to a bandwidth wide, stands for the strips of the rows in it.
    band = (marker_bin // thresholds.BINS_A_BANDWIDTH)[markers.bin_of]
    ends = times.values[np.append(run_starts(time_bin)[1:], len(times)) - 1]
    low, high = times.bounds(time_width, times.values)
    in_window = times.cumulative_weight[high] - times.cumulative_weight[low]
    exact = _exact_rows(sets, _number_at_exit(sets, band, ends), in_window[times.bin_of])

    # Those rows leave their bins for new ones of their own.
    marker_bin[markers.bin_of[exact]] = marker_bin[-1] + 1 + np.arange(len(exact))
    event_bin = time_bin[times.bin_of]
    exact_events = sets.event_rows.searchsorted(exact[sets.is_event[exact]])
    event_bin[exact_events] = time_bin[-1] + 1 + np.arange(len(exact_events))
    return BinnedCohort(cohort, _merged(markers, marker_bin), _merged(_each_event(sets), event_bin))


def _bins(axis: Axis, width: Width, fineness: int, shares: Floats) -> Ints:
    """Each value's bin. A value fills a bin by its gap from the last or, if more, by its ``shares``."""
    gaps = np.diff(axis.values, prepend=axis.values[0]) / axis.reach(width, axis.values)
    filled = np.cumsum(np.minimum(np.maximum(fineness * gaps, shares), 1))
    return bin_numbers(filled * min(thresholds.MOST_BINS / filled[-1], 1))


def _number_at_exit(sets: RiskSets, band: Ints, times: Floats) -> Floats:
    """The effective number at risk in each row's band as it leaves."""
    size = sets.size_at_exit(band, times)
    if sets.rows.sampling_weight is None:
        return size
    return divide(size**2, with_squared_weights(sets).size_at_exit(band, times), 0)


def _exact_rows(sets: RiskSets, in_strip: Floats, in_window: Floats) -> Ints:
    """From the number at risk beside each row, and of events around each event: the sparsest first."""
    fullness, events = in_strip / thresholds.THIN_STRIP, sets.event_rows
    fullness[events] = np.minimum(fullness[events], in_window / thresholds.SPARSE_WINDOW)
    rows = np.flatnonzero(fullness < 1)
    return rows[np.argsort(fullness[rows], kind="stable")[: thresholds.MOST_EXACT_ROWS]]


def _merged(axis: Axis, label: Ints) -> Axis:
    """The values that share a label become one bin, at their mean."""
    label = np.cumsum(np.bincount(label) > 0)[label] - 1
    weight = np.bincount(label, axis.weight).astype(float)
    lowest, highest = np.full(len(weight), np.inf), np.full(len(weight), -np.inf)
    np.minimum.at(lowest, label, axis.values)
    np.maximum.at(highest, label, axis.values)
    means = np.clip(np.bincount(label, axis.weight * axis.values) / weight, lowest, highest)
    order = np.argsort(means, kind="stable")
    bin_of = np.argsort(order)[label][axis.bin_of]
    return Axis(means[order], weight[order], lowest[order], highest[order], bin_of)


def _each_event(sets: RiskSets) -> Axis:
    times = sets.times[sets.time_of_event]
    return Axis.of_points(times, sets.event_weight, np.arange(len(times)))

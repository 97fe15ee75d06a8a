"""Which rows of a large cohort matter too much to be binned.

Binning moves a row's part in the estimate by some fraction q. If that part is a share s of the
whole, the rows' errors add up to a variance of Σ s²q², and the shares sum to about one. So the
relative error stays near the tolerance if every row with s q² above its square is kept exact. Those
are the events of sparse time windows, and the rows of nearly empty strips.
"""

import numpy as np

from ...core.bandwidths import Width
from ...core.binning import event_axis
from ...core.kernels import Kernel, within
from ...core.time_grid import GRID_POINTS, default_times, time_range
from ...data.arrays import Bools, Floats, Ints, divide, greatest_between, run_starts, running_sum
from ...data.cohort import Cohort
from ...survival.score import marker_axis
from ..marker_time_table import Table

TOLERANCE = 0.004
# Past the end of the default curves, few are at risk and this much less is asked.
_LATE_CONCERN = 1 / 16
_MOST_GROUPS = 400
_LEAST_HDS = 0.5

# The terms of q². Bins' widths are in bandwidths. The factors were fitted to simulated cohorts of
# twelve kinds; the binning study of benchmarks/validation.py checks them on others.
_ALWAYS = 5e-5
_MARKER_SHIFT, _TIME_SHIFT = 0.06, 0.15  # times the width squared
_BOX_EDGE = 1 / 8  # times the width: under the box kernel, an event is in or out
_HEAP_EDGE = 1 / 2  # the same, at the edge of the strip around a value that many share
_MARKER_PAIR, _TIME_PAIR = 0.15, 0.2  # times the width, over the events that share its box
_ORDER, _OWN_ENTRY = 0.05, 0.03  # over the number at risk squared
_MARKER_RISK_SET, _TIME_RISK_SET = 0.25, 0.05  # times the width and an event's share


def influential_rows(
    cohort: Cohort, table: Table, marker_width: Width, time_width: Width, kernel: Kernel, most: int
) -> tuple[Ints, Ints]:
    """The rows to count singly, in order, and those of them to place by their exact marker too.

    If there would be more than ``most``, the tolerance is widened until there are not.
    """
    groups = _Groups(cohort, table, marker_width)
    by_marker, by_time, of_presence = _variances(cohort, groups, time_width, kernel)
    # With late entry, the curve rests on the rows at risk as well as on the events.
    limit = TOLERANCE**2 / (1 if cohort.rows.is_baseline else 2)
    of_events = by_marker + by_time
    cases, cells = _cases_in(table, groups.of_bin, of_events > limit)
    while True:
        chosen = of_events[cells] > limit
        if chosen.sum() <= most:
            present = _present_in(table, groups.of_bin, of_presence > limit)
            rows = np.union1d(cases[chosen], present)
            if len(rows) <= most:
                placed = cases[chosen & (by_marker[cells] > limit / 2)]
                return rows, np.concatenate([placed, present])
        limit *= 2


class _Groups:
    """Runs of marker bins about a bandwidth wide, and the strip around the middle of each."""

    def __init__(self, cohort: Cohort, table: Table, width: Width) -> None:
        self.table, bins = table, table.levels
        reach = marker_axis(cohort).reach(width, bins.values)
        gaps = np.minimum(1.2 * np.diff(bins.values, prepend=bins.values[0]) / reach, 1)
        position = np.cumsum(gaps) * min(_MOST_GROUPS / max(gaps.sum(), 1), 1)
        first = run_starts(np.floor(position + 0.4142))
        end = np.append(first[1:], len(bins))
        middle = (first + end) // 2
        low, high = within(bins.values, bins.values[middle], reach[middle])
        low, high = np.minimum(low, first), np.maximum(high, end)
        self.of_bin, self.block = (
            np.repeat(np.arange(len(first)), end - first),
            table.block(low, high),
        )
        self.at_risk, weight = np.maximum(self.block.at_risk, 1), bins.cumulative_weight
        self.part_of_strip = (weight[end] - weight[first]) / (weight[high] - weight[low])
        self.widest_bin = np.minimum(
            greatest_between(bins.highest - bins.lowest, low, high) / reach[middle], 4
        )
        # The groups that this one's strip reaches, or whose strips reach this one.
        self._near = (
            np.minimum(np.searchsorted(end, low, "right"), np.searchsorted(high, first, "right")),
            np.maximum(np.searchsorted(first, high), np.searchsorted(low, end)),
        )
        heaviest = np.maximum.reduceat(bins.weight, first) / (weight[high] - weight[low])
        self.heaviest_bin = greatest_between(heaviest, *self._near)

    def shares(self, effect: Floats, touched: Floats) -> Floats:
        """From each strip's ``effect`` at each probe, to the largest share of a row in each cell."""
        # A sum of fourth powers stands in for the largest.
        largest = np.sqrt(np.sqrt(np.square(np.square(effect)) @ touched))
        below = running_sum(largest / self.at_risk, axis=0)
        shares: Floats = np.minimum(below[self._near[1]] - below[self._near[0]], 1)
        return shares


def _probes(cohort: Cohort, table: Table, width: Width) -> tuple[Floats, Floats, Floats]:
    """Times at which to gauge the error, the windows' half-widths there, and how much it matters."""
    axis, (first, last) = event_axis(cohort), time_range(cohort)
    spacing = (last - first) / (GRID_POINTS - 1)
    finer = (
        int(np.minimum(2 * spacing / np.median(axis.reach(width, default_times(cohort))), 4)) + 1
    )
    drawn = np.linspace(first, last, (GRID_POINTS - 1) * finer + 1)
    times = np.append(drawn, table.columns.values[table.columns.values > last])
    reach = axis.reach(width, times)
    # The graphical estimate rests on the cases' own windows, which reach further.
    return times, reach, np.where(times > last + reach, _LATE_CONCERN, 1.0)


def _shares(cohort: Cohort, groups: _Groups, width: Width, kernel: Kernel) -> list[Floats]:
    """By group and column: s of an event, s as far as its time matters, and s of a row at risk."""
    columns, block = groups.table.columns, groups.block
    times, reach, concern = _probes(cohort, groups.table, width)
    weights = kernel.weights(times, columns.values, reach).T / kernel.height
    # Where windows leave gaps between them, the cases' own windows reach into those.
    around = np.where(reach < np.gradient(times), 2 * reach, reach)
    touched = (columns.highest >= (times - around)[:, None]) & (
        columns.lowest <= (times + around)[:, None]
    )
    column = np.minimum(np.searchsorted(columns.highest, times), len(columns) - 1)
    mass = groups.at_risk[:, column] * groups.part_of_strip[:, None]
    mass /= mass.sum(axis=0)
    hazard = block.steps @ weights
    per_step = divide(1, (mass * hazard).sum(axis=0), 0)
    ratio, own = hazard * per_step, block.step_variances @ weights**2 * per_step**2
    relative = ratio / np.maximum((mass * (ratio**2 - own)).sum(axis=0), _LEAST_HDS)
    # Moving an event in time changes HDS only as far as its hazard ratio differs from HDS.
    leverage = 4 * (relative - 1) ** 2 / (relative + 1) + 0.5
    effects = (relative + 1) * per_step, leverage * per_step, ratio * (relative + 1) + 1
    return [groups.shares(mass * concern * effect, touched * 1.0) for effect in effects]


def _variances(
    cohort: Cohort, groups: _Groups, width: Width, kernel: Kernel
) -> tuple[Floats, Floats, Floats]:
    """By group and column: s q² of an event's marker, of its time, and of a row at risk."""
    columns, events = groups.table.columns, groups.block.events
    share, leverage, presence = _shares(cohort, groups, width, kernel)
    reach = event_axis(cohort).reach(width, columns.values)
    first, end = within(columns.values, columns.values, reach)
    across, along = (
        groups.widest_bin[:, None],
        np.minimum((columns.highest - columns.lowest) / reach, 4),
    )
    blurred, passed = running_sum(along * columns.weight), columns.cumulative_weight
    low = np.searchsorted(columns.highest, columns.values - reach)
    high = np.searchsorted(columns.lowest, columns.values + reach, side="right")
    around = (blurred[high] - blurred[low]) / (passed[high] - passed[low])
    so_far = running_sum(events.T, axis=0)
    partners = (so_far[end] - so_far[first]).T.copy()
    tangled = _ORDER * (along > 0) * events
    if not cohort.rows.is_baseline:
        tangled += _OWN_ENTRY * partners
    partners += 1
    heap = groups.heaviest_bin[:, None]
    shifted = _MARKER_SHIFT * across**2 + _ALWAYS
    return (
        share * (shifted + across * (_MARKER_PAIR / partners + _HEAP_EDGE * heap**2)),
        leverage * (_TIME_SHIFT * along**2 if kernel.power else _BOX_EDGE * along)
        + share * (_TIME_PAIR * around / partners + tangled / groups.at_risk**2),
        presence * (shifted + (_MARKER_RISK_SET * across + _TIME_RISK_SET * along) * share),
    )


def _cases_in(table: Table, group_of_bin: Ints, marked: Bools) -> tuple[Ints, tuple[Ints, Ints]]:
    """The rows whose event is in a marked cell, and those cells."""
    edges = np.searchsorted(table.columns.bin_of, np.arange(len(table.columns) + 1))
    used = np.flatnonzero(marked.any(axis=0))
    counts = edges[used + 1] - edges[used]
    events = np.arange(counts.sum()) + np.repeat(edges[used + 1] - np.cumsum(counts), counts)
    cases = table.sets.event_rows[events]
    group, column = group_of_bin[table.levels.bin_of[cases]], table.columns.bin_of[events]
    inside = np.flatnonzero(marked[group, column])
    return cases[inside], (group[inside], column[inside])


def _present_in(table: Table, group_of_bin: Ints, marked: Bools) -> Ints:
    """The rows that are at risk in any marked cell, or in the gap before its first event."""
    rows, ends = table.sets.rows, table.columns.highest
    begins = np.append(-np.inf, ends[:-1])
    earliest = np.where(marked.any(axis=1), begins[marked.argmax(axis=1)], np.inf)
    skipped = int(np.searchsorted(rows.stop, earliest.min()))
    late = rows.stop[skipped:] > earliest[group_of_bin][table.levels.bin_of[skipped:]]
    present = skipped + np.flatnonzero(late)
    if rows.is_baseline:
        return present
    group, counted = group_of_bin[table.levels.bin_of[present]], running_sum(marked)
    first = np.searchsorted(ends, rows.start[present], side="right")
    end = np.searchsorted(begins, rows.stop[present])
    inside: Ints = present[counted[group, end] > counted[group, first]]
    return inside

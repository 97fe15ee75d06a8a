"""Observed against expected events in a box of marker and time around each event."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats, Ints, divide, running_sum
from ..data.cohort import Cohort, per_cohort
from .kernels import within
from .risk_sets import risk_sets
from .strips import Strips
from .table import marker_time_table

# A box that expects fewer events than this, and holds few, would overstate the log ratio.
FEWEST_EXPECTED, ENOUGH_OBSERVED = 3.0, 8.0
GROWTH = 1.3
CENTRING_TIMES = 64


@dataclass(frozen=True)
class _Areas:
    """Sums over all lower levels and earlier columns, so that a box takes four look-ups."""

    observed: Floats
    expected: Floats


@per_cohort
def _areas(cohort: Cohort) -> _Areas:
    table = marker_time_table(cohort)
    marginal_steps = table.columns.weight / table.at_risk[-1]
    return _Areas(running_sum(table.events), running_sum(table.at_risk * marginal_steps))


def _box_sums(
    areas: _Areas, low: Ints, high: Ints, first: Ints, end: Ints
) -> tuple[Floats, Floats]:
    width = areas.observed.shape[1]
    low, high = low * width, high * width
    a, b, c, d = high + end, high + first, low + end, low + first
    observed, expected = (
        area.take(a) - area.take(b) - area.take(c) + area.take(d)
        for area in (areas.observed, areas.expected)
    )
    return observed, expected


def _risk_set_means(strips: Strips, areas: _Areas, begin: float) -> tuple[Floats, Floats]:
    """At each column, the mean of O/E over those at risk, and the survivors' information a case.

    The true ratios average exactly 1 there. Smoothed ones do not, and that gap is most of the bias
    of the logarithm. It changes slowly, so it is interpolated between a few event times
    from ``begin`` on.

    When many events share a time, outliving it is informative too. Without ties that term is zero.
    """
    table = strips.table
    times = table.columns.values
    passed = np.cumsum(table.columns.weight) - table.columns.weight / 2
    knots = np.flatnonzero(table.columns.highest >= begin)
    if len(knots) > CENTRING_TIMES:
        evenly = np.linspace(passed[knots[0]], passed[-1], CENTRING_TIMES)
        knots = np.unique(np.interp(evenly, passed[knots], knots).round().astype(int))
    first, end = within(times, times[knots], table.columns.reach(strips.time_width, times[knots]))
    low, high = strips.levels.low, strips.levels.high
    observed, expected = (
        area[:, end] - area[:, first] for area in (areas.observed, areas.expected)
    )
    ratio = divide(observed[high] - observed[low], expected[high] - expected[low] - 1e-12, 0)
    at_risk = np.diff(table.at_risk[:, knots], axis=0)
    share = at_risk / at_risk.sum(axis=0)
    mean, events = (share * ratio).sum(axis=0), table.columns.weight[knots]
    one_event = np.bincount(table.cells.column, table.cells.square)[knots] / events
    chance = divide(
        (events - one_event) * (1 - 2 * table.half_step[knots]), at_risk.sum(axis=0) - one_event, 0
    )
    spared = divide(np.maximum(1 - chance * ratio / mean, 0), 1 - chance - 1e-12, 1)
    divergence = (share * (spared * np.log(np.maximum(spared, 1e-300)) - spared + 1)).sum(axis=0)
    survivors = divide(divergence * (1 - chance), chance - 1e-12, 0)
    return np.interp(passed, passed[knots], mean), np.interp(passed, passed[knots], survivors)


def _debiased(inside: Floats, overall: Floats, share: Floats, power: float) -> Floats:
    """From the other events in a box and in its whole window, and the box's expected share."""
    from scipy.special import digamma, poch

    if power == 0:
        return digamma(inside + 1) - digamma(overall + 1) - np.log(share)
    return divide(
        poch(inside + 1 - power, power), poch(overall + 1 - power, power) * share**power, 1
    )


def hazard_ratios_by_cell(cohort: Cohort, strips: Strips, power: float) -> Floats:
    """For each cell, a power of λ(t|m)/λ(t) without the bias of an event counting for itself.

    The power 0 stands for the logarithm. For others, a ratio of gamma functions does what ψ does.

    If O events fall in a box where the marginal hazard expects E, ψ(O) - log E estimates the log
    ratio (the digamma step of Kraskov, Stögbauer and Grassberger). Sparse boxes grow first, and
    the ratios are centred on their risk set.
    """
    table, cells, areas = strips.table, strips.table.cells, _areas(cohort)
    levels, times = table.levels.values, table.columns.values
    marker_reach = table.levels.reach(strips.marker_width, levels)
    time_reach = table.columns.reach(strips.time_width, times)
    # Weighted events scatter like fewer, heavier ones; this is 1 unless the cohort is a resample.
    unit = cells.square.sum() / cells.weight.sum()
    own = cells.own_weight
    sets = risk_sets(cohort)
    centring, survivors = _risk_set_means(strips, areas, sets.times[np.argmax(sets.hazard > 0)])
    ratios = np.empty(len(own))
    pending = np.arange(len(own))
    while len(pending):
        level, column = cells.level[pending], cells.column[pending]
        low, high = within(levels, levels, marker_reach)
        first, end = within(times, times, time_reach)
        observed, expected = _box_sums(areas, low[level], high[level], first[column], end[column])
        everyone = (areas.observed[-1, end] - areas.observed[-1, first])[column]
        others = np.maximum(observed - own[pending], 0)
        whole = (everyone >= areas.observed[-1, -1]) & ((high - low)[level] == len(levels))
        done = (expected >= FEWEST_EXPECTED) | (others >= ENOUGH_OBSERVED) | whole
        finished = pending[done]
        share = expected[done] / everyone[done] * centring[column[done]]
        ratios[finished] = _debiased(
            others[done] / unit, (everyone[done] - own[finished]) / unit, share, power
        )
        pending = pending[~done]
        marker_reach = np.maximum(marker_reach * GROWTH, 1e-4 * np.ptp(levels))
        time_reach = np.maximum(time_reach * GROWTH, 1e-4 * np.ptp(times))
    return ratios if power else ratios + survivors[cells.column]

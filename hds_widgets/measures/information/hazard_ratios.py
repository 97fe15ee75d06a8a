"""Observed against expected events in a box of marker and time around each event."""

from dataclasses import dataclass

import numpy as np

from ...core.binning import event_axis
from ...core.cache import cached
from ...core.kernels import within
from ...core.risk_sets import risk_sets
from ...data.arrays import Bools, Floats, Ints, divide
from ...data.cohort import Cohort
from ...hazard.marker_time_table import marker_time_table
from ...hazard.strips.strips import Strips
from ...survival.score import marker_axis
from .divergences import term_from_counts
from .event_counts import Counts, areas, boxes_of

# A box that expects fewer events than this, and holds few, would overstate the log ratio.
FEWEST_EXPECTED, ENOUGH_OBSERVED = 3.0, 8.0
GROWTH = 1.3
CENTRING_TIMES = 64


@dataclass(frozen=True)
class _Knots:
    """The table's columns at which ratios are centred, and what holds there at any bandwidth.

    ``passed`` is the weight of the events so far, ``share`` each level's part of the risk set, and
    ``chance`` that of someone else having the event at the very same time.
    """

    columns: Ints
    passed: Floats
    share: Floats
    chance: Floats


@cached
def _knots(cohort: Cohort) -> _Knots:
    table = marker_time_table(cohort)
    sets, weight = table.sets, table.columns.weight
    passed = np.cumsum(weight) - weight / 2
    knots = np.flatnonzero(table.columns.highest >= sets.times[np.argmax(sets.hazard > 0)])
    if len(knots) > CENTRING_TIMES:
        evenly = np.linspace(passed[knots[0]], passed[-1], CENTRING_TIMES)
        # The mean is wild at the very ends, and must not be carried far in from there.
        inward = 2.0 ** np.arange(3, np.log2(evenly[1] - evenly[0]))
        wanted = np.concatenate([evenly, evenly[0] + inward, evenly[-1] - inward])
        knots = np.unique(np.interp(wanted, passed[knots], knots).round().astype(int))
    at_risk, events = np.diff(table.at_risk[:, knots], axis=0), weight[knots]
    one_event = np.bincount(table.columns.bin_of, sets.event_weight**2)[knots] / events
    tied = events * (1 - 2 * table.half_step[knots]) - one_event
    tied *= tied > 1e-9 * events
    everyone = at_risk.sum(axis=0)
    return _Knots(knots, passed[knots], at_risk / everyone, divide(tied, everyone - one_event, 0))


def _risk_set_means(strips: Strips) -> tuple[Floats, Floats]:
    """At each knot, the mean of O/E over those at risk, and the survivors' information a case.

    The true ratios average exactly 1 there. Smoothed ones do not, and that gap is most of the bias
    of the logarithm. It changes slowly, so it is interpolated between the knots.

    When many events share a time, outliving it is informative too. Without ties that term is zero.
    """
    cohort = strips.cohort
    table, knots = marker_time_table(cohort), _knots(cohort)
    times = table.columns.values[knots.columns]
    first, end = within(table.columns.values, times, strips.time_reach(times))
    low, high = table.bounds(marker_axis(cohort).reach(strips.marker_width, table.levels.values))
    periods = ((area[end] - area[first]).T.copy() for area in areas(cohort)[:2])
    observed, expected = (period[high] - period[low] for period in periods)
    ratio = divide(observed, expected - 1e-12, 0)
    mean, survivors = np.einsum("uk,uk->k", knots.share, ratio), np.zeros(len(times))
    tied = np.flatnonzero(knots.chance > 1e-12)
    chance = knots.chance[tied]
    spared = divide(np.maximum(1 - chance * ratio[:, tied] / mean[tied], 0), 1 - chance - 1e-12, 1)
    divergence = knots.share[:, tied] * (spared * np.log(np.maximum(spared, 1e-300)) - spared + 1)
    survivors[tied] = divergence.sum(axis=0) * (1 - chance) / chance
    return mean, survivors


def terms_by_box(strips: Strips, power: float) -> Floats:
    """For each box, a divergence's term of λ(t|m)/λ(t), without an event counting for itself.

    If O events fall in a box where the marginal hazard expects E, ψ(O) - log E estimates the log
    ratio. Sparse boxes grow first, and the ratios are centred on their risk set.
    """
    cohort = strips.cohort
    boxes, levels, events = boxes_of(cohort), marker_axis(cohort), event_axis(cohort)
    marker_reach = levels.reach(strips.marker_width, boxes.markers)
    time_reach = strips.time_reach(boxes.columns.values)
    counts = boxes.count(slice(None), marker_reach, time_reach)
    pending = np.flatnonzero(_too_sparse(counts, boxes.own))
    marker_range, time_range = (axis.values[-1] - axis.values[0] for axis in (levels, events))
    while len(pending) and (marker_reach.min() < marker_range or time_reach.min() < time_range):
        marker_reach = np.maximum(marker_reach * GROWTH, 1e-4 * marker_range)
        time_reach = np.maximum(time_reach * GROWTH, 1e-4 * time_range)
        grown = boxes.count(pending, marker_reach, time_reach)
        for kept, new in zip(vars(counts).values(), vars(grown).values(), strict=True):
            kept[..., pending] = new
        pending = pending[_too_sparse(grown, boxes.own[pending])]
    passed = boxes.columns.cumulative_weight[1:] - boxes.columns.weight / 2
    centring, survivors = (
        np.interp(passed, _knots(cohort).passed, at_knots) for at_knots in _risk_set_means(strips)
    )
    share = counts.expected[0] / counts.everyone * centring[boxes.column]
    inside, overall = np.maximum(counts.observed - boxes.own, 0), counts.everyone - boxes.own
    unit = _event_unit(cohort)
    if cohort.rows.sampling_weight is not None:
        share *= _sampling_offset(cohort, counts, power)
    terms = term_from_counts(inside / unit, overall / unit, share, power)
    return terms if power else terms + survivors[boxes.column]


def _sampling_offset(cohort: Cohort, counts: Counts, power: float) -> Floats:
    """The factor on each box's share that offsets the noise of a sampled risk set.

    A hazard needs the case counted at the typical weight of those at risk (sampled_risk_sets.py).
    A power p of a hazard needs (p + 1)/2 of that change, and so a logarithm half.
    """
    boxes, part = boxes_of(cohort), (power + 1) / 2
    at_risk, typical = _everyone_at_risk(cohort)
    inside = at_risk * counts.expected[0] / counts.everyone
    in_box, overall = (
        (size + part * weight) / (size + part * boxes.own)
        for size, weight in ((inside, counts.expected[1] / counts.expected[0]), (at_risk, typical))
    )
    factor: Floats = in_box / overall
    return factor


@cached
def _everyone_at_risk(cohort: Cohort) -> tuple[Floats, Floats]:
    """At the time of each box: the weight at risk, and the typical weight of one of them."""
    boxes, sets = boxes_of(cohort), risk_sets(cohort)
    at_risk, squares = (
        np.interp(boxes.columns.values, sets.times, sums)[boxes.column]
        for sums in (sets.at_risk, sets.total(sets.weight**2))
    )
    return at_risk, squares / at_risk


def _too_sparse(counts: Counts, own: Floats) -> Bools:
    return (counts.expected[0] < FEWEST_EXPECTED) & (counts.observed < ENOUGH_OBSERVED + own)


@cached
def _event_unit(cohort: Cohort) -> float:
    """Weighted events scatter like fewer, heavier ones; this is 1 unless the cohort is a resample."""
    weight = risk_sets(cohort).event_weight
    return float(weight @ weight / weight.sum())

"""HDS(t) from hazard strips, with no model (Liang 2015, §4.3.2)."""

import numpy as np

from ...core.cache import cached_last
from ...core.kernels import windows
from ...core.risk_sets import risk_sets
from ...core.strata import case_shares
from ...data.arrays import Floats, divide, greatest_between
from ...hazard.strips.nelson_aalen import Block, all_strips
from ...hazard.strips.strips import Strips
from ..estimator import Estimate
from ..strip_estimator import TOO_FEW_EVENTS, StripHDS, sparse_strata, sparse_windows


class NonparametricHDS(StripHDS):
    """HDS(t) from kernel hazards within strips of the marker, with no model.

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    divided by that of those still at risk. A useless marker gives 1.

    A strip holds the subjects whose score is within a marker bandwidth of some value, and its
    hazard is their Nelson-Aalen steps smoothed with a kernel in time. The score is a single marker
    as it is, or the Cox linear predictor of several.

    Parameters
    ----------
    marker_bandwidth : float, Nearest, Normalised or str, default "auto"
        The half-width of a strip, in the marker's units, or a rule. "likelihood" and "schoenfeld"
        take the width that cross-validates best. "auto" takes a narrower version of the first, on the
        marker's ranks.
    time_bandwidth : float, Nearest or str, default "auto"
        The half-width of the time window, in the cohort's unit, or a rule: "auto", "likelihood" or
        "schoenfeld" for cross-validation together with a marker bandwidth, or "patil" for that of
        everyone's hazard.
    kernel : {"epanechnikov", "box", "biweight"}, default "epanechnikov"
        The shape of the weights in the time window.
    bias_correction : bool, default True
        False gives the uncorrected estimator, which finds signal in pure noise.

    Attributes
    ----------
    marker_bandwidth_, time_bandwidth_ : float or Nearest
        The bandwidths in use, after any rule has chosen.

    Notes
    -----
    With λᵢ the hazard at t in the strip around subject i, and Sᵢ that strip's survival,

        HDS(t) = (Σ Sᵢ) (Σ Sᵢ λᵢ²) / (Σ Sᵢ λᵢ)²

    The correction drops each event's product with itself from both squares, and drops the strips in
    which nobody is at risk any more. Corrected values can fall below 1, and smoothing lowers those
    of a strong marker. Censoring must be independent of the event time given the markers. With
    updated markers or late entry the survivors are those at risk, so censoring must then be
    unrelated to the markers. ``bootstrap`` gives the intervals.

    With competing causes λᵢ is cause-specific, and Sᵢ is the chance of being free of every cause.
    With strata, each has its own strips, and their values are averaged by their shares of the
    cases. With sampling weights every sum is weighted, and the correction also offsets the noise of
    a sampled risk set.

    ``docs/methods.md#nonparametric`` explains the method.

    References
    ----------
    Liang CJ (2015). Methods for describing the time-varying predictive performance of survival
    models. Doctoral dissertation, University of Washington.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.NonparametricHDS(0.5, 400).fit(pbc).values([365, 1100]).round(2)
    array([6.38, 4.27])
    """

    name = "nonparametric"
    label = "Nonparametric"
    menu_order = 10
    methods = "from kernel hazards within strips of the score"

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        cohort, strips, corrected = self.cohort_, self._strips, self.bias_correction
        reasons = sparse_windows(cohort, strips.kernel, self.time_bandwidth_, times, corrected)
        if cohort.rows.stratum is None:
            values = _hds(strips, times, corrected)
        else:
            values, share_known = _mean_over_strata(strips, times, corrected)
            reasons |= sparse_strata(cohort, share_known)
        reasons[TOO_FEW_EVENTS] |= np.isnan(values)
        return Estimate(values, None, reasons)


def _mean_over_strata(strips: Strips, times: Floats, corrected: bool) -> tuple[Floats, Floats]:
    """The mean by their shares of the cases, over the strata with an estimate; and their share."""
    shares, (total, share_known) = case_shares(strips.given).at(times)[0], np.zeros((2, len(times)))
    for stratum, own in strips.by_stratum():
        values = _hds(own, times, corrected)
        known = np.isfinite(values) & (risk_sets(stratum.cohort).count(times) > 0)
        total[known] += shares[known, stratum.number] * values[known]
        share_known[known] += shares[known, stratum.number]
    return divide(total, share_known), share_known


def _hds(strips: Strips, times: Floats, corrected: bool) -> Floats:
    """In one stratum. It is NaN where the window has no event or, if corrected, no two events."""
    every, reach = all_strips(strips), strips.time_reach(times)
    binned, columns = every.binned, every.binned.columns
    weights = strips.kernel.weights(times, columns.values, reach).T.copy()
    # Sums over the survivors: of 1, their hazard and its square; and of each column's steps.
    total, first, second = np.zeros((3, len(times)))
    steps, own_products = np.zeros((2, *weights.shape))
    # A survivor's own weight is in its risk set, which offsets the sampling of one hazard. The
    # other in the square needs correcting.
    offset = corrected and binned.is_sampled
    for block in every.blocks():
        survivors = _survivors(block, times, corrected)
        hazard = np.empty_like(survivors)
        other = np.empty_like(survivors) if offset else hazard
        # A run of times meets only the columns in its windows, which pays if there are many.
        run = 20 if len(block.columns) > 250 else 50
        for part, near in windows(block.times, times, reach, run):
            used = block.columns[near]
            hazard[:, part] = block.steps[:, near] @ weights[used, part]
            if offset:
                other[:, part] = block.corrected_steps[:, near] @ weights[used, part]
            if corrected:
                steps[used, part] += block.steps[:, near].T @ survivors[:, part]
                own_products[used, part] += block.own_products[:, near].T @ survivors[:, part]
        total += survivors.sum(axis=0)
        first += np.einsum("ut,ut->t", survivors, hazard)
        second += np.einsum("ut,ut,ut->t", survivors, hazard, other)
    # Of the products of two events of a column, this share is of an event with itself.
    own = np.bincount(binned.cases.column, binned.squares) / columns.weight**2
    pairs = first**2 - own @ (steps * weights) ** 2
    pairs *= pairs > 1e-9 * first**2
    excess = second - np.einsum("kt,kt,kt->t", own_products, weights, weights)
    return divide(np.where(excess > 1e-12 * second, excess, 0) * total, pairs)


@cached_last(2)  # a slider asks for the same grid again and again, and for the time cursor
def _survivors(block: Block, times: Floats, drop_empty: bool) -> Floats:
    """How many each strip stands for: its centre's weight times exp(-Λ), or that still at risk."""
    binned = block.binned
    if not binned.sets.rows.is_baseline:
        levels = block.centres
        at_risk = binned.at_risk_at(times).size(levels, levels + 1, np.arange(len(times)))
        return binned.tidied(at_risk)
    survivors = block.survival(times) * binned.levels.weight[block.centres, None]
    if drop_empty:
        survivors *= times <= greatest_between(binned.last_exits, block.low, block.high)[:, None]
    return survivors

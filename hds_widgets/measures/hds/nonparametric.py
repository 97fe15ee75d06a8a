"""HDS(t) from hazard strips, with no model (Liang 2015, §4.3.2)."""

from functools import reduce
from operator import iadd

import numpy as np

from ...data.arrays import Floats, divide
from ..estimator import Estimate
from ..strip_estimator import TOO_FEW_EVENTS, StripHDS, sparse_windows


class NonparametricHDS(StripHDS):
    """The survivors' mean squared strip hazard over their squared mean hazard.

    The correction drops each event's product with itself from both squares, and drops the strips
    in which nobody is at risk any more, whose hazard is unknown rather than zero. Corrected values
    can fall below 1. The settings are those of ``StripEstimator``.
    """

    name = "nonparametric"
    label = "Nonparametric"
    menu_order = 10
    methods = "from kernel hazards within strips of the score"

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        levels, corrected = self._strips.levels, self.bias_correction
        shares = levels.survivors(times)
        if corrected and self.cohort_.rows.is_baseline:
            shares = shares * (times <= levels.last_seen[:, None])
        kernel, reach = self._strips.kernel, self._strips.time_reach(times)
        parts = [(part, part.under(kernel, times, reach)) for part in levels.parts]
        hazard = reduce(iadd, (part.sums(bands) for part, bands in parts))
        own_squares, own_products = np.zeros((2, len(times))) + sum(
            part.own_terms(bands, shares) for part, bands in parts if corrected
        )
        weighted = shares * hazard
        first, second = weighted.sum(axis=0), np.einsum("ut,ut->t", weighted, hazard)
        pairs = first**2 - own_products
        reasons = sparse_windows(self.cohort_, kernel, self.time_bandwidth_, times, corrected)
        reasons[TOO_FEW_EVENTS] |= pairs <= 1e-9 * first**2
        excess = np.where(second - own_squares > 1e-12 * second, second - own_squares, 0)
        return Estimate(divide(excess * shares.sum(axis=0), pairs), None, reasons)

"""HDS(t) from hazard strips, with no model (Liang 2015, §4.3.2)."""

import numpy as np

from ..data.arrays import Floats, divide
from .estimator import NO_EVENTS, Estimate
from .strip_estimator import StripHDS


class NonparametricHDS(StripHDS):
    """The survivors' mean squared strip hazard over their squared mean hazard.

    The correction drops each event's product with itself from both squares, and drops the strips
    in which nobody is at risk any more, whose hazard is unknown rather than zero. Corrected values
    can fall below 1. The settings are those of ``StripEstimator``.
    """

    label = "Nonparametric"

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        table = self._strips.table
        weights = self._strips.time_weights(times)
        weights_squared = weights**2
        survivors, first, second, own = np.zeros((4, len(times)))
        reached = np.zeros((len(table.entry_columns), len(times)))
        shares = self._survivors(times)
        for block in self._strips.levels.blocks:
            share = shares[block.strips]
            hazard = block.steps @ weights[block.columns]
            weighted = share * hazard
            survivors += share.sum(axis=0)
            first += weighted.sum(axis=0)
            second += np.einsum("ut,ut->t", weighted, hazard)
            if self.bias_correction:
                own += np.einsum(
                    "ut,ut->t", share, block.step_variances @ weights_squared[block.columns]
                )
                reached[block.entries] += block.steps.T @ share
        pairs = first**2
        if self.bias_correction:
            reached *= weights[table.entry_columns]
            pairs -= table.entry_concentration @ np.square(reached, out=reached)
        reasons = {
            NO_EVENTS: weights.sum(axis=0) == 0,
            "too few events in the time window": pairs <= 1e-9 * first**2,
        }
        excess = np.where(second - own > 1e-12 * second, second - own, 0)
        return Estimate(divide(excess * survivors, pairs), None, reasons)

    def _survivors(self, times: Floats) -> Floats:
        """How many survivors each level stands for; with updated markers, its share of the risk set."""
        table, levels = self._strips.table, self._strips.levels
        if not self.cohort_.rows.is_baseline:
            return table.level_at_risk(times)
        survivors = levels.survival(times) * table.levels.weight[:, None]
        if self.bias_correction:
            survivors *= times <= levels.last_seen[:, None]
        return survivors

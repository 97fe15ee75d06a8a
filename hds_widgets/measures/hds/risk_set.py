"""HDS(t) from the spread of relative risks among those at risk (Liang 2015, equation 3.4)."""

import numpy as np

from ...core.risk_sets import risk_sets
from ...cox.fit import cox_fit
from ...cox.partial_likelihood import LARGEST_PREDICTOR
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ..estimator import Estimate
from .cox import CoxBasedHDS
from .risk_moments import RiskMoments


def relative_risk(cohort: Cohort) -> Floats:
    return np.exp(np.clip(cox_fit(cohort).centred_predictor, -LARGEST_PREDICTOR, LARGEST_PREDICTOR))


class RiskSetHDS(CoxBasedHDS):
    """HDS(t) from the spread of Cox relative risks among those at risk.

    HDS(t), the hazard discrimination summary, is the mean hazard of those who have the event at t
    divided by that of those still at risk. A useless marker gives 1. This estimator suits updated
    markers and late entry.

    Notes
    -----
    With r = exp(β′m) the Cox relative risk of each of the n subjects at risk at t,

        HDS(t) = n Σ r² / (Σ r)²

    It assumes proportional hazards, a log-linear effect, and censoring unrelated to the markers.
    ``bootstrap`` gives its intervals.

    Those at risk are free of every cause, so competing causes need no model. With strata, the curve
    is the mean of the strata's HDS by their shares of the cases near t.

    ``docs/methods.md#risk-set`` explains the method.

    References
    ----------
    Liang CJ (2015). Methods for describing the time-varying predictive performance of survival
    models. Doctoral dissertation, University of Washington.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> visits = hw.datasets.pbc_longitudinal()
    >>> hw.RiskSetHDS().fit(visits).values([365, 1100]).round(1)
    array([7.6, 8. ])
    """

    name = "risk_set"
    label = "Risk set"
    menu_order = 50
    methods = "from the Cox relative risks of those at risk"

    def _fit(self, cohort: Cohort) -> None:
        risk = relative_risk(cohort)
        powers = np.array([risk, risk**2])
        self._sums = {
            stratum: (sets, sets.sum_of(powers[:, members]))
            for stratum, (members, sets) in risk_sets(cohort).by_stratum().items()
        }

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        sums = np.zeros((3, max(self._sums) + 1, len(times)))
        for stratum, (sets, moments) in self._sums.items():
            sums[0, stratum], sums[1:, stratum] = sets.size(times), moments(times)
            # With late entry, the sums over an empty stratum are rounding errors.
            sums[:, stratum] *= sets.count(times) > 0.5
        return Estimate(RiskMoments(self.cohort_, times, sums).hds)

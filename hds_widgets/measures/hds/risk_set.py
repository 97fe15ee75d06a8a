"""HDS(t) from the spread of relative risks among those at risk (Liang 2015, equation 3.4)."""

import numpy as np

from ...core.risk_sets import risk_sets
from ...cox.fit import cox_fit
from ...cox.partial_likelihood import LARGEST_PREDICTOR
from ...data.arrays import Floats, divide
from ...data.cohort import Cohort
from ..estimator import Estimate
from .cox import CoxBasedHDS


def relative_risk(cohort: Cohort) -> Floats:
    return np.exp(np.clip(cox_fit(cohort).centred_predictor, -LARGEST_PREDICTOR, LARGEST_PREDICTOR))


class RiskSetHDS(CoxBasedHDS):
    """The mean squared Cox relative risk in the risk set, over its squared mean.

    It suits updated markers and delayed entry, and assumes censoring unrelated to the markers.
    """

    name = "risk_set"
    label = "Risk set"
    menu_order = 50
    methods = "from the Cox relative risks of those at risk"

    def _fit(self, cohort: Cohort) -> None:
        risk = relative_risk(cohort)
        self._sums = risk_sets(cohort).sum_of(np.array([risk, risk**2]))

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        first, second = self._sums(times)
        return Estimate(divide(risk_sets(self.cohort_).size(times) * second, first**2))

"""HDS(t) from the spread of relative risks among those at risk (Liang 2015, equation 3.4)."""

import numpy as np

from ..data.arrays import Floats, divide
from ..data.cohort import Cohort
from ..survival.cox import cox_fit
from .cox_hds import LARGEST_PREDICTOR, CoxBasedHDS
from .estimator import Estimate


def relative_risk(cohort: Cohort) -> Floats:
    return np.exp(np.clip(cox_fit(cohort).centred_predictor, -LARGEST_PREDICTOR, LARGEST_PREDICTOR))


class RiskSetHDS(CoxBasedHDS):
    """The mean squared Cox relative risk in the risk set, over its squared mean.

    It suits updated markers and delayed entry, and assumes censoring unrelated to the markers.
    """

    label = "Risk set"

    def _fit(self, cohort: Cohort) -> None:
        rows, risk = cohort.rows, relative_risk(cohort)
        self._first, self._second = (
            rows.risk_sum(rows.weight * risk),
            rows.risk_sum(rows.weight * risk**2),
        )

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        return Estimate(
            divide(self.cohort_.rows.at_risk(times) * self._second(times), self._first(times) ** 2)
        )

"""HDS(t) with Cox coefficients that change in time (Liang 2015, §2.2.3 and §2.3.1)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...core.bandwidths import Bandwidth, resolve
from ...core.kernels import kernel_named
from ...cox.local.bandwidth_selection import RULES, local_bandwidth
from ...cox.local.fit import LocalCox
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ..estimator import Estimate
from ..scales import Z95
from .cox import CoxBasedHDS
from .local_cox_curve import Population, hds_under


class LocalCoxHDS(CoxBasedHDS):
    """HDS(t) from a Cox model fitted near each time, with analytic standard errors.

    Parameters
    ----------
    time_bandwidth
        The half-width of the time kernel, "cross_validation" for the best one over ``folds``
        folds, or "auto" for 0.7 times that.
    kernel
        "epanechnikov", "box" or "biweight".
    """

    name = "local_cox"
    label = "Local Cox"
    menu_order = 40
    methods = "from a Cox model with coefficients fitted locally in time (Cai and Sun 2003)"
    references = ("Cai and Sun (2003), for Cox coefficients that change in time.",)
    is_costly = True
    window_factor = 2
    assumes_constant_effect = False

    def __init__(
        self, time_bandwidth: Bandwidth = "auto", kernel: str = "epanechnikov", folds: int = 5
    ) -> None:
        self.time_bandwidth, self.kernel, self.folds = time_bandwidth, kernel, folds

    def _fit(self, cohort: Cohort) -> None:
        kernel = kernel_named(self.kernel)
        if not 2 <= self.folds <= 100:
            raise ValueError(f"folds is {self.folds!r}. Give a whole number from 2 to 100.")
        self.time_bandwidth_ = resolve(
            self.time_bandwidth, "time_bandwidth", RULES,
            lambda rule: local_bandwidth(cohort, self.kernel, rule, self.folds),
        )  # fmt: skip
        self._model = LocalCox(cohort, self.time_bandwidth_, kernel)

    def automatic_bandwidths(self, cohort: Cohort) -> dict[str, float]:
        return {"time_bandwidth": local_bandwidth(cohort, self.kernel, "auto", self.folds)}

    def coefficients(self, times: ArrayLike | None = None) -> pd.DataFrame:
        """β(t) in the markers' own units with pointwise 95% limits, indexed by marker and time."""
        at = self.times(times)
        local = self._model.coefficients(at.astype(float), with_covariance=True)
        scale = self._model.scale
        beta = (local.beta / scale).T.ravel()
        se = (np.sqrt(np.diagonal(local.covariance, axis1=1, axis2=2)) / scale).T.ravel()
        index = pd.MultiIndex.from_product(
            [list(self.cohort_.marker_names), list(at)], names=["marker", "time"]
        )
        return pd.DataFrame(
            {"estimate": beta, "se": se, "lower": beta - Z95 * se, "upper": beta + Z95 * se},
            index=index,
        )

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        return hds_under(self._model, Population.of(self.cohort_), times, with_se)

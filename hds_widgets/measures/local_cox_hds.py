"""HDS(t) with Cox coefficients that change in time (Liang 2015, §2.2.3 and §2.3.1)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.arrays import Floats, chunks, divide
from ..data.cohort import Cohort
from ..survival.bandwidths import Bandwidth, resolve
from ..survival.kernels import kernel_named
from ..survival.local_cox import RULES, LocalCox, local_bandwidth
from .cox_hds import LARGEST_PREDICTOR, CoxBasedHDS
from .estimator import DIVERGES, NO_EVENTS, Estimate
from .scales import Z95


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

    label = "Local Cox"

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

    def coefficients(self, times: ArrayLike | None = None) -> pd.DataFrame:
        """β(t) in the markers' own units with pointwise 95% limits, indexed by marker and time."""
        at = self.times(times)
        local = self._model.coefficients(at.astype(float), with_covariance=True)
        scale = self._model.likelihood.scale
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
        model, rows = self._model, self.cohort_.rows
        local = model.coefficients(times, with_se)
        beta, x = np.nan_to_num(local.beta), model.likelihood.x
        # With r the relative risk and S the survival: sums of r^k S, of r^k S x, and of r^k S².
        total, moment = np.zeros((3, len(times))), np.zeros((3, len(times), len(x)))
        squares = np.zeros((5, len(times)))
        cumulative = model.cumulative_hazard(times) if rows.is_baseline else None
        for part in chunks(len(rows), 60_000 // max(len(times), len(model.knots))):
            if cumulative is not None:
                survival = np.exp(-np.minimum(cumulative(part), 700))
            else:
                survival = (
                    (rows.start[part] < times[:, None]) & (times[:, None] <= rows.stop[part])
                ) * 1.0
            risk = np.exp(np.clip(beta @ x[:, part], -LARGEST_PREDICTOR, LARGEST_PREDICTOR))
            term = survival * rows.weight[part]
            for power in range(5 if with_se else 3):
                if power:
                    term *= risk
                if power < 3:
                    total[power] += term.sum(axis=1)
                    moment[power] += term @ x[:, part].T
                squares[power] += np.einsum("tn,tn->t", term, survival)
        hds = divide(total[2] * total[0], total[1] ** 2)
        reasons = {NO_EVENTS: model.has_no_events(times), DIVERGES: np.isnan(local.beta[:, 0])}
        if not with_se:
            return Estimate(hds, None, reasons)
        jacobian = divide([[1], [-2], [1]], total)  # of log HDS
        by_beta = jacobian[1][:, None] * moment[1] + 2 * jacobian[2][:, None] * moment[2]
        variance = np.einsum("tp,tpq,tq->t", by_beta, local.covariance, by_beta)
        variance += sum(
            jacobian[j] * jacobian[k] * squares[j + k] for j in range(3) for k in range(3)
        )
        return Estimate(hds, hds * np.sqrt(np.maximum(variance, 0)), reasons)

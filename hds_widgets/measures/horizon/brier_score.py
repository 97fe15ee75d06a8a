"""The Brier score (Graf and others 1999; Liang 2015, §3.1)."""

import numpy as np
from numpy.typing import ArrayLike

from ...data.arrays import Bools, Floats
from ..curve import Curve
from ..scales import LOGIT
from .estimator import HorizonEstimator, RiskEstimator


def _brier(
    estimator: HorizonEstimator, risks: Floats | None, time: float, with_se: bool
) -> tuple[float, float]:
    horizon = estimator._horizon
    factors, is_case = horizon.factors(time), np.arange(len(horizon.rows)) < horizon.split(time)
    weight = factors * horizon.sets.weight
    loss = (is_case - (np.average(is_case, weights=weight) if risks is None else risks)) ** 2
    value = float(np.average(loss, weights=weight))
    return value, horizon.standard_error(
        factors * (loss - value) / weight.sum(), time
    ) if with_se else np.nan


class BrierScore(RiskEstimator):
    """The mean squared gap between the predicted risk by t and what happened; lower is better.

    Standard errors take the predictions as given. The settings are those of ``RiskEstimator``.
    """

    label = "Brier score"
    name = "brier"
    menu_order = 20
    methods = (
        "from the predicted risks, weighting subjects for the inverse probability of censoring"
    )
    usual_range = (0, 0.3)
    measure = "Brier score"
    scale = LOGIT

    def null_curve(self, times: ArrayLike | None = None) -> Curve:
        """The score of predicting the same, overall risk for everyone."""
        return self._null().curve(self.times(times))

    def _null(self) -> "_NullBrierScore":
        null = _NullBrierScore(self.censoring, self.landmark).fit(self.cohort_)
        null._horizon = self._horizon
        return null

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        return _scored_before_any_case(super()._out_of_reach(times))

    def _at(self, time: float, with_se: bool) -> tuple[float, float]:
        return _brier(self, self.predictions_.risks(time), time, with_se)


class _NullBrierScore(HorizonEstimator):
    label = "Null model"
    measure = "Brier score"
    scale = LOGIT
    score_kind = "marker"

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        return _scored_before_any_case(super()._out_of_reach(times))

    def _at(self, time: float, with_se: bool) -> tuple[float, float]:
        return _brier(self, None, time, with_se)


def _scored_before_any_case(reasons: dict[str, Bools]) -> dict[str, Bools]:
    return {reason: where for reason, where in reasons.items() if reason != "no cases yet"}

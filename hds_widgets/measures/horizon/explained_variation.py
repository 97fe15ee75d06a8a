"""Schemper and Henderson's V and V_W (Liang 2015, §1.3.3 and §3.1)."""

from typing import Any

import numpy as np

from ...core.binning import time_axis
from ...core.risk_sets import risk_sets
from ...core.thresholds import EXACT_SUBJECTS, VARIATION_TIMES
from ...data.arrays import Bools, Floats, divide, running_sum
from ...data.cohort import Cohort
from ...data.errors import DataError
from ..estimator import Estimate
from .estimator import RiskEstimator


class ExplainedVariation(RiskEstimator):
    """The share of the variance of being event-free that the predictions explain, up to t.

    A useless model gives 0 and a perfect one 1. Your own predictions must be for several times.

    Parameters
    ----------
    weighted : bool, default False
        Give V_W, the mean of the ratio, in place of V, the ratio of the means.
    landmark : float, optional
        Judge only those still followed at this time, by the markers that they had then. It is
        required with updated markers or late entry.
    model : fitted lifelines or scikit-survival model, optional
        The model whose risks to judge, as they are. By default a Cox model of the cohort's markers
        is fitted for each cause. After a landmark, risks are conditioned on survival to it.
    data : DataFrame, optional
        The cohort's table, if the model needs more columns than the cohort keeps.
    risks : array-like, DataFrame, dict or str, optional
        Your own probabilities of the event, in place of a model; where a cause competes, its
        cumulative incidences. For one time: a Series, an array or a column's name. For several: a
        table either way round, a dict by time, or a pair (times, array).
    survival : array-like, DataFrame, dict or str, optional
        Your own probabilities of being event-free, in any form that ``risks`` takes, or as
        scikit-survival's step functions.

    Notes
    -----
    With S(u|M) the predicted survival, S(u) its mean and F the Kaplan-Meier distribution of the
    event time, both integrals running up to t:

        V(t) = [∫ Var(S(u|M)) dF(u)] / [∫ S(u) (1 − S(u)) dF(u)]

    Where a cause competes, 1 − S and F are the cumulative incidences of the event. With strata, the
    risks use each stratum's baseline, so V includes what the strata explain.

    It trusts the predictions to be calibrated. ``bootstrap`` gives the intervals.

    ``docs/horizon.md#measures-of-predicted-risk`` explains the method.

    References
    ----------
    Schemper and Henderson (2000).

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.ExplainedVariation().fit(pbc).values([365, 1100]).round(2)
    array([0.26, 0.37])
    """

    label = "Explained variation"
    reference = 0.0

    def __init__(
        self,
        weighted: bool = False,
        landmark: float | None = None,
        *,
        model: Any = None,
        data: Any = None,
        risks: Any = None,
        survival: Any = None,
    ) -> None:
        super().__init__(
            "marginal", landmark, model=model, data=data, risks=risks, survival=survival
        )
        self.weighted = weighted

    def _fit(self, cohort: Cohort) -> None:
        super()._fit(cohort)
        if self.predictions_.for_one_time:
            raise DataError(
                "V integrates over time. Give a DataFrame of predictions with a column for each time."
            )
        self.measure = "V_W(t)" if self.weighted else "V(t)"
        self.meaning = (
            "V is the share of the variance of being event-free that is explained up to t"
        )
        sets, given = risk_sets(self.judged_), self.predictions_.times
        self._times = sets.times[sets.times <= self.predictions_.end] if given is None else given
        if not len(self._times):
            raise DataError(
                "The model's follow-up ends before the first event. Check the time units."
            )
        shares = np.diff(sets.incidence(self._times), prepend=0)
        mean, explained = self._moments(np.cumsum(shares))
        total = mean * (1 - mean)
        if self.weighted:
            explained, total = divide(explained, total, 0), np.ones(len(total))
        self._running = divide(running_sum(explained * shares), running_sum(total * shares))

    def _moments(self, incidence: Floats) -> Floats:
        """The risks' mean and variance at each time. In a large cohort, most are interpolated."""
        judged, predictions = self.judged_, self.predictions_
        weight = judged.rows.weight / judged.rows.weight.sum()
        knots = np.arange(len(incidence))
        if predictions.times is None and len(judged.rows) > EXACT_SUBJECTS:
            cuts = np.searchsorted(self._times, time_axis(judged, VARIATION_TIMES).highest)
            knots = np.union1d(np.minimum(cuts, knots[-1]), [0])
        mean, square = predictions.moments(self._times[knots], weight)
        known = np.array([mean, square - mean**2])
        if len(knots) == len(incidence):
            return known
        return np.array([np.interp(incidence, incidence[knots], line) for line in known])

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        return {
            **self.predictions_.out_of_reach(times),
            "no cases yet": times < self._times[0],
            "beyond the end of follow-up": times > self.judged_.rows.stop[-1],
        }

    def _label(self) -> str:
        return self.label

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        return Estimate(self._running[np.searchsorted(self._times, times, side="right")])

"""The Brier score (Graf and others 1999; Liang 2015, §3.1)."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ...core.cache import cached_last
from ...data.arrays import Bools, Floats
from ..cases_and_controls import Horizon
from ..curve import Curve
from ..scales import LOGIT
from .estimator import HorizonEstimator, RiskEstimator


def squared_error(horizon: Horizon, risks: Floats, time: float) -> tuple[float, Floats]:
    """The Brier score and its terms."""
    gaps = horizon.is_case(time) - risks
    return horizon.mean(np.square(gaps, out=gaps), time)


class BrierScore(RiskEstimator):
    """The mean squared gap between the predicted risk by t and what happened; lower is better.

    Parameters
    ----------
    censoring : {"conditional", "marginal"}, default "conditional"
        How to estimate the chance G of remaining uncensored. "conditional" uses subjects with a
        similar score, which stays right when censoring depends on it. "marginal" uses one Kaplan-
        Meier curve for everyone, as R's timeROC and riskRegression do.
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
    With p the predicted risk of the event by t, and y = 1 if it happened by then and 0 if not,

        BS(t) = E[(y − p)²]

    A case by t counts 1/G(T−) and a control 1/G(t), where G is the chance of remaining uncensored.
    A competing event at T is a known non-case that counts 1/G(T−), and p is the cumulative incidence.
    Censoring must be independent of the event time, given the score if ``censoring`` is
    "conditional". Standard errors take the predictions as given.

    ``docs/horizon.md#measures-of-predicted-risk`` explains the method.

    References
    ----------
    Graf and others (1999).

    Examples
    --------
    >>> import hds_widgets as hw
    >>> fitted = hw.BrierScore().fit(hw.datasets.pbc())
    >>> fitted.values([1100]).round(3), fitted.null_curve([1100]).estimate.round(3)
    (array([0.095]), array([0.155]))
    """

    label = "Brier score"
    name = "brier"
    menu_order = 20
    methods = (
        "from the predicted risks, weighting subjects for the inverse probability of censoring"
    )
    usual_range = (0, 0.3)
    measure = "Brier score"
    meaning = "The Brier score is the mean squared error of the predicted risks; lower is better"
    scale = LOGIT

    def null_curve(self, times: ArrayLike | None = None) -> Curve:
        """The Brier score of predicting the same, overall risk for everyone.

        Parameters
        ----------
        times : array-like of float, optional
            Times in the cohort's unit. By default 100 of them, as far as enough subjects are at
            risk.

        Returns
        -------
        Curve
            What a model has to beat.
        """
        return self._null().curve(self.times(times))

    def _null(self) -> _NullBrierScore:
        null = _NullBrierScore(self.censoring, self.landmark).fit(self.cohort_)
        null._horizon = self._horizon
        return null

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        return _scored_before_any_case(super()._out_of_reach(times))

    def _at(self, time: float, with_se: bool) -> tuple[float, float]:
        value, terms = squared_error(self._horizon, self.predictions_.risks(time), time)
        return value, self._horizon.standard_error(terms, time) if with_se else np.nan


class _NullBrierScore(HorizonEstimator):
    label = "Null model"
    meaning = "This is the Brier score of giving everyone the same risk"
    measure = "Brier score"
    scale = LOGIT
    score_kind = "marker"

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        return _scored_before_any_case(super()._out_of_reach(times))

    def _at(self, time: float, with_se: bool) -> tuple[float, float]:
        risk, se = self._incidence(time)
        return risk * (1 - risk), abs(1 - 2 * risk) * se if with_se else np.nan

    @cached_last(1024)
    def _incidence(self, time: float) -> tuple[float, float]:
        risk, terms = self._horizon.mean(self._horizon.is_case(time), time)
        return risk, self._horizon.standard_error(terms, time)

    def curve(self, times: ArrayLike | None = None, *, with_se: bool = True) -> Curve:
        """It is F(1 − F), which is flat at F = ½, so its limits are made from those of F."""
        curve = super().curve(times, with_se=with_se)
        limits = np.array([curve.lower, curve.upper])
        for at in np.flatnonzero(curve.se >= 0):
            low, high = LOGIT.interval(*map(np.array, self._incidence(float(curve.times[at]))))
            ends = np.array([low, high, np.clip(0.5, low, high)])
            limits[:, at] = np.sort(ends * (1 - ends))[[0, -1]]
        again = partial(self.curve, with_se=with_se)
        return replace(curve, lower=limits[0], upper=limits[1]).repeatable(again)


def _scored_before_any_case(reasons: dict[str, Bools]) -> dict[str, Bools]:
    return {reason: where for reason, where in reasons.items() if reason != "no cases yet"}

"""The discrimination slope (Liang 2015, §1.5.2 and §3.7)."""

from typing import Any

import numpy as np

from ...data.arrays import divide
from ...data.cohort import Cohort
from ..scales import IDENTITY, LOG
from .estimator import RiskEstimator


class DiscriminationSlope(RiskEstimator):
    """The mean predicted risk of the cases by t, less that of the controls.

    A useless model gives 0. ``compare`` gives the difference between two models, which is the
    integrated discrimination improvement IDI(t).

    Parameters
    ----------
    censoring : {"conditional", "marginal"}, default "conditional"
        How to estimate the chance G of remaining uncensored. "conditional" uses subjects with a
        similar score, which stays right when censoring depends on it. "marginal" uses one Kaplan-
        Meier curve for everyone, as R's timeROC and riskRegression do.
    landmark : float, optional
        Judge only those still followed at this time, by the markers that they had then. It is
        required with updated markers or late entry.
    ratio : bool, default False
        Divide the one mean by the other instead.
    controls : {"non_cases", "event_free"}, default "non_cases"
        Where a cause competes: all who are not cases, as in R's riskRegression, or only those who
        are free of every cause.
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
    With p(t) the predicted risk of the event by t,

        DS(t) = E[p(t) | T ≤ t] − E[p(t) | T > t]

    A case by t counts 1/G(T−) and a control 1/G(t), where G is the chance of remaining uncensored.
    Where a cause competes, p is the cumulative incidence, and such an event is no censoring.
    Censoring must be independent of the event time, given the score if ``censoring`` is
    "conditional". ``bootstrap`` gives the intervals.

    ``docs/horizon.md#measures-of-predicted-risk`` explains the method.

    References
    ----------
    Liang CJ (2015). Methods for describing the time-varying predictive performance of survival
    models. Doctoral dissertation, University of Washington.

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.DiscriminationSlope().fit(pbc).values([365, 1100]).round(2)
    array([0.36, 0.4 ])
    """

    label = "Discrimination slope"
    name = "slope"
    menu_order = 10
    methods = (
        "from the predicted risks, weighting subjects for the inverse probability of censoring"
    )
    usual_range = (-0.1, 0.8)

    def __init__(
        self,
        censoring: str = "conditional",
        landmark: float | None = None,
        *,
        ratio: bool = False,
        controls: str = "non_cases",
        model: Any = None,
        data: Any = None,
        risks: Any = None,
        survival: Any = None,
    ) -> None:
        super().__init__(
            censoring, landmark, model=model, data=data, risks=risks, survival=survival
        )
        self.ratio, self.controls = ratio, controls

    def _fit(self, cohort: Cohort) -> None:
        super()._fit(cohort)
        self.reference = float(self.ratio)
        self.measure, self.contrast_measure = (
            ("Ratio of mean risks", "") if self.ratio else ("DS(t)", "IDI(t)")
        )
        self.meaning = (
            "This is the cases' mean predicted risk over the controls'"
            if self.ratio
            else "The discrimination slope, DS, is the cases' mean predicted risk less the controls'"
        )
        self.contrast, self.scale = ("ratio", LOG) if self.ratio else ("difference", IDENTITY)

    def _at(self, time: float, with_se: bool) -> tuple[float, float]:
        horizon, risks = self._horizon, self.predictions_.risks(time)
        weight = horizon.factors(time) * horizon.sets.weight
        parts = weight * horizon.is_case(time), weight * horizon.is_control(time)
        cases, controls = (part @ risks / part.sum() for part in parts)
        return float(divide(cases, controls) if self.ratio else cases - controls), np.nan

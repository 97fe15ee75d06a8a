"""The discrimination slope (Liang 2015, §1.5.2 and §3.7)."""

from typing import Any

import numpy as np

from ...data.arrays import divide
from ...data.cohort import Cohort
from ..scales import IDENTITY, LOG
from .estimator import RiskEstimator


class DiscriminationSlope(RiskEstimator):
    """The cases' mean predicted risk by t, less the controls'. ``compare`` makes it IDI(t).

    With ``ratio`` the one is divided by the other; with a ``landmark`` too, that is the interval
    version of §3.7. Use ``bootstrap`` for intervals. The other settings are ``RiskEstimator``'s.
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
        model: Any = None,
        data: Any = None,
        risks: Any = None,
        survival: Any = None,
    ) -> None:
        super().__init__(
            censoring, landmark, model=model, data=data, risks=risks, survival=survival
        )
        self.ratio = ratio

    def _fit(self, cohort: Cohort) -> None:
        super()._fit(cohort)
        self.reference = float(self.ratio)
        self.measure, self.contrast_measure = (
            ("Ratio of mean risks", "") if self.ratio else ("DS(t)", "IDI(t)")
        )
        self.contrast, self.scale = ("ratio", LOG) if self.ratio else ("difference", IDENTITY)

    def _at(self, time: float, with_se: bool) -> tuple[float, float]:
        horizon, risks = self._horizon, self.predictions_.risks(time)
        weight, ended = horizon.factors(time) * horizon.sets.weight, horizon.split(time)
        cases, controls = (
            np.average(risks[part], weights=weight[part])
            for part in (slice(ended), slice(ended, None))
        )
        return float(divide(cases, controls) if self.ratio else cases - controls), np.nan

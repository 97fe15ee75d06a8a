"""The incident/dynamic AUC (Heagerty and Zheng 2005; Liang 2015, §1.5.1)."""

import numpy as np

from ..data.arrays import Floats, divide
from ..data.cohort import Cohort, per_cohort
from ..survival.bandwidths import Bandwidth, resolve
from ..survival.cox import cox_fit
from ..survival.kernels import kernel_named, kernel_regression
from ..survival.local_cox import LocalCox, cross_validated_bandwidth, interpolate
from ..survival.risk_sets import risk_sets
from ..survival.score import score, score_name, with_score
from ..survival.selection import automatic
from ..survival.table import marker_time_table
from .estimator import DIVERGES, NO_EVENTS, Estimate, Estimator
from .scales import LOGIT

METHODS = {"cox": "Cox", "local_cox": "Local Cox", "mean_rank": "Weighted mean rank"}


@per_cohort
def _score_alone(cohort: Cohort) -> Cohort:
    return with_score(cohort, score(cohort), score_name(cohort), cohort.provenance)


def rank_among(controls: Floats) -> Floats:
    """The share of the controls below each level (lines), with half credit for ties."""
    return divide(
        np.cumsum(controls, axis=0) - controls / 2,
        controls.sum(axis=0) * (controls.sum(axis=0) > 1e-9),
    )


class IncidentAUC(Estimator):
    """The chance that a case at t has a higher score than someone who survives t.

    It suits baseline and updated markers, and assumes censoring unrelated to them.

    Parameters
    ----------
    method
        "cox" and "local_cox" weight the risk set by a Cox model of the score to stand for the
        cases; "mean_rank" smooths the ranks of the cases themselves.
    time_bandwidth, kernel
        For the last two.

    Attributes
    ----------
    concordance_
        The AUC averaged over follow-up with weights 2 f(t) S(t), scaled to sum to one.
    """

    measure = "Incident/dynamic AUC(t)"
    reference = 0.5
    scale = LOGIT

    def __init__(
        self, method: str = "cox", time_bandwidth: Bandwidth = "auto", kernel: str = "epanechnikov"
    ) -> None:
        self.method, self.time_bandwidth, self.kernel = method, time_bandwidth, kernel

    def _fit(self, cohort: Cohort) -> None:
        if self.method not in METHODS:
            raise ValueError(
                f"There is no method {self.method!r}. Choose from {', '.join(METHODS)}."
            )
        self._table, self._kernel = marker_time_table(cohort), kernel_named(self.kernel)
        alone = _score_alone(cohort)
        if self.method == "cox":
            self._slope = float(cox_fit(alone).coefficients[0])
            return

        def choose(_: str) -> float:
            if self.method == "local_cox":
                return cross_validated_bandwidth(alone, 5, self.kernel)
            return automatic(cohort, self.kernel, "likelihood")[1]

        self.time_bandwidth_ = resolve(self.time_bandwidth, "time_bandwidth", ["auto"], choose)
        if self.method == "local_cox":
            self._local = LocalCox(alone, self.time_bandwidth_, self._kernel)
        else:
            self._ranks = self._at_event_times()

    @property
    def concordance_(self) -> float:
        sets, columns = risk_sets(self.cohort_), self._table.columns
        after = sets.survival(columns.highest)
        weight = (sets.survival(columns.lowest, before=True) - after) * after
        auc = self._at_event_times()
        return float(divide(weight @ np.nan_to_num(auc), weight @ np.isfinite(auc)))

    def summaries(self, times: Floats) -> dict[str, float]:
        return {"concordance": self.concordance_}

    def _label(self) -> str:
        return METHODS[self.method]

    def _at_event_times(self) -> Floats:
        table = self._table
        at_risk, cases = np.diff(table.at_risk, axis=0), table.spread(table.cells.weight)
        controls = np.maximum(at_risk - cases * (1 - 2 * table.half_step), 0)
        if self.method == "local_cox":
            slopes = interpolate(table.columns.values, self._local.knots, self._local.path)[:, 0]
            cases = self._model_cases(at_risk, slopes / self._local.likelihood.scale)
        elif self.method == "cox":
            cases = self._model_cases(at_risk, np.array([self._slope]))
        return divide((cases * rank_among(controls)).sum(axis=0), cases.sum(axis=0))

    def _model_cases(self, at_risk: Floats, slopes: Floats) -> Floats:
        predictor = np.where(at_risk > 1e-9, self._table.levels.values[:, None] * slopes, -1e300)
        return at_risk * np.exp(predictor - predictor.max(axis=0))

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        table = self._table
        if self.method == "mean_rank":
            weight = table.columns.weight * np.isfinite(self._ranks)
            reach = table.columns.reach(self.time_bandwidth_, times)
            values = kernel_regression(
                table.columns.values,
                np.nan_to_num(self._ranks) * weight,
                weight,
                times,
                reach,
                self._kernel,
            )
            return Estimate(values, None, {NO_EVENTS: np.isnan(values)})
        reasons = {}
        if self.method == "local_cox":
            slopes = (
                self._local.coefficients(times, False).beta[:, 0] / self._local.likelihood.scale
            )
            reasons = {NO_EVENTS: self._local.has_no_events(times), DIVERGES: np.isnan(slopes)}
        else:
            slopes = np.array([self._slope])
        at_risk = table.level_at_risk(times)
        cases = self._model_cases(at_risk, np.nan_to_num(slopes))
        ranks = rank_among(at_risk - table.level_events(times))
        return Estimate(divide((cases * ranks).sum(axis=0), cases.sum(axis=0)), None, reasons)

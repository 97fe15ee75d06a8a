"""The incident/dynamic AUC (Heagerty and Zheng 2005; Liang 2015, §1.5.1)."""

import numpy as np

from ..core.bandwidths import Bandwidth, resolve
from ..core.binning import event_axis
from ..core.formatting import number
from ..core.kernels import Regression, kernel_named
from ..core.risk_sets import risk_sets
from ..cox.fit import cox_fit
from ..cox.local.bandwidth_selection import local_bandwidth
from ..cox.local.fit import LocalCox, interpolate
from ..data.arrays import Bools, Floats, divide
from ..data.cohort import Cohort
from ..hazard.marker_time_table import marker_time_table
from ..hazard.strips.bandwidth_selection import automatic
from ..survival.score import score_alone
from .estimator import DIVERGES, NO_EVENTS, Estimate, Estimator
from .horizon.cases_and_controls import (
    FEWEST_FOR_INTERVAL,
    Groups,
    Horizon,
    controls_after,
    rank_among,
)
from .scales import LOGIT

# Times are coarse if, on average, a case shares its time with this part of its risk set.
COARSE = 0.02
METHODS = {"cox": "Cox", "local_cox": "Local Cox", "mean_rank": "Weighted mean rank"}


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
    static_horizon
        If given, the controls are those still event-free at that later time (incident/static).

    Attributes
    ----------
    concordance_
        The AUC averaged over follow-up with weights 2 f(t) S(t), scaled to sum to one.
    """

    name = "auc"
    label = "AUC"
    menu_order = 0
    methods = "from a Cox model of the score, weighting each risk set to stand for its cases (Heagerty and Zheng 2005)"
    references = ("Heagerty and Zheng (2005), for the incident/dynamic AUC.",)
    cases = "incident"
    usual_range = (0.4, 1)
    reference = 0.5
    scale = LOGIT
    suspect_below = 0.5

    def __init__(
        self,
        method: str = "cox",
        time_bandwidth: Bandwidth = "auto",
        kernel: str = "epanechnikov",
        static_horizon: float | None = None,
    ) -> None:
        self.method, self.time_bandwidth, self.kernel = method, time_bandwidth, kernel
        self.static_horizon = static_horizon

    def _fit(self, cohort: Cohort) -> None:
        if self.method not in METHODS:
            raise ValueError(
                f"There is no method {self.method!r}. Choose from {', '.join(METHODS)}."
            )
        if self.static_horizon is not None and self.method == "mean_rank":
            raise ValueError("Static controls need the method 'cox' or 'local_cox'.")
        self.measure = f"Incident/{'dynamic' if self.static_horizon is None else 'static'} AUC(t)"
        self._table, self._kernel = marker_time_table(cohort), kernel_named(self.kernel)
        alone = score_alone(cohort)
        if self.method == "cox":
            self._slope = self._for_coarse_times(cohort, float(cox_fit(alone).coefficients[0]))
            return

        def choose(_: str) -> float:
            if self.method == "local_cox":
                return local_bandwidth(alone, self.kernel)
            return automatic(cohort, self.kernel, "likelihood")[1]

        self.time_bandwidth_ = resolve(self.time_bandwidth, "time_bandwidth", ["auto"], choose)
        if self.method == "local_cox":
            self._local = LocalCox(alone, self.time_bandwidth_, self._kernel)
        else:
            self._ranks = self._ranks_of_cases()

    @property
    def concordance_(self) -> float:
        sets, columns = risk_sets(self.cohort_), self._table.columns
        after = sets.survival(columns.highest)
        weight = (sets.survival(columns.lowest, before=True) - after) * after
        auc = self._at_event_times()
        return float(divide(weight @ np.nan_to_num(auc), weight @ np.isfinite(auc)))

    def summaries(self, times: Floats) -> dict[str, float]:
        return (
            {"concordance": self.concordance_}
            if self.static_horizon is None
            else super().summaries(times)
        )

    def too_few_for_interval(self, times: Floats) -> Bools:
        sets = risk_sets(self.cohort_)
        # One Cox model draws on every event; the other methods on those in the time window.
        cases = (
            sets.events.sum()
            if self.method == "cox"
            else event_axis(self.cohort_).weight_under(self._kernel, self.time_bandwidth_, times)
        )
        controls = sets.size(times) - sets.events_at(times)
        if self.static_horizon is not None:
            controls = np.minimum(controls, controls_after(sets, np.array([self.static_horizon])))
        return np.minimum(cases, controls) < FEWEST_FOR_INTERVAL

    def _label(self) -> str:
        return METHODS[self.method]

    def _definition(self) -> str:
        if self.static_horizon is None:
            return self.definition
        return f"cases have the event at t; controls are still event-free at {number(self.static_horizon, 4)}"

    def groups(self, time: float) -> Groups:
        """The score's distribution among the model's cases and the controls at one time."""
        at = np.array([float(time)])
        cases, controls = self._cases_and_controls(at, self._slopes(at))
        levels = self._table.levels.values
        if self.static_horizon is None:
            return Groups(levels, cases[:, 0], controls[:, 0])
        cohort = score_alone(self.cohort_)
        static = Horizon(cohort if cohort.rows.is_baseline else cohort.landmark(time), True).groups(
            self.static_horizon
        )
        values, level = np.unique(np.append(levels, static.values), return_inverse=True)
        return Groups(
            values,
            np.bincount(level[: len(levels)], cases[:, 0], len(values)) * 1.0,
            np.bincount(level[len(levels) :], static.controls, len(values)) * 1.0,
        )

    def _for_coarse_times(self, cohort: Cohort, efron: float) -> float:
        """Heavy ties flatten Efron's slope. This one gives the model's cases the cases' mean score."""
        from scipy.optimize import brentq

        sets, table = risk_sets(cohort), self._table
        if (
            np.average(sets.tie_share * 2 * (sets.events / sets.at_risk)[sets.time_of_event])
            < COARSE
        ):
            return efron
        at_risk, cases = np.diff(table.at_risk, axis=0), table.cell_events
        events = cases.sum(axis=0)

        def surplus(stretch: float) -> float:
            slope, tied = np.array([stretch * efron]), events * (1 - 2 * table.half_step)
            model = self._model_cases(at_risk, slope, tied)
            expected = divide(model, model.sum(axis=0), 0) @ events
            return float(table.levels.values @ (cases.sum(axis=1) - expected))

        if not surplus(1) * surplus(4) < 0:
            return efron
        return efron * float(brentq(surplus, 1, 4, xtol=1e-10))

    def _slopes(self, times: Floats) -> Floats:
        if self.method == "local_cox":
            return self._local.coefficients(times, False).beta[:, 0] / self._local.scale
        return np.full(len(times), self._slope)

    def _cases_and_controls(self, times: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        at_risk, events = self._table.by_level.size(times), self._table.by_level.events_at(times)
        return self._model_cases(
            at_risk, np.nan_to_num(slopes), events.sum(axis=0)
        ), at_risk - events

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        reasons = super()._out_of_reach(times)
        if self.static_horizon is not None:
            reasons["at or after the controls' horizon"] = times >= self.static_horizon
            reasons["no events remain"] = times >= risk_sets(self.cohort_).times[-1]
        return reasons

    def _ranks_among_controls(self) -> Floats:
        """By level and column of the table."""
        table = self._table
        tied = table.cell_events * (1 - 2 * table.half_step)
        return rank_among(np.maximum(np.diff(table.at_risk, axis=0) - tied, 0))

    def _ranks_of_cases(self) -> Regression:
        sets = self._table.sets
        ranks = self._ranks_among_controls().take(self._table.cell_of(slice(None)))
        weight = sets.event_weight * np.isfinite(ranks)
        return Regression(
            sets.times, sets.over_ties(weight * np.nan_to_num(ranks)), sets.over_ties(weight)
        )

    def _at_event_times(self) -> Floats:
        table = self._table
        at_risk, cases = np.diff(table.at_risk, axis=0), table.cell_events
        tied = cases.sum(axis=0) * (1 - 2 * table.half_step)
        if self.method == "local_cox":
            slopes = interpolate(table.columns.values, self._local.knots, self._local.path)[:, 0]
            cases = self._model_cases(at_risk, slopes / self._local.scale, tied)
        elif self.method == "cox":
            cases = self._model_cases(at_risk, np.array([self._slope]), tied)
        return divide((cases * self._ranks_among_controls()).sum(axis=0), cases.sum(axis=0))

    def _model_cases(self, at_risk: Floats, slopes: Floats, cases: Floats) -> Floats:
        """The risk set weighted by relative risk, which saturates when many cases share a time."""
        predictor = np.where(at_risk > 1e-9, self._table.levels.values[:, None] * slopes, -1e300)
        chance = np.exp(predictor - predictor.max(axis=0))
        tied = np.flatnonzero(cases > 1)
        risk, present, hazard = chance[:, tied], at_risk[:, tied], np.zeros(len(tied))
        for _ in range(
            30 if len(tied) else 0
        ):  # the hazard at which all cases but one are expected
            spared = present * np.exp(-hazard * risk)
            hazard += divide(
                cases[tied] - 1 - (present - spared).sum(axis=0), (spared * risk).sum(axis=0), 0
            )
        chance[:, tied] = -np.expm1(-hazard * risk)
        return at_risk * chance

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        if self.method == "mean_rank":
            reach = event_axis(self.cohort_).reach(self.time_bandwidth_, times)
            values = self._ranks.means(times, reach, self._kernel)
            return Estimate(values, None, {NO_EVENTS: np.isnan(values)})
        slopes = self._slopes(times)
        reasons = {DIVERGES: np.isnan(slopes)}
        if self.method == "local_cox":
            reasons = {NO_EVENTS: self._local.has_no_events(times), **reasons}
        if self.static_horizon is not None:
            return Estimate(np.array([self.groups(time).auc for time in times]), None, reasons)
        cases, controls = self._cases_and_controls(times, slopes)
        return Estimate(
            divide((cases * rank_among(controls)).sum(axis=0), cases.sum(axis=0)), None, reasons
        )

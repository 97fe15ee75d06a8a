"""The incident/dynamic AUC (Heagerty and Zheng 2005; Liang 2015, §1.5.1)."""

from typing import ClassVar

import numpy as np

from ..core.bandwidths import Bandwidth, Width, resolve
from ..core.binning import event_axis
from ..core.formatting import number
from ..core.kernels import Regression, kernel_named
from ..core.risk_sets import risk_sets
from ..cox.fit import cox_fit
from ..cox.local.bandwidth_selection import local_bandwidth
from ..cox.local.fit import LocalCox
from ..data.arrays import Bools, Floats, divide
from ..data.cohort import Cohort
from ..hazard.marker_time_table import Table, marker_time_table
from ..hazard.strips.bandwidth_selection import automatic
from ..survival.score import score_alone
from .cases_and_controls import (
    FEWEST_FOR_INTERVAL,
    Groups,
    Horizon,
    controls_at,
    controls_in_words,
    rank_among,
    require_controls,
)
from .estimator import DIVERGES, NO_EVENTS, Estimate, Estimator
from .scales import LOGIT

# Times are coarse if, on average, a case shares its time with this part of its risk set.
COARSE = 0.02

CasesAndControls = tuple[Floats, Floats, dict[str, Bools]]
"""Their weights by level of the score (lines) and time, and the times without an estimate."""


class Method:
    """A way to tell what scores the cases at a time have."""

    label: ClassVar[str]
    width: Width | None = None

    def __init__(self, cohort: Cohort, time_bandwidth: Bandwidth, kernel: str) -> None:
        self.cohort, self.table = cohort, marker_time_table(cohort)
        self.kernel = kernel_named(kernel)

    def estimate(self, times: Floats) -> Estimate:
        cases, controls, reasons = self.cases_and_controls(times)
        return Estimate(_mean_rank(cases, rank_among(controls)), None, reasons)

    def cases_and_controls(self, times: Floats) -> CasesAndControls:
        raise ValueError("The cases' distribution needs the method 'cox' or 'local_cox'.")

    def cases_in_table(self) -> Floats:
        """By level and column of the marker-by-time table."""
        raise NotImplementedError

    def events_used(self, times: Floats) -> Floats:
        """The events in each time's window, or all of them if there is no window."""
        if self.width is None:
            return np.full(len(times), self.table.sets.events.sum())
        return event_axis(self.cohort).weight_under(self.kernel, self.width, times)


class MeanRank(Method):
    """The cases speak for themselves: their ranks among the controls are smoothed over time."""

    label = "Weighted mean rank"
    width: Width

    def __init__(self, cohort: Cohort, time_bandwidth: Bandwidth, kernel: str) -> None:
        super().__init__(cohort, time_bandwidth, kernel)
        self.width = resolve(
            time_bandwidth, "time_bandwidth", ["auto"],
            lambda _: automatic(cohort, kernel, "likelihood")[1],
        )  # fmt: skip
        sets = self.table.sets
        ranks = _ranks_among_controls(self.table).take(self.table.cell_of(slice(None)))
        weight = sets.event_weight * np.isfinite(ranks)
        self._ranks = Regression(
            sets.times, sets.over_ties(weight * np.nan_to_num(ranks)), sets.over_ties(weight)
        )

    def estimate(self, times: Floats) -> Estimate:
        reach = event_axis(self.cohort).reach(self.width, times)
        values = self._ranks.means(times, reach, self.kernel)
        return Estimate(values, None, {NO_EVENTS: np.isnan(values)})

    def cases_in_table(self) -> Floats:
        return self.table.cell_events


class RiskWeights(Method):
    """The risk set stands for the cases, weighted by a Cox model of the score."""

    def slopes(self, times: Floats) -> Floats:
        raise NotImplementedError

    def cases_and_controls(self, times: Floats) -> CasesAndControls:
        at_risk, events = self.table.by_level.size(times), self.table.by_level.events_at(times)
        slopes = self.slopes(times)
        cases = self._model_cases(at_risk, np.nan_to_num(slopes), events.sum(axis=0))
        reasons = {NO_EVENTS: self.events_used(times) == 0, DIVERGES: np.isnan(slopes)}
        return cases, at_risk - events, reasons

    def _model_cases_in_table(self, slopes: Floats) -> Floats:
        tied = self.table.cell_events.sum(axis=0) * (1 - 2 * self.table.half_step)
        return self._model_cases(np.diff(self.table.at_risk, axis=0), slopes, tied)

    def _model_cases(self, at_risk: Floats, slopes: Floats, cases: Floats) -> Floats:
        """The risk set weighted by relative risk, which saturates when many cases share a time."""
        predictor = np.where(at_risk > 1e-9, self.table.levels.values[:, None] * slopes, -1e300)
        chance = np.exp(predictor - predictor.max(axis=0))
        tied = np.flatnonzero(cases > 1)
        risk, present, hazard = chance[:, tied], at_risk[:, tied], np.zeros(len(tied))
        # Newton's steps to the hazard at which all cases but one are expected.
        for _ in range(30 if len(tied) else 0):
            spared = present * np.exp(-hazard * risk)
            hazard += divide(
                cases[tied] - 1 - (present - spared).sum(axis=0), (spared * risk).sum(axis=0), 0
            )
        chance[:, tied] = -np.expm1(-hazard * risk)
        return at_risk * chance


class CoxWeights(RiskWeights):
    """One slope for all times."""

    label = "Cox"

    def __init__(self, cohort: Cohort, time_bandwidth: Bandwidth, kernel: str) -> None:
        super().__init__(cohort, time_bandwidth, kernel)
        self._slope = self._for_coarse_times(float(cox_fit(score_alone(cohort)).coefficients[0]))

    def slopes(self, times: Floats) -> Floats:
        return np.full(len(times), self._slope)

    def cases_in_table(self) -> Floats:
        return self._model_cases_in_table(np.array([self._slope]))

    def _for_coarse_times(self, efron: float) -> float:
        """Heavy ties flatten Efron's slope. This one gives the model's cases the cases' mean score."""
        from scipy.optimize import brentq

        sets, table = self.table.sets, self.table
        shared = sets.tie_share * 2 * (sets.events / sets.at_risk)[sets.time_of_event]
        if shared.mean() < COARSE:
            return efron

        def surplus(stretch: float) -> float:
            model = self._model_cases_in_table(np.array([stretch * efron]))
            expected = divide(model, model.sum(axis=0), 0) @ table.cell_events.sum(axis=0)
            return float(table.levels.values @ (table.cell_events.sum(axis=1) - expected))

        if not surplus(1) * surplus(4) < 0:
            return efron
        return efron * float(brentq(surplus, 1, 4, xtol=1e-10))


class LocalCoxWeights(RiskWeights):
    """A slope that changes with time."""

    label = "Local Cox"

    def __init__(self, cohort: Cohort, time_bandwidth: Bandwidth, kernel: str) -> None:
        super().__init__(cohort, time_bandwidth, kernel)
        alone = score_alone(cohort)
        self.width = resolve(
            time_bandwidth, "time_bandwidth", ["auto"], lambda _: local_bandwidth(alone, kernel)
        )
        self._model = LocalCox(alone, self.width, self.kernel)

    def slopes(self, times: Floats) -> Floats:
        return self._model.coefficients(times).beta[:, 0] / self._model.scale

    def cases_in_table(self) -> Floats:
        path = self._model.path(self.table.columns.values)
        return self._model_cases_in_table(path[:, 0] / self._model.scale)


METHODS: dict[str, type[Method]] = {
    "cox": CoxWeights,
    "local_cox": LocalCoxWeights,
    "mean_rank": MeanRank,
}


def _ranks_among_controls(table: Table) -> Floats:
    """By level and column of the table."""
    tied = table.cell_events * (1 - 2 * table.half_step)
    return rank_among(np.maximum(np.diff(table.at_risk, axis=0) - tied, 0))


def _mean_rank(cases: Floats, ranks: Floats) -> Floats:
    return divide((cases * ranks).sum(axis=0), cases.sum(axis=0))


class IncidentAUC(Estimator):
    """The chance that a case at t has a higher score than someone who survives t.

    This is the incident/dynamic AUC. A useless marker gives 0.5. The score is a single marker as it
    is, or the Cox linear predictor of several. It suits baseline and updated markers.

    Parameters
    ----------
    method : {"cox", "local_cox", "mean_rank"}, default "cox"
        The first two weight the risk set by a Cox model of the score, with a constant or a changing
        coefficient, to stand for the cases. "mean_rank" smooths the ranks of the cases themselves.
    time_bandwidth : float, Nearest or "auto", default "auto"
        The half-width of the time window, for the last two methods.
    kernel : {"epanechnikov", "box", "biweight"}, default "epanechnikov"
        The shape of the weights in the time window.
    static_horizon : float, optional
        Take as controls those still event-free at this later time: the incident/static AUC.
    controls : {"non_cases", "event_free"}, default "non_cases"
        Where a cause competes, the static controls are all who are not cases by their horizon, or
        only those who are free of every cause. Dynamic controls are always the latter.

    Attributes
    ----------
    concordance_ : float
        The AUC averaged over follow-up with weights 2 f(t) S(t), scaled to sum to one.

    Notes
    -----
    Tied scores earn half credit in

        AUC(t) = P(Mᵢ > Mⱼ | Tᵢ = t, Tⱼ > t)

    Censoring must be unrelated to the markers, and "cox" assumes proportional hazards.
    ``bootstrap`` gives the intervals.

    References
    ----------
    Heagerty and Zheng (2005).

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.IncidentAUC().fit(pbc).values([365, 1100]).round(2)
    array([0.85, 0.83])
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
        *,
        controls: str = "non_cases",
    ) -> None:
        self.method, self.time_bandwidth, self.kernel = method, time_bandwidth, kernel
        self.static_horizon, self.controls = static_horizon, controls

    def refusal(self, cohort: Cohort) -> str:
        return "" if self.static_horizon is None else cohort.statuses.question

    def _fit(self, cohort: Cohort) -> None:
        require_controls(self.controls)
        method = METHODS.get(self.method)
        if method is None:
            raise ValueError(
                f"There is no method {self.method!r}. Choose from {', '.join(METHODS)}."
            )
        if self.static_horizon is not None and not issubclass(method, RiskWeights):
            raise ValueError("Static controls need the method 'cox' or 'local_cox'.")
        self.measure = f"Incident/{'dynamic' if self.static_horizon is None else 'static'} AUC(t)"
        self._method = method(cohort, self.time_bandwidth, self.kernel)
        if self._method.width is not None:
            self.time_bandwidth_ = self._method.width

    @property
    def concordance_(self) -> float:
        sets, table = risk_sets(self.cohort_), self._method.table
        columns = table.columns
        after = sets.survival(columns.highest)
        weight = (sets.survival(columns.lowest, before=True) - after) * after
        auc = _mean_rank(self._method.cases_in_table(), _ranks_among_controls(table))
        return float(divide(weight @ np.nan_to_num(auc), weight @ np.isfinite(auc)))

    def summaries(self, times: Floats) -> dict[str, float]:
        return (
            {"concordance": self.concordance_}
            if self.static_horizon is None
            else super().summaries(times)
        )

    def too_few_for_interval(self, times: Floats) -> Bools:
        sets = risk_sets(self.cohort_)
        controls = sets.size(times) - sets.events_at(times)
        if self.static_horizon is not None:
            static = controls_at(sets, np.array([self.static_horizon]), self.controls)
            controls = np.minimum(controls, static)
        return np.minimum(self._method.events_used(times), controls) < FEWEST_FOR_INTERVAL

    def _label(self) -> str:
        return self._method.label

    def _definition(self) -> str:
        if self.static_horizon is not None:
            controls = controls_in_words(
                self.cohort_, self.controls, number(self.static_horizon, 4)
            )
        elif len(self.cohort_.causes) > 1:
            controls = controls_in_words(self.cohort_, "event_free", "t")
        else:
            return self.definition
        return f"cases have the event at t; {controls}"

    def groups(self, time: float) -> Groups:
        """The score's distribution among the model's cases and the controls.

        Parameters
        ----------
        time : float
            The time at which they are told apart.

        Returns
        -------
        Groups
            The sorted ``values`` of the score, and the weight of the ``cases`` and of the
            ``controls`` at each.
        """
        cases, controls, _ = self._method.cases_and_controls(np.array([float(time)]))
        if self.static_horizon is None:
            return Groups(self._method.table.levels.values, cases[:, 0], controls[:, 0])
        return self._static_groups(time, cases[:, 0], self.static_horizon)

    def _static_groups(self, time: float, cases: Floats, horizon: float) -> Groups:
        cohort, levels = score_alone(self.cohort_), self._method.table.levels.values
        followed = cohort if cohort.rows.is_baseline else cohort.landmark(time)
        static = Horizon(followed, True, self.controls).groups(horizon)
        values, level = np.unique(np.append(levels, static.values), return_inverse=True)
        return Groups(
            values,
            np.bincount(level[: len(levels)], cases, len(values)) * 1.0,
            np.bincount(level[len(levels) :], static.controls, len(values)) * 1.0,
        )

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        reasons = super()._out_of_reach(times)
        if self.static_horizon is not None:
            reasons["at or after the controls' horizon"] = times >= self.static_horizon
            reasons["no events remain"] = times >= risk_sets(self.cohort_).times[-1]
        return reasons

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        if self.static_horizon is None:
            return self._method.estimate(times)
        cases, _, reasons = self._method.cases_and_controls(times)
        values = [
            self._static_groups(time, weights, self.static_horizon).auc
            for time, weights in zip(times, cases.T, strict=True)
        ]
        return Estimate(np.array(values), None, reasons)

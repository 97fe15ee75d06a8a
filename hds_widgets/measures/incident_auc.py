"""The incident/dynamic AUC (Heagerty and Zheng 2005; Liang 2015, §1.5.1)."""

import numpy as np

from ..core.bandwidths import Bandwidth
from ..core.formatting import number
from ..core.risk_sets import risk_sets
from ..cox.checks import Caution, cautions, with_alternative
from ..data.arrays import Bools, Floats, divide
from ..data.cohort import Cohort
from ..survival.score import marker_axis, score_alone
from .cases_and_controls import (
    AUC_MEANING,
    FEWEST_FOR_INTERVAL,
    Groups,
    Horizon,
    controls_at,
    controls_at_risk,
    controls_in_words,
    require_controls,
)
from .estimator import Estimate, Estimator
from .incident_cases import METHODS, CoxWeights, RiskWeights, mean_rank, ranks_among_controls
from .scales import LOGIT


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
        The AUC averaged over follow-up with weights 2 f(t) S(t), scaled to sum to one. Where a
        cause competes, f is the slope of the cumulative incidence, and S is free of every cause.

    Notes
    -----
    For two subjects with the scores M and the event times T, a tie in the scores counting as half,

        AUC(t) = P(Mᵢ > Mⱼ | Tᵢ = t, Tⱼ > t)

    Where a cause competes, a case has the event itself, and a dynamic control is free of every
    cause. With strata, the Cox methods weight each stratum's risk set apart and mix them by their
    shares of the cases; the controls are those of all strata.

    Censoring must be unrelated to the markers and strata, and "cox" assumes proportional hazards.
    The curve's ``cautions`` say if the Cox model of the score does not fit.
    ``bootstrap`` gives the intervals.

    ``docs/horizon.md#the-incident-auc`` explains the method.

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
    meaning = AUC_MEANING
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
        weight = np.diff(sets.incidence(columns.highest), prepend=0) * after
        auc = mean_rank(self._method.cases_in_table(), ranks_among_controls(table))
        return float(divide(weight @ np.nan_to_num(auc), weight @ np.isfinite(auc)))

    def summaries(self, times: Floats) -> dict[str, float]:
        return (
            {"concordance": self.concordance_}
            if self.static_horizon is None
            else super().summaries(times)
        )

    def too_few_for_interval(self, times: Floats) -> Bools:
        sets = risk_sets(self.cohort_)
        controls = controls_at_risk(sets, times)
        if self.static_horizon is not None:
            static = controls_at(sets, np.array([self.static_horizon]), self.controls)
            controls = np.minimum(controls, static)
        return np.minimum(self._method.events_used(times), controls) < FEWEST_FOR_INTERVAL

    def _checks(self) -> list[Caution]:
        if not isinstance(self._method, RiskWeights):
            return super()._checks()
        own = cautions(score_alone(self.cohort_), isinstance(self._method, CoxWeights))
        instead = "method='mean_rank'" if self.static_horizon is None else "CumulativeAUC"
        return with_alternative(self.cohort_, own, instead)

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
        static = Horizon(followed, True, self.controls).groups(horizon, marker_axis(followed))
        values, level = np.unique(np.append(levels, static.values), return_inverse=True)
        return Groups(
            values,
            np.bincount(level[: len(levels)], cases, len(values)) * 1.0,
            np.bincount(level[len(levels) :], static.controls, len(values)) * 1.0,
        )

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        reasons = super()._out_of_reach(times)
        if self.cohort_.rows.has_competing:
            reasons["no controls"] |= controls_at_risk(risk_sets(self.cohort_), times) <= 0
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

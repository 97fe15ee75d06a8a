"""The cumulative/dynamic AUC (Heagerty, Lumley and Pepe 2000; Liang 2015, §1.5.1)."""

import numpy as np

from ...core.binning import Axis
from ...core.cache import cached
from ...data.arrays import Bools, Floats
from ...data.cohort import Cohort
from ...survival.predictions import CauseSpecificPredictions, SuppliedPredictions
from ...survival.score import axis_of, marker_axis, score_alone, score_kind, with_score
from ..cases_and_controls import AUC_MEANING, Groups, Horizon
from ..estimator import Estimate
from ..scales import LOGIT
from .estimator import HorizonEstimator, outgrows_the_score
from .nearest_neighbours import NearestNeighbours


class CumulativeAUC(HorizonEstimator):
    """The chance that a case by t has a higher score than someone still event-free at t.

    This is the cumulative/dynamic AUC, or with a ``landmark`` the interval/dynamic one. A useless
    marker gives 0.5. The score is a single marker as it is, or the Cox linear predictor of several.
    A model from ``external_score`` whose ranking changes with time is judged by its risks at each
    t. So are several markers where a cause competes: by the cumulative incidence that a Cox model
    of each cause predicts. To judge the event's own Cox score instead, give ``fixed_score(cohort)``.

    Parameters
    ----------
    censoring : {"conditional", "marginal", "nearest_neighbour"}, default "conditional"
        How to estimate the chance G of remaining uncensored. "conditional" uses subjects with a
        similar score, which stays right when censoring depends on it. "marginal" uses one Kaplan-
        Meier curve for everyone, as R's timeROC and riskRegression do. "nearest_neighbour" uses a
        Kaplan-Meier or Aalen-Johansen curve around each score instead, and has no analytic standard
        error.
    landmark : float, optional
        Judge only those still followed at this time, by the markers that they had then. It is
        required with updated markers or late entry.
    span : float, default 0.05
        For "nearest_neighbour": the share of the subjects that a window reaches above its score.
    controls : {"non_cases", "event_free"}, default "non_cases"
        Where a cause competes: all who are not cases, as in R's riskRegression, or only those who
        are free of every cause.

    Notes
    -----
    For two subjects with the scores M and the event times T, a tie in the scores counting as half,

        AUC(t) = P(Mᵢ > Mⱼ | Tᵢ ≤ t, Tⱼ > t)

    A case by t counts 1/G(T−) and a control 1/G(t), where G is the chance of remaining uncensored.
    A competing event at T is no censoring, and counts 1/G(T−) among the controls if it is one.
    Censoring must be independent of the event time, given the score if ``censoring`` is
    "conditional". Standard errors come from the influence function, and take the score as given.

    ``docs/horizon.md#the-roc-curve-and-the-auc`` explains the method.

    References
    ----------
    Heagerty, Lumley and Pepe (2000).

    Examples
    --------
    >>> import hds_widgets as hw
    >>> pbc = hw.datasets.pbc()
    >>> hw.CumulativeAUC().fit(pbc).values([365, 1100]).round(2)
    array([0.92, 0.9 ])
    """

    label = "AUC"
    name = "auc"
    menu_order = 0
    methods = "by weighting cases and controls for the inverse probability of censoring"
    usual_range = (0.4, 1)
    meaning = AUC_MEANING
    reference = 0.5
    scale = LOGIT
    suspect_below = 0.5
    CENSORING = (*HorizonEstimator.CENSORING, "nearest_neighbour")

    def __init__(
        self,
        censoring: str = "conditional",
        landmark: float | None = None,
        span: float = 0.05,
        *,
        controls: str = "non_cases",
    ) -> None:
        super().__init__(censoring, landmark)
        self.span, self.controls = span, controls

    def _fit(self, cohort: Cohort) -> None:
        if not 0 < self.span < 1:
            raise ValueError(f"span is {self.span!r}. Give a share between 0 and 1.")
        self.measure = f"{'Cumulative' if self.landmark is None else 'Interval'}/dynamic AUC(t)"
        super()._fit(cohort)
        given = self.judged_.predictions
        self._given: SuppliedPredictions | None = None
        if given is not None and not given.forecast.refusal:
            self._given = given.on(self.judged_)
            self._given.require_ranking()
            self._by_score = np.argsort(self.judged_.rows.markers[:, 0])

    def _judged(self, cohort: Cohort) -> Cohort:
        self._incidences: CauseSpecificPredictions | None = None
        if not outgrows_the_score(cohort):
            return super()._judged(score_alone(cohort))
        judged = super()._judged(cohort)
        self._incidences = own = CauseSpecificPredictions(judged, cohort, across_strata=True)
        # The censoring weights are conditioned on one ranking for all times.
        return with_score(judged, own.risks(own.typical_time), "risk", score_kind(cohort))

    def _axis(self, time: float) -> Axis:
        """What the subjects are ranked by."""
        if self._incidences is None:
            return marker_axis(self.judged_)
        return axis_of(self._incidences.risks(time), self.judged_.rows.weight)

    def _keeps_order(self, given: SuppliedPredictions, time: float) -> bool:
        """Whether the score ranks the subjects as the supplied risks by this time do."""
        hazards = given.hazards(time)[self._by_score]
        tied = np.diff(self.judged_.rows.markers[self._by_score, 0]) == 0
        in_order = hazards[1:] >= hazards[:-1] * (1 - 1e-9)
        return bool(in_order.all() and np.allclose(hazards[1:][tied], hazards[:-1][tied], 1e-9, 0))

    def _reranked(self, time: float) -> "CumulativeAUC | None":
        """A fit to the model's ranking at this time, where the score's fit cannot serve."""
        given = self._given
        if self._incidences is not None and self.censoring == "nearest_neighbour":
            values = self._incidences.risks(time)
        elif given is None or time > given.end or self._keeps_order(given, time):
            return None
        else:
            values = given.ranking(time)
        ranked = with_score(self.judged_, values, "risk", self.judged_.provenance)
        return self.clone(landmark=None).fit(ranked)

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        reasons, given = super()._out_of_reach(times), self._given
        unknown = {} if given is None else given.out_of_reach(times)
        # A score that ranks as the risks do when they end, like a Cox score, needs no risks.
        if given is None or not np.any(list(unknown.values())):
            return reasons
        return reasons if self._keeps_order(given, given.end) else reasons | unknown

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        if self._given is not None:
            self._given.expect(times)
        return super()._estimate(times, with_se)

    def groups(self, time: float) -> Groups:
        """The score's distribution among the cases and the controls.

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
        return (self._reranked(time) or self)._groups(time)

    def _groups(self, time: float) -> Groups:
        if self.censoring != "nearest_neighbour":
            return self._horizon.groups(time, self._axis(time))
        return self._neighbours().groups(time, self.controls)

    @cached
    def _neighbours(self) -> NearestNeighbours:
        return NearestNeighbours(self.judged_, self.span)

    def _definition(self) -> str:
        ranking = "; subjects are ranked by their predicted cumulative incidence"
        return super()._definition() + ranking * (self._incidences is not None)

    def _label(self) -> str:
        return (
            "Nearest neighbours"
            if self.censoring == "nearest_neighbour"
            else f"{self.censoring.capitalize()} weights"
        )

    def _at(self, time: float, with_se: bool) -> tuple[float, float]:
        if not with_se or self.censoring == "nearest_neighbour":
            return self.groups(time).auc, np.nan
        horizon, auc, terms = self._with_terms(time)
        return auc, horizon.standard_error(terms, time)

    def with_influence(self, time: float) -> tuple[float, Floats]:
        """The AUC, and its derivative by the weight of each of the rows that are judged."""
        horizon, auc, terms = self._with_terms(time)
        return auc, horizon.influence(terms, time)

    def _with_terms(self, time: float) -> tuple[Horizon, float, Floats]:
        ranked = self._reranked(time) or self
        return ranked.horizon, *ranked.horizon.auc(time, ranked._axis(time))

"""What the measures with cumulative cases and dynamic controls share."""

from typing import Any

import numpy as np

from ...core.formatting import number
from ...core.risk_sets import RiskSets, risk_sets
from ...core.time_grid import GRID_POINTS, default_times
from ...cox.checks import Caution, outlier_cautions
from ...data.arrays import Bools, Floats
from ...data.cohort import Cohort
from ...data.progress import steps
from ...survival.predictions import SuppliedPredictions, predictions
from ...survival.score import with_score
from ..cases_and_controls import MOST_UNRESOLVED, POOLED, Horizon, controls_in_words, too_few_by
from ..estimator import Estimate, Estimator

NEEDS_LANDMARK = (
    "Cases by a horizon need one marker value a subject and a common start. For updated markers or "
    "delayed entry, give landmark=, use cohort.landmark(t), or use IncidentAUC."
)
UNRESOLVED = (
    "follow-up has ended for too many with similar markers; censoring='marginal' ignores that"
)


def cumulative_definition(
    cohort: Cohort, controls: str, landmark: float | None, time: str = "t"
) -> str:
    since = "" if landmark is None else f"after {number(landmark, 4)} and "
    return f"cases have the event {since}by {time}; {controls_in_words(cohort, controls, time)}"


def outgrows_the_score(cohort: Cohort) -> bool:
    """Whether its predicted risks depend on more than the score: on a competing cause's too."""
    return cohort.rows.has_competing and len(cohort.marker_names) > 1


class HorizonEstimator(Estimator):
    """A measure of cases by t against controls after t. A subclass writes ``_at``.

    Parameters
    ----------
    censoring
        "conditional" estimates the censoring weights among subjects with a similar score, which
        stays right when censoring depends on it. "marginal" uses one curve for everyone.
    landmark
        Judge only those still followed at this time, by the markers they had then.
    """

    cases = "cumulative"
    controls = "non_cases"
    CENSORING: tuple[str, ...] = ("conditional", "marginal")

    def __init__(self, censoring: str = "conditional", landmark: float | None = None) -> None:
        self.censoring, self.landmark = censoring, landmark

    def refusal(self, cohort: Cohort) -> str:
        has_start = cohort.rows.is_baseline or self.landmark is not None
        return cohort.statuses.question or ("" if has_start else NEEDS_LANDMARK)

    def _fit(self, cohort: Cohort) -> None:
        if self.censoring not in self.CENSORING:
            raise ValueError(
                f"censoring is {self.censoring!r}. Choose from {', '.join(self.CENSORING)}."
            )
        self.judged_ = self._judged(cohort)
        self._horizon = Horizon(self.judged_, self.censoring == "conditional", self.controls)

    def _judged(self, cohort: Cohort) -> Cohort:
        return cohort if self.landmark is None else cohort.derive().landmark(self.landmark)

    @property
    def horizon(self) -> Horizon:
        """The cases and controls of the fit, and their censoring weights."""
        return self._horizon

    def too_few_for_interval(self, times: Floats) -> Bools:
        return too_few_by(self._horizon.sets, times, self.controls)

    def _at(self, time: float, with_se: bool) -> tuple[float, float]:
        """The estimate and its standard error, or NaN for none."""
        raise NotImplementedError

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        values, se = np.array([self._at(float(time), with_se) for time in steps(times)]).T
        return Estimate(values, se if np.isfinite(se).any() else None)

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        some_remain = self.judged_.rows.has_competing and self.controls == "non_cases"
        ended = "nobody is followed beyond this time" if some_remain else "no controls"
        return {
            "before follow-up begins": times < self.judged_.rows.origin,
            "no cases yet": times < risk_sets(self.judged_).times[0],
            ended: times >= self.judged_.rows.stop[-1],
            UNRESOLVED: np.array(
                [self._horizon.unresolved(time) > MOST_UNRESOLVED for time in times], dtype=bool
            ),
        }

    def _remarks(self, times: Floats) -> dict[str, Bools]:
        return {POOLED: np.array([self._horizon.is_pooled(time) for time in times], dtype=bool)}

    def _counted(self) -> RiskSets:
        return self._horizon.sets

    def _default_times(self) -> Floats:
        return default_times(self.judged_)

    def _label(self) -> str:
        return f"{self.label}, {self.censoring} weights"

    def _definition(self) -> str:
        return cumulative_definition(self.cohort_, self.controls, self.landmark)


class RiskEstimator(HorizonEstimator):
    """A measure of predicted risks, by default those of a Cox model for each cause.

    What you supply is judged as it is. ``docs/models.md`` says how it is matched to subjects.

    Parameters
    ----------
    censoring, landmark
        As in ``HorizonEstimator``. The Cox model is fitted to those at the landmark, and a model
        or a table of your own is conditioned on survival to it.
    model, data
        A fitted lifelines or scikit-survival model to use instead, and the cohort's table if it
        needs more columns.
    risks, survival
        Or your own probabilities of having, or of not having, the event. For one time: a Series,
        an array or a column's name. For several: a table either way round, a dict by time, a pair
        (times, array), or scikit-survival's step functions.
    """

    def __init__(
        self,
        censoring: str = "conditional",
        landmark: float | None = None,
        *,
        model: Any = None,
        data: Any = None,
        risks: Any = None,
        survival: Any = None,
    ) -> None:
        super().__init__(censoring, landmark)
        self.model, self.data, self.risks, self.survival = model, data, risks, survival

    @property
    def score_kind(self) -> str:
        return self.predictions_.kind

    def _fit(self, cohort: Cohort) -> None:
        super()._fit(cohort)
        self.predictions_ = given = predictions(
            self.judged_, self.model, risks=self.risks, survival=self.survival, data=self.data
        )
        beyond_score = isinstance(given, SuppliedPredictions) or outgrows_the_score(self.judged_)
        if self.censoring == "conditional" and beyond_score:
            # The weights must condition on what is being judged, which the score need not hold.
            risks = given.risks(given.typical_time)
            ranked = with_score(self.judged_, risks, "risk", given.kind)
            self._horizon = Horizon(ranked, True, self.controls)

    def _estimate(self, times: Floats, with_se: bool) -> Estimate:
        self.predictions_.expect(times)
        return super()._estimate(times, with_se)

    def _out_of_reach(self, times: Floats) -> dict[str, Bools]:
        if self.predictions_.for_one_time and len(np.unique(times)) > 1:
            raise ValueError(
                "One prediction a subject serves one time. Ask for that time alone, or give a "
                "DataFrame with a column for each time."
            )
        return super()._out_of_reach(times) | self.predictions_.out_of_reach(times)

    def _checks(self) -> list[Caution]:
        if self.cohort_.fitted_from:
            return super()._checks()
        return [] if supplied_to(self) else outlier_cautions(self.judged_)

    def _remarks(self, times: Floats) -> dict[str, Bools]:
        return super()._remarks(times) | self.predictions_.remarks(times)

    def _default_times(self) -> Floats:
        if self.predictions_.for_one_time:
            raise ValueError("Say which time the predictions are for: curve([time]).")
        given = self.predictions_.times
        return super()._default_times() if given is None or len(given) > GRID_POINTS else given


def supplied_to(fitted: Estimator) -> SuppliedPredictions | None:
    """The user's own predictions, if they are what this estimator judges."""
    found = getattr(fitted, "predictions_", None)
    return found if isinstance(found, SuppliedPredictions) else None


def already_matched(fitted: Estimator, copy: Estimator) -> Estimator:
    """An unfitted copy that, on resamples of the same rows, asks a supplied model nothing again."""
    given = supplied_to(fitted)
    return copy if given is None else copy.clone(model=given, data=None, risks=None, survival=None)

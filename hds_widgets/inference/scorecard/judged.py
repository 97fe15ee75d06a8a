"""One model under every measure. The estimators are fitted once, when they are first asked for."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.advice import REVERSED
from ...core.cache import cached_last
from ...core.risk_sets import risk_sets
from ...core.time_grid import GRID_POINTS, default_times
from ...data.arrays import Floats
from ...data.cohort import Cohort
from ...data.errors import DataError
from ...drawing.description import AtRisk
from ...measures.cases_and_controls import TOO_FEW
from ...measures.concordance import concordance, counted_pairs
from ...measures.curve import Curve, with_note
from ...measures.hds.smooth import SmoothHDS
from ...measures.horizon.brier_score import BrierScore
from ...measures.horizon.cumulative_auc import CumulativeAUC
from ...measures.horizon.estimator import supplied_to
from ...measures.horizon.recalibration import calibration_curve
from ...measures.horizon.risk_summaries import decision_curve
from ...measures.information.mutual_information import MutualInformation
from ...survival.predictions.forecasts import Tabulated
from ...survival.predictions.risks import SuppliedPredictions, as_supplied
from ...survival.score import score_kind, with_score
from ..cross_validation import is_overfitted, out_of_fold_risks
from .measures import CALIBRATION, MEASURES
from .models import gives_risks

CONCORDANCES = {"harrell_c": "harrell", "uno_c": "uno"}
ANALYTIC = "pointwise 95%, analytic"
NO_CHECK = "no real check, since the risks were fitted to these subjects"
FLATTERED = "optimistic, with under 20 events a coefficient and no cross-validation"
NO_RISKS = "a score that gives no risks has only the measures of discrimination"
NO_COMMON_START = "with updated markers or late entry, the AUC and measures of risk need a landmark"
NO_NUMBER = "too few cases, or too little spread in the predicted risks"


class JudgedModel:
    """``vouched`` is the user's word for where it was fitted, in place of ``Curve.score``."""

    def __init__(self, cohort: Cohort, censoring: str, vouched: str = "") -> None:
        self.cohort, self._censoring, self._vouched = cohort, censoring, vouched

    @property
    def score(self) -> str:
        return self._vouched or score_kind(self.cohort)

    @property
    def risks_score(self) -> str:
        return self._vouched or self.brier.score_kind

    @property
    def reading(self) -> str:
        """How a table of numbers was taken, since nothing in it says what they are."""
        given = self.cohort.predictions
        if given is None or not isinstance(given.forecast, Tabulated):
            return ""
        return "risks" if given.forecast.is_incidence else "chances of survival"

    def default_times(self, measure: str) -> Floats:
        """Predictions that were given for a few times are judged at those."""
        given = self.cohort.predictions
        uses_them = given is not None and measure not in ("hds", "information", *CONCORDANCES)
        if uses_them and given.times is not None and len(given.times) <= GRID_POINTS:
            return np.asarray(given.times)
        return default_times(self.cohort)

    def lacks(self, measure: str) -> str:
        """Why the measure makes no sense for this model, or ""."""
        needs_risks = MEASURES[measure].statistic is not None
        if (needs_risks or measure == "auc") and not self.cohort.rows.is_baseline:
            return NO_COMMON_START
        return NO_RISKS * (needs_risks and not gives_risks(self.cohort))

    @cached_property
    def hds(self) -> SmoothHDS:
        return SmoothHDS().fit(self.cohort)

    @cached_property
    def information(self) -> MutualInformation:
        return MutualInformation().fit(self.cohort)

    @cached_property
    def auc(self) -> CumulativeAUC:
        """A Cox model's order of risk depends on its strata's baselines and its other causes too."""
        cohort, rows = self.cohort, self.cohort.rows
        is_validated = cohort.fitted_from is not None
        outgrows = rows.stratum is not None or (is_validated and rows.has_competing)
        if outgrows and cohort.predictions is None and gives_risks(cohort):
            fitted = self.brier.predictions_
            own = as_supplied(cohort, [(np.ones(len(rows), dtype=bool), fitted)], self.score)
            cohort = with_score(cohort, own.ranking(own.typical_time), "risk", own.kind, own)
        return CumulativeAUC(self._censoring).fit(cohort)

    @cached_property
    def _out_of_fold(self) -> SuppliedPredictions | None:
        return None if self.cohort.fitted_from is None else out_of_fold_risks(self.cohort)

    @cached_last(2)
    def _ranked(self, horizon: float) -> Cohort:
        """For C. Where a cause competes, it ranks by incidence, as it does an apparent model."""
        cohort = self.cohort
        if cohort.has_updates or not cohort.rows.has_competing or self._out_of_fold is None:
            return cohort
        risks = self._out_of_fold.risks(min(horizon, risk_sets(cohort).times[-1]))
        return with_score(cohort, risks, "risk", cohort.provenance)

    @cached_property
    def brier(self) -> BrierScore:
        """Its risks and censoring weights serve every measure of risk."""
        return BrierScore(self._censoring, model=self._out_of_fold).fit(self.cohort)

    def curve(self, measure: str, times: Floats, threshold: float = np.nan) -> Curve:
        about = MEASURES[measure]
        if measure in CONCORDANCES:
            curve = self._concordance(CONCORDANCES[measure], times)
        elif measure == "brier_null":
            curve = replace(self.brier.null_curve(times), score=self.brier.score_kind)
        elif about.statistic is None:
            curve = getattr(self, measure).curve(times)
        else:
            curve = self._of_risks(measure, times, threshold)
        note, known = curve.note, np.isfinite(curve.estimate)
        if self.score not in ("marker", "supplied"):  # a fitted model has no direction to negate
            note = np.array([text.replace(REVERSED, "").strip("; ") for text in note], dtype=object)
        if measure in CALIBRATION and not supplied_to(self.brier):
            note = with_note(note, known, NO_CHECK)
        elif is_overfitted(self.cohort) and not about.is_yardstick:
            note = with_note(note, known, FLATTERED)
        score = self._vouched or curve.score
        return replace(
            curve, measure=about.label, reference=about.reference, score=score, note=note,
            meaning=about.meaning and f"{about.label}: {about.meaning}",
            has_design=self.cohort.has_design,
        )  # fmt: skip

    def errors(self, measure: str, time: float, threshold: float = np.nan) -> Floats:
        """Each subject's part in the error of an estimate that has a standard error."""
        if measure in CONCORDANCES:
            horizon = np.inf if np.isnan(time) else float(time)
            ranked, method = self._ranked(horizon), CONCORDANCES[measure]
            return counted_pairs(ranked, horizon, method, "non_cases").influence
        if measure == "auc":
            return risk_sets(self.cohort).errors(self.auc.with_influence(time)[1])
        if MEASURES[measure].statistic is None:
            return np.asarray(getattr(self, measure).subject_errors(np.array([time]))[0])
        return self._statistic(measure, time, None if np.isnan(threshold) else threshold)[1]

    def _concordance(self, method: str, times: Floats) -> Curve:
        """A time of NaN stands for all of the follow-up."""
        values, notes = np.full((4, len(times)), np.nan), np.full(len(times), "", dtype=object)
        definition = ""
        for at, time in enumerate(times):
            horizon = np.inf if np.isnan(time) else float(time)
            ranked = self._ranked(horizon)
            try:
                found = concordance(ranked, horizon, method=method)
            except DataError as error:
                notes[at] = str(error).partition(". ")[0].rstrip(".")
                continue
            values[:, at] = found.estimate, found.se, found.lower, found.upper
            notes[at], definition = found.note, found.definition
        sets = risk_sets(self.cohort)
        at_risk = np.where(
            np.isnan(times), self.cohort.n_subjects, sets.count(np.nan_to_num(times))
        )
        return Curve(
            times, values[0], values[1], values[2], values[3], at_risk, notes, "", method,
            definition, self.score, time_unit=self.cohort.time_unit, interval=ANALYTIC,
            risk_table=(AtRisk.of(sets, self.cohort.name),),
        )  # fmt: skip

    @cached_last(8)
    def risks(self, time: float) -> Floats:
        return self.brier.predictions_.risks(time)

    @cached_last(8)
    def _statistic(
        self, measure: str, time: float, threshold: float | None
    ) -> tuple[float, Floats]:
        about, horizon = MEASURES[measure], self.brier.horizon
        assert about.statistic is not None
        risks = None if about.is_yardstick else self.risks(time)
        value, influence = about.statistic(horizon, risks, time, *[threshold] * about.has_threshold)
        return value, horizon.sets.errors(influence)

    @cached_last(2)
    def reach(self, times: Floats) -> Curve:
        """It is NaN where risks cannot be judged, and has the notes that all their measures share."""
        return self.brier.curve(times, with_se=False)

    def _of_risks(self, measure: str, times: Floats, threshold: float) -> Curve:
        shared, (estimate, se) = self.reach(times), np.full((2, len(times)), np.nan)
        for at in np.flatnonzero(np.isfinite(shared.estimate)):
            given = None if np.isnan(threshold) else threshold
            estimate[at], errors = self._statistic(measure, float(times[at]), given)
            se[at] = np.linalg.norm(errors)
        too_few, known = self.brier.too_few_for_interval(times), np.isfinite(estimate)
        se[too_few | ~known] = np.nan
        note = with_note(shared.note, known & too_few, TOO_FEW)
        note[~known & np.isfinite(shared.estimate)] = NO_NUMBER
        lower, upper = MEASURES[measure].scale.interval(estimate, se)
        return replace(
            shared, estimate=estimate, se=se, lower=lower, upper=upper, note=note,
            interval=ANALYTIC,
        )  # fmt: skip

    @cached_last(2)
    def calibration(self, time: float) -> Floats | None:
        if self.brier.too_few_for_interval(np.array([time]))[0]:
            return None
        return calibration_curve(self.brier.horizon, self.risks(time), time)

    def net_benefits(self, time: float, thresholds: Floats, treat_all: bool = False) -> Floats:
        """The decision curve, without intervals."""
        risks = None if treat_all else self.risks(time)
        return decision_curve(self.brier.horizon, risks, time, thresholds)
